import { describe, expect, test } from 'vitest';
import { areaText, WHOLE_SHEET } from '../../src/model/address';
import { Kind } from '../../src/tables/cells';
import { lacksChromium } from '../support/browser';
import { filePort, livePort, salesTable } from './ports';

const TEXTS = ['=1+1', '00123', '1/2', '+81 3', "'quoted", '-x', 'TRUE', '#N/A', '2026-01-31', 'Mar 3', ' é😀"\\\n<&'];

const sales = (rows: number, columns = 'region, amount') =>
  `select ${columns} from (select 'r' || range as region, (range + 1) * 10 as amount, range as units from range(${rows}))`;

for (const [where, portOn, isSkipped] of [
  ['in a file', filePort, false],
  ['open in Excel', livePort, lacksChromium],
] as const) {
  describe.skipIf(isSkipped)(`a workbook ${where}`, () => {
    test.each([false, true])('gives each cell its kind and value (1904: %s)', async (date1904) => {
      const row = [1.5, true, new Date('2026-01-31'), new Date('2026-01-31T08:30Z'), 0.5, { error: '#N/A' }];
      const { workbooks, tables } = await portOn(
        { Data: [[], [null, ...row, '#N/A', '007', { formula: '1+1', result: 2 }]] },
        (workbook) => {
          workbook.properties.date1904 = date1904;
          workbook.getWorksheet('Data').getCell('F2').numFmt = 'h:mm';
          workbook.getWorksheet('Data').getCell('I2').numFmt = '@';
        },
      );
      const cells = await (await workbooks.open(workbooks.own)).read('Data', WHOLE_SHEET, tables.signal);
      expect(cells.rowNumbers).toEqual([2]);
      expect(cells.columnNumbers().map((at) => [at, cells.kind(0, at), cells.scalar(0, at)?.text])).toEqual([
        [2, Kind.number, '1.5'],
        [3, Kind.boolean, 'true'],
        [4, Kind.date, '2026-01-31'],
        [5, Kind.datetime, '2026-01-31 08:30:00'],
        [6, Kind.time, '12:00:00'],
        [7, Kind.error, '#N/A'],
        [8, Kind.text, '#N/A'],
        [9, Kind.literal, '007'],
        [10, Kind.number, '2'],
      ]);
    });

    test('is read by table, name or range, and another workbook is its file', async () => {
      const { read, write, desk } = await portOn({ Report: [] }, (workbook) => {
        salesTable(
          workbook,
          ['a', 'b'],
          [
            [1, 2],
            [3, 4],
          ],
        );
        workbook.definedNames.add('Report!$B$1:$B$2', 'Corner');
      });
      expect(await read('sales')).toEqual([
        ['a', 'b'],
        ['1', '2'],
        ['3', '4'],
      ]);
      expect(await read('Corner')).toEqual([['b'], ['2']]);
      expect(await read('Report!A1:A')).toEqual([['a'], ['1'], ['3']]);
      await write('Out', 'select 5 as c', { workbook: 'other.xlsx' });
      expect(await desk.cells('Out', 'other.xlsx')).toEqual([['c'], [5]]);
      expect(await read('Out', { workbook: 'other.xlsx' })).toEqual([['c'], ['5']]);
    });

    test('keeps text as text, in headers too', async () => {
      const { read, write } = await portOn({ Sheet1: [] });
      const quoted = TEXTS.map((text) => `'${text.replaceAll("'", "''")}'`);
      await write('Report', `select unnest([${quoted}]) as "=a", '007' as "2026"`);
      expect(await read('Report!A1:B99')).toEqual([['=a', '2026'], ...TEXTS.map((text) => [text, '007'])]);
    });

    test.each([false, true])('gives back the values of every type (1904: %s)', async (date1904) => {
      const { read, write } = await portOn({ Sheet1: [] }, (workbook) => {
        workbook.properties.date1904 = date1904;
      });
      const values = {
        BIGINT: '-7',
        'DECIMAL(2,2)': '-0.25',
        FLOAT: '0.1',
        BOOLEAN: 'false',
        DATE: '2026-01-31',
        TIMESTAMP: '2026-01-31 08:30:00.25',
        TIME: '23:59:59',
        HUGEINT: '12345678901234567890',
        'INTEGER[]': '[1,2]',
      };
      const casts = Object.entries(values).map(([type, text], at) => `'${text}'::${type} as c${at}`);
      await write('Report', `select ${casts}, date '1850-01-01' as old, null::int as nothing`);
      expect((await read('Report!A1:K2'))[1]).toEqual([...Object.values(values), '1850-01-01', null]);
    });

    test('gets a new table with formats, alignment and fitted widths, and remembers its columns', async () => {
      const { write, cell, layout } = await portOn({ Sheet1: [] });
      await write(
        'Report!B3',
        `select 1234.5::decimal(9,2) as amount, repeat('x', 30) as note, date '2026-01-31' as day from range(3)`,
      );
      expect(await cell('Report!B3')).toMatchObject({ isBold: true, horizontal: 'right', width: 11 });
      expect(await cell('Report!B6')).toMatchObject({ format: '#,##0.00', isBold: false });
      expect(await cell('Report!C6')).toMatchObject({ format: '@', horizontal: 'left', width: 40 });
      expect(await cell('Report!D6')).toMatchObject({ format: 'yyyy-mm-dd', width: 12 });
      const { tables, names } = await layout();
      expect(tables.map(({ name, area }) => [name, areaText(area)])).toEqual([['Report_B3', 'B3:D6']]);
      expect(names).toMatchObject([
        {
          name: '_run_workbook.Report_B3',
          formula: expect.stringMatching(/^\{("","\d+";)?"amount","#,##0.00";"note","@";"day","yyyy-mm-dd"\}$/),
        },
      ]);
    });

    test('grows, shrinks and empties a table in place, and leaves what is beside it', async () => {
      const { write, read, cell } = await portOn({ Report: [[], [null, null, null, null, 'mine']] });
      await write('Report', sales(2));
      await write('Report', sales(4, '*'));
      expect(await read('Report!A1:C')).toHaveLength(5);
      await write('Report', sales(1, 'amount'));
      expect(await read('Report!A1:D9')).toEqual(await read('Report!A1:A2'));
      expect(await read('Report!A1:A9')).toEqual([['amount'], ['10']]);
      expect([(await cell('Report!A2')).format, (await cell('Report!B3')).format]).toEqual(['0', 'General']);
      await expect(write('Report', sales(0))).rejects.toThrow('the result is empty');
      await write('Report', sales(0), { if_empty: 'clear' });
      expect(await read('Report!A1:B9')).toEqual([['region', 'amount']]);
      expect(await read('Report!E2:E9')).toEqual([['mine']]);
    });

    test("the user's formulas, formats and references follow new rows and moved columns", async () => {
      const { write, read, cell, layout } = await portOn(
        { Report: [], Sums: [[{ formula: 'SUM(Report!C2:C3)' }, { formula: 'SUM(Sales[amount])' }]] },
        (workbook) => {
          const rows = [2, 3].map((row) => ['x', { formula: `C${row}*2` }, row]);
          salesTable(workbook, ['region', 'double', 'amount'], rows);
          Object.assign(workbook.getWorksheet('Report').getCell('C2'), { numFmt: '0.0', font: { bold: true } });
          workbook.definedNames.add('Report!$C$2:$C$3', 'Amounts');
        },
      );
      await write('Sales', sales(4, 'amount, region'));
      expect((await read('Report!A1:A9')).flat()).toEqual(['amount', '10', '20', '30', '40']);
      expect((await read('Report!C1:C9')).flat()).toEqual(['region', 'r0', 'r1', 'r2', 'r3']);
      expect(await cell('Report!A5')).toMatchObject({ format: '0.0', isBold: true });
      expect(await cell('Report!C5')).toMatchObject({ format: '@', isBold: false });
      const formulas = await Promise.all(['Report!B5', 'Sums!A1', 'Sums!B1'].map(cell));
      expect(formulas.map(({ formula }) => formula)).toEqual(['A5*2', 'SUM(Report!A2:A5)', 'SUM(Sales[amount])']);
      expect((await layout()).names.find(({ name }) => name === 'Amounts')?.formula).toBe('Report!$A$2:$A$5');
      await expect(write('Sales', sales(4, 'units, region'))).rejects.toThrow('Report!B2 uses the column "amount"');
    });

    test("refuses a write that would lose something of the user's", async () => {
      const { write, read } = await portOn(
        { Report: [], Plain: [[], [null, 'mine']], Merged: [], Locked: [], Steps: [['step_name']] },
        (workbook) => {
          salesTable(workbook, ['region', 'comment'], [['x', 'typed']]);
          workbook.getWorksheet('Merged').mergeCells('A2:B2');
          workbook.getWorksheet('Locked').protect('', {});
        },
      );
      for (const [to, message] of [
        ['Sales', 'Report!B2 holds a value in the column "comment"'],
        ['Plain', 'Plain!B2 is not empty'],
        ['Merged', 'Merged!A2 (merged cells) is in the way'],
        ['Locked', 'the sheet Locked is protected. Unprotect it'],
        ['Steps', 'the sheet Steps is for definitions'],
      ])
        await expect(write(to, sales(2))).rejects.toThrow(message);
      expect(await read('Sales')).toEqual([
        ['region', 'comment'],
        ['x', 'typed'],
      ]);
    });

    test('makes writes that start together one after the other', async () => {
      const { write, read } = await portOn({ Sheet1: [] });
      await Promise.all([write('Report', sales(5)), write('Report', sales(2, 'units'))]);
      const rows = await read('Report!A1:B9');
      expect(['region,amount 6', 'units 3']).toContain(`${rows[0]} ${rows.length}`);
    });
  });
}

test.skipIf(lacksChromium)('a write in Excel refreshes the pivot tables, and warns where it cannot', async () => {
  const { write, read, excel, logged } = await livePort({ Report: [], Pivot: [] }, (workbook) =>
    salesTable(workbook, ['region', 'amount'], [['old', 1]]),
  );
  const pivots = excel.sheet('Pivot');
  pivots.pivots.push({ top: 1, left: 1, bottom: 3, right: 2 });
  await write('Sales', sales(2));
  expect([pivots.pivotRefreshes, logged.join()]).toEqual([1, expect.not.stringContaining('warning')]);
  pivots.isProtected = true;
  await write('Sales', sales(1), { mode: 'append' });
  expect(logged).toContainEqual(expect.stringContaining('warning: the pivot tables may be out of date'));
  expect(await read('Sales')).toHaveLength(4);
});
