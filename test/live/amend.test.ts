import { describe, expect, test } from 'vitest';
import { lacksChromium } from '../support/browser';
import { saved } from '../workbooks/support/jobs';
import { filePort, livePort } from './ports';

const rows = (...given) => `from (values ${given.map((row) => `(${row})`)}) t(id, amount)`;

const twice = (row) => ({ formula: `B${row}*2`, result: 1 });

/** A table with notes and a formula of the user's, and a formula elsewhere that points at it. */
const noted =
  (hasTotals = false) =>
  (workbook) => {
    const sheet = workbook.getWorksheet('Report');
    const columns = ['id', 'amount', 'note', 'twice'].map((name) => ({
      name,
      totalsRowFunction: name === 'amount' ? 'sum' : 'none',
    }));
    const given = [
      [1, 10, 'call back', twice(2)],
      [2, 'n/a', null, twice(3)],
      [3, 30, new Date('2027-01-04'), twice(4)],
    ];
    sheet.addTable({ name: 'Sales', ref: 'A1', totalsRow: hasTotals, columns, rows: given });
    workbook.getWorksheet('Kpi').addRow([
      { formula: 'SUM(Report!B2:B4)', result: 40 },
      { formula: 'Report!B5', result: 40 },
    ]);
  };

for (const [where, portOn, isSkipped] of [
  ['in a file', filePort, false],
  ['open in Excel', livePort, lacksChromium],
] as const) {
  describe.skipIf(isSkipped)(`a table ${where}`, () => {
    const open = async (hasTotals = false) => {
      const port = await portOn({ Report: [], Kpi: [] }, noted(hasTotals));
      const formulas = (...names) =>
        Promise.all(names.map(async (name) => (await port.cell(name.replace(/^\w\d/, 'Report!$&'))).formula));
      const lines = async () => {
        saved(port.desk);
        return (await port.read('Report!A1:C', { total_row: 'drop' })).slice(1).map((row) => row.join('|'));
      };
      return { ...port, formulas, lines };
    };

    test('takes an upsert and an append in place, and keeps every other cell as it was', async () => {
      const { write, read, lines, formulas, layout } = await open();
      await write('Sales', rows('5, 50', "'3', 33", '1, 10', '4, null'), { mode: 'upsert', key: ['ID'] });
      await write('Sales', "select '=1+1' as extra, 1 as id", { mode: 'append' });
      expect(await lines()).toEqual(['1|10|call back', '2|n/a|', '3|33|2027-01-04', '5|50|', '4||', '1||']);
      expect(await formulas('D2', 'D7', 'Kpi!A1')).toEqual(['B2*2', 'B7*2', 'SUM(Report!B2:B7)']);
      expect([await read('Report!E1:E'), (await layout()).tables[0].columns]).toEqual([
        [['extra'], ['=1+1']],
        ['id', 'amount', 'note', 'twice', 'extra'],
      ]);
      await expect(write('Sales', rows('1, 0'), { mode: 'upsert', key: ['id'] })).rejects.toThrow(
        'Report!A2 and Report!A7 both have the key id=1.',
      );
    });

    test('has typed notes follow their rows by key, and loses none', async () => {
      const { write, lines, formulas, cell } = await open();
      await expect(write('Sales', rows('3, 1', '1, 2'))).rejects.toThrow(
        /^Report!C2 holds a value in the column "note", .* set key/,
      );
      await expect(write('Sales', rows('1, 2'), { key: ['id'] })).rejects.toThrow(
        /^Report!C4 holds .* no longer has that row's key/,
      );
      await write('Sales', rows('3, 1', '7, 2', '8, 3', '1, 4'), { key: ['id'] });
      expect(await lines()).toEqual(['3|1|2027-01-04', '7|2|', '8|3|', '1|4|call back']);
      expect([await formulas('D5'), (await cell('Report!C2')).format]).toEqual([['B5*2'], expect.stringMatching(/yy/)]);
    });

    test('keeps its Total Row below its rows, with what points at that', async () => {
      const { write, read, formulas } = await open(true);
      const sum = 'SUBTOTAL(109,Sales[amount])';
      await write('Sales', rows('4, 40', '5, 50'), { mode: 'append' });
      expect(await formulas('B5', 'B7', 'Kpi!A1', 'Kpi!B1')).toEqual([
        undefined,
        sum,
        'SUM(Report!B2:B6)',
        'Report!B7',
      ]);
      await write('Sales', rows('1, 1', '3, 3'), { key: ['id'] });
      expect(await formulas('B4', 'B7', 'Kpi!A1', 'Kpi!B1')).toEqual([
        sum,
        undefined,
        'SUM(Report!B2:B3)',
        'Report!B4',
      ]);
      expect((await read('Report!A1:A', { total_row: 'keep' })).flat()).toEqual(['id', '1', '3', 'Total']);
    });

    test('is made by its first append, fills its blank row, and matches dates and times as it holds them', async () => {
      const { write, read } = await portOn({ Sheet1: [] });
      const timed = (note) =>
        `select timestamptz '2027-01-04 09:30:00.123456+00' as seen, date '2027-01-04' as day, '${note}' as note`;
      await write('Log', `${timed('')} limit 0`, { mode: 'append' });
      for (const note of ['first', 'second']) await write('Log', timed(note), { mode: 'upsert', key: ['seen', 'day'] });
      expect((await read('Log')).slice(1)).toEqual([['2027-01-04 09:30:00.123', '2027-01-04', 'second']]);
    });
  });
}
