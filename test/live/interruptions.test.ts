import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Ask } from '../../src/model/api/live';
import { Fault } from '../../src/model/problems';
import { lacksChromium } from '../support/browser';
import { livePort, salesTable } from './ports';

/** Long enough to take several requests. */
const SWAPPED = `select range as amount, repeat('x', 5000) as region, 1 as extra from range(500)`;

/** A workbook in use. `midway.act` is called in place of the second request that brings rows, and may pass it on. */
async function interruptible() {
  const midway = {
    act: undefined as ((pass: () => Promise<unknown>) => Promise<unknown>) | undefined,
    isClosed: false,
  };
  const through =
    (ask: Ask): Ask =>
    async (request, signal) => {
      if (midway.isClosed) throw new Fault('the pane was closed.');
      const { act } = midway;
      if (!act || request.kind !== 'change' || !request.progress?.done) return ask(request, signal);
      midway.act = undefined;
      return act(() => ask(request, signal));
    };
  const adjust = (workbook) => {
    const rows = [
      ['007', new Date('2026-01-31'), { formula: 'B2*2' }],
      [{ error: '#N/A' }, 5, { formula: 'B3*2' }],
    ];
    salesTable(workbook, ['region', 'amount', 'double'], rows);
  };
  const sums = [[{ formula: 'SUM(Report!B2:B3)' }, { formula: 'SUM(Sales[amount])' }]];
  const port = await livePort({ Report: [], Sums: sums, Blank: [] }, adjust, through);
  const { excel } = port;
  const state = () => ({
    sheets: excel.sheetNames.map((name) => [name, excel.cells(name)]),
    cells: ['Report!A2', 'Report!B2', 'Report!B3', 'Report!C3', 'Sums!A1', 'Sums!B1'].map((name) => excel.cell(name)),
    isError: excel.sheet('Report').at(3, 1)?.isError,
    tables: excel.tables,
    names: excel.book.names.map(({ name, formula }) => [name, formula]),
  });
  return { ...port, midway, state };
}

describe.skipIf(lacksChromium)('a write to the open workbook', { tags: 'long' }, () => {
  test('that fails or is cancelled puts back what was there', async () => {
    const { write, midway, state, heard } = await interruptible();
    const before = state();
    for (const to of ['Sales', 'Blank', 'New']) {
      midway.act = () => Promise.reject(new Fault('Excel is out of memory.'));
      await expect(write(to, SWAPPED)).rejects.toThrow("out of memory. The workbook's cells are as they were.");
      expect(state()).toEqual(before);
    }
    const cancel = new AbortController();
    midway.act = (pass) => pass().finally(() => cancel.abort(new Error('cancelled')));
    await expect(write('Sales', SWAPPED, { signal: cancel.signal })).rejects.toThrow('cancelled');
    expect(state()).toEqual(before);
    expect((await heard('onWriting')).at(-1)).toEqual([undefined]);
  });

  test("puts back each cell's own format, in a table with cells around it", async () => {
    const rows = Array.from({ length: 300 }, (_, at) => [at, { formula: `C${at + 3}+1` }]);
    const adjust = (workbook) => {
      const sheet = workbook.getWorksheet('Report');
      sheet.addTable({ name: 'Sales', ref: 'C2', columns: [{ name: 'range' }, { name: 'next' }], rows });
      for (const at of rows.keys()) sheet.getCell(at + 3, 3).numFmt = at % 2 ? '0.0' : '0%';
    };
    const { write, excel } = await livePort({ Report: [['title'], [], [{ formula: '1+1' }]] }, adjust);
    const state = () => [excel.cells('Report'), rows.map((_, at) => excel.cell(`Report!C${at + 3}`).format)];
    const before = state();
    excel.book.ignoresApostrophes = true;
    await expect(write('Sales', `select '007' as range`)).rejects.toThrow('cells are as they were');
    expect(state()).toEqual(before);
  });

  test('that cannot be taken back says so, shows in the sheet, is not read, and is mended by the next', async () => {
    const { write, read, midway, excel } = await interruptible();
    midway.act = async () => {
      midway.isClosed = true;
      throw new Fault('the pane was closed.');
    };
    await expect(write('Sales', SWAPPED)).rejects.toThrow(
      'The table Sales at Report!A1:D501 may lack rows, and what was there could not be put back',
    );
    expect(excel.cells('Report')[1].slice(0, 2)).toEqual([expect.stringMatching(/^Unfinished/), '#N/A']);
    midway.isClosed = false;
    await expect(read('Sales')).rejects.toThrow('the table Sales at Report!A1 lacks rows');
    await write('Sales', `select 4 as amount, 'north' as region`);
    expect(await read('Sales')).toEqual([
      ['amount', 'region', 'double'],
      ['4', 'north', '8'],
    ]);
    expect(excel.cell('Sums!B1').formula).toBe('SUM(Sales[amount])');
  });

  test('stops when the sheet is protected or the table moved meanwhile, and writes nowhere else', async () => {
    const { write, midway, excel } = await interruptible();
    midway.act = (pass) => {
      excel.protect('Report');
      return pass();
    };
    await expect(write('Sales', SWAPPED)).rejects.toThrow(/the sheet Report was protected .* could not be put back/);
    midway.act = (pass) => {
      excel.book.tables[1].area.bottom++;
      return pass();
    };
    await expect(write('Blank', SWAPPED)).rejects.toThrow(/Blank was moved or resized .* no longer where it was/);
    expect(excel.cells('Blank').length).toBeLessThan(300);
  });

  test('waits for the cell that is being edited, and does not overwrite what was typed', async () => {
    const { write, excel, heard } = await livePort({ Report: [] });
    excel.beforeBatch = (request) => {
      if (!request.includes('"Date"')) return;
      excel.beforeBatch = undefined;
      excel.beginCellEdit();
    };
    const refused = expect(write('Report', 'from range(3)')).rejects.toThrow('something was entered at Report!A3');
    await expect.poll(() => heard('onWaitingForCellEdit')).toEqual([[true]]);
    await excel.type('Report!A3', 'mine');
    excel.endCellEdit();
    await refused;
    expect(excel.cells('Report')).toEqual([[null], [null], ['mine']]);

    excel.beginCellEdit();
    const written = write('Report!C1', 'from range(1)');
    await expect.poll(() => heard('onWaitingForCellEdit')).toHaveLength(3);
    excel.endCellEdit();
    await written;
    expect(excel.cell('Report!C2').value).toBe(0);
  });

  test('is taken back if Excel converts its text after all', async () => {
    const { write, excel } = await livePort({ Sheet1: [] });
    excel.book.ignoresApostrophes = true;
    await expect(write('Report', `select '00123' as id`)).rejects.toThrow('the text that was written to Report!A2');
    expect([excel.sheetNames, excel.book.names]).toEqual([['Sheet1'], []]);
  });

  test('moves no column that a chart, a slicer or a protected formula could not follow', async () => {
    const { write, excel, state } = await interruptible();
    const before = state();
    excel.sheet('Sums').charts.push(['amount']);
    await expect(write('Sales', SWAPPED)).rejects.toThrow('a chart shows the column "amount" of Sales');
    excel.sheet('Sums').charts.pop();
    excel.book.slicers.push('region');
    await expect(write('Sales', SWAPPED)).rejects.toThrow('a slicer shows the column "region"');
    excel.book.slicers.pop();
    excel.protect('Sums');
    await expect(write('Sales', SWAPPED)).rejects.toThrow('Sums!A1 must follow the columns of Sales');
    expect(state()).toEqual(before);
  });

  test('needs no file, lets its planner read, and outdates a table that was found before it', async () => {
    const { write, read, workbooks, tables, desk } = await livePort({ Sheet1: [] });
    rmSync(desk.path());
    await write('Report', 'from range(1)');
    expect(await workbooks.change(workbooks.own, () => read('Report'))).toEqual([['range'], ['0']]);
    const workbook = await workbooks.open(workbooks.own);
    const [{ area }] = (await workbook.layout()).tables;
    await write('Report', 'from range(2)');
    await expect(workbook.read('Report', area, tables.signal)).rejects.toThrow('changed as it was about to be read');
  });
});
