import { describe, expect, test } from 'vitest';
import { FileWorkbook } from '../../src/xlsx/file-workbook';
import { lacksChromium } from '../support/browser';
import { Desk } from '../support/desk';
import { StandInExcel, serveOfficeJs } from '../support/excel';
import { openPage, openPane } from './pane';

const STEPS = [
  ['step_name', 'step', 'details.code'],
  ['one', 'sql', 'select 1'],
];
const TRAPS = ['=1+1', '+49 30', '-- note', '00123', '1-2', '2026-01-31', 'TRUE', "'quoted", '#N/A', 'Mar 3', '50%'];

const change = (row, column, value, was = '') => ({ sheet: 'Steps', row, column, value, was });

async function paneOn(sheets, options = {}) {
  const excel = StandInExcel.fromSheets(sheets, options);
  const pane = await openPane(excel);
  return { excel, ...pane, edit: (edit) => pane.ask({ kind: 'edit', edit }) };
}

describe.skipIf(lacksChromium)('the pane in Excel', { tags: 'long' }, () => {
  test('there is no host in an ordinary browser, whether or not office.js loads', async () => {
    for (const prepare of [serveOfficeJs, (page) => page.route('**/office.js', (route) => route.abort())]) {
      const page = await openPage(prepare);
      expect(await page.evaluate('connected.then((host) => host === undefined)')).toBe(true);
    }
  });

  test('it knows the theme, the sheets, and where the workbook is now', async () => {
    const { excel, call, ask } = await paneOn({ Steps: STEPS, Data: [] }, { isDark: true });
    const { sheets } = await ask({ kind: 'layout' });
    expect([await call('isDark'), sheets.map(({ name }) => name), await call('location')]).toEqual([
      true,
      ['Steps', 'Data'],
      '',
    ]);
    excel.url = 'C:\\Reports\\book.xlsx';
    expect(await call('location')).toBe('C:\\Reports\\book.xlsx');
  });

  test.each([false, true])('definitions are the cells that the file gives (1904: %s)', async (date1904) => {
    const desk = new Desk();
    const values = [1.5, true, new Date('2026-01-31'), new Date('2026-01-31T08:30Z'), 0.5, { error: '#N/A' }];
    await desk.book(
      {
        Steps: STEPS,
        Data: [[1]],
        Variables: [[], [null, ...values], TRAPS, [{ formula: '1+1', result: 2 }]],
        Jobs: [],
      },
      {
        adjust(workbook) {
          workbook.properties.date1904 = date1904;
          workbook.getWorksheet('Variables').getCell('F2').numFmt = 'h:mm';
        },
      },
    );
    const { ask } = await openPane(await StandInExcel.fromFile(desk.path()));
    const { grids } = await (await FileWorkbook.open(desk.bytes(), 'book.xlsx', true)).definitions();
    expect(await ask({ kind: 'grids' })).toEqual(grids);
    expect(grids[2].rows.get(2)?.get(4)).toEqual({ type: 'date', text: '2026-01-31' });
  });

  test('it hears of changes to definition sheets alone, and of the selected row', async () => {
    const { excel, heard } = await paneOn({ Steps: STEPS, Data: [] });
    const changes = async () => (await heard('onDefinitionsChanged')).length;
    await excel.type('Data!A1', 1);
    await excel.addSheet('Notes');
    await excel.select('Steps!B2:C3');
    await expect.poll(() => heard('onSelected')).toEqual([['Steps', 2]]);
    expect(await changes()).toBe(0);
    await excel.type('Steps!A3', 'two');
    await expect.poll(changes).toBe(1);
    await excel.addSheet('Jobs');
    await expect.poll(changes).toBe(2);
    await excel.removeSheet('Jobs');
    await expect.poll(changes).toBe(3);
    excel.sheet('Notes').name = 'Variables';
    await excel.select('Data!A1');
    await expect.poll(changes).toBe(4);
  });

  test('it selects a cell, and names the data around the selection', async () => {
    const { excel, call } = await paneOn({ Steps: STEPS, 'My data': [[], [null, 'a', 'b'], [null, 1, 2]] });
    await call('select', "'My data'!C3");
    expect([excel.selection, await call('selectedData')]).toEqual(["'My data'!C3", "'My data'!B2:C3"]);
    excel.addTable('Sales', 'My data!B2:C3');
    expect(await call('selectedData')).toBe('Sales');
    await excel.select('My data!H9');
    expect(await call('selectedData')).toBeUndefined();
    excel.sheet('Steps').isHidden = true;
    await expect(call('select', 'Steps!A1')).rejects.toThrow('the sheet Steps is hidden');
  });

  test('an edit keeps text as text, and each cell its format', async () => {
    const { excel, edit } = await paneOn({ Steps: STEPS });
    excel.sheet('Steps').columnFormats[2] = '@';
    const cells = [
      change(2, 1, null, 'one'),
      change(2, 2, 3, 'sql'),
      ...TRAPS.map((text, at) => change(3, at + 1, text)),
    ];
    await edit({ newSheets: [], cells });
    expect(excel.cells('Steps')[1].slice(0, 3)).toEqual([null, 3, 'select 1']);
    expect(excel.cells('Steps')[2]).toEqual(TRAPS);
    expect([excel.cell('Steps!B3').format, excel.cell('Steps!F3').format]).toEqual(['@', 'General']);
  });

  test('an edit leaves a formula alone, also one that gives a blank', async () => {
    const { excel, edit } = await paneOn({ Steps: STEPS });
    const blank = { value: '', formula: 'IF(TRUE,"","x")' };
    Object.assign(excel.sheet('Steps').cell(3, 1), blank);
    await expect(edit({ newSheets: [], cells: [change(3, 1, 'x')] })).rejects.toThrow('Steps!A3 holds a formula');
    expect(excel.cell('Steps!A3')).toMatchObject(blank);
  });

  test('an edit that cannot be made whole writes nothing, and gives the way out', async () => {
    const { excel, edit } = await paneOn({ Steps: STEPS });
    const sheet = (name) => ({
      name,
      columns: [{ header: 'job', width: 9, kind: 'text' }],
      rows: [],
      frozenColumns: 0,
    });
    const tried = (newSheets, ...cells) => edit({ newSheets, cells });
    await expect(tried([sheet('Jobs')], change(3, 1, 'x'), change(2, 1, 'x', 'uno'))).rejects.toThrow(
      'Steps!A2 was changed meanwhile',
    );
    await expect(tried([sheet('steps')])).rejects.toThrow('there is a sheet steps already');
    excel.protect('Steps');
    await expect(tried([sheet('Jobs')], change(3, 1, 'x'))).rejects.toThrow('Review > Unprotect Sheet');
    excel.protectStructure();
    await expect(tried([sheet('Jobs')])).rejects.toThrow('Review > Protect Workbook');
    expect([excel.sheetNames, excel.cells('Steps')]).toEqual([['Steps'], STEPS]);
  });

  test('a new sheet has a frozen header, widths, Text cells, drop-downs and hints', async () => {
    const { excel, edit } = await paneOn({ Sheet1: [] });
    const columns = [
      { header: 'step', width: 12, kind: 'text', hint: 'What it does.', choices: ['sql', 'check'] },
      { header: 'details.code', width: 60, kind: 'code' },
      { header: 'retries', width: 8, kind: 'general' },
    ];
    await edit({
      newSheets: [{ name: 'Steps', columns, rows: [['sql', '-- 1', 2]], frozenColumns: 1 }],
      cells: [],
    });
    expect(excel.cells('Steps')).toEqual([
      ['step', 'details.code', 'retries'],
      ['sql', '-- 1', 2],
    ]);
    expect(excel.sheet('Steps')).toMatchObject({ frozen: { rows: 1, columns: 1 }, widths: [undefined, 63, 315, 42] });
    expect(excel.cell('Steps!A1')).toMatchObject({
      fontBold: true,
      fillColor: '#217346',
      validationPrompt: { message: 'What it does.' },
    });
    expect(excel.cell('Steps!A50')).toMatchObject({ format: '@', validationRule: { list: { source: 'sql,check' } } });
    expect(excel.cell('Steps!B50')).toMatchObject({ format: '@', fontName: 'Consolas', wrapText: true });
    expect(excel.cell('Steps!C50').format).toBe('General');
  });

  test('while a cell is being edited it waits and says so, and then sees what was typed', async () => {
    const { excel, edit, heard } = await paneOn({ Steps: STEPS });
    excel.beginCellEdit();
    const refused = expect(edit({ newSheets: [], cells: [change(2, 1, 'x', 'one')] })).rejects.toThrow(
      'changed meanwhile',
    );
    await expect.poll(() => heard('onWaitingForCellEdit')).toEqual([[true]]);
    await excel.type('Steps!A2', 'typed');
    excel.endCellEdit();
    await refused;
    expect(await heard('onWaitingForCellEdit')).toEqual([[true], [false]]);
  });

  test('the stand-in converts what is set plainly, and refuses what is newer than ExcelApi 1.14', async () => {
    const { excel, page } = await paneOn({ Sheet1: [] });
    const run = (code) => page.evaluate(`Excel.run(async ({ workbook }) => { ${code} }).catch((error) => error.code)`);
    await run(
      `workbook.worksheets.getItem('Sheet1').getRangeByIndexes(0, 0, 1, 5).values = [['=1+1', '+3', '00123', '2026-01-31', "'007"]]`,
    );
    expect(excel.cells('Sheet1')).toEqual([[2, 3, 123, 46053, '007']]);
    expect(await run('workbook.getActiveCell().getDependents()')).toBe('ApiNotFound');
  });
});
