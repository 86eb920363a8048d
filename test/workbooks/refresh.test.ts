import { expect, test } from 'vitest';
import { Desk } from '../support/desk';
import { errorsOf, read, refreshed, rowsRead, runInside, runJob, sales, saved, saveJob, write } from './support/jobs';
import { madeBook, STRICT, STYLE, salesSheet } from './support/made-book';
import { all, withParts } from './support/parts';

const SHEET = 'xl/worksheets/sheet1.xml';
const report = (more?, options?) => madeBook({ Report: salesSheet(more) }, options);
const sheetOf = async ({ desk }) => (await desk.open('out.xlsx')).getWorksheet('Report');

test('a table grows and shrinks in place, and leaves no old row behind', async () => {
  const grown = await refreshed(report(), sales(3));
  expect(grown.tables).toEqual({ Sales: 'A1:B4' });
  expect(grown.cells('Report')).toEqual({
    A1: 'region',
    B1: 'amount',
    A2: 'r1',
    B2: 10,
    A3: 'r2',
    B3: 20,
    A4: 'r3',
    B4: 30,
  });
  const shrunk = await refreshed(grown.desk.bytes('out.xlsx'), sales(1));
  expect(shrunk.tables).toEqual({ Sales: 'A1:B2' });
  expect(shrunk.cells('Report')).toEqual({ A1: 'region', B1: 'amount', A2: 'r1', B2: 10 });
});

test('the same write again changes no part', async () => {
  const first = await refreshed(report(), sales(3, "*, date '2026-01-01' as day, 1.5 as rate"));
  const second = await refreshed(first.desk.bytes('out.xlsx'), sales(3, "*, date '2026-01-01' as day, 1.5 as rate"));
  expect(first.changedIn(second)).toEqual([]);
});

test('an empty result wipes rows only if if_empty says clear', async () => {
  const bytes = report();
  const { desk, errors } = await runJob(
    [
      write('usual', sales(0), 'Report', { workbook: 'kept.xlsx' }),
      write('keep', sales(0), 'Report', { workbook: 'kept.xlsx', if_empty: 'keep' }),
      write('clear', sales(0), 'Report', { workbook: 'cleared.xlsx', if_empty: 'clear' }),
      write('first', sales(0), 'New', { workbook: 'cleared.xlsx' }),
      read('back', 'Sales', { workbook: 'cleared.xlsx' }),
    ],
    { 'kept.xlsx': bytes, 'cleared.xlsx': bytes },
  );
  expect(errors).toEqual({ usual: expect.stringContaining('the table Sales was left as it is') });
  expect(desk.bytes('kept.xlsx').equals(bytes)).toBe(true);
  expect(saved(desk, 'cleared.xlsx').tables).toEqual({ Sales: 'A1:B2', New: 'A1:B2' });
  expect(saved(desk, 'cleared.xlsx').cells('Report')).toEqual({ A1: 'region', B1: 'amount' });
  expect(rowsRead(desk, 'back')).toEqual([]);
});

test("the step's columns are added, dropped and reordered with the result", async () => {
  const parts = await refreshed(
    report(),
    sales(2, 'n, region, amount, 1 as spare'),
    sales(1, 'amount, 5 as rate, region'),
  );
  expect(parts.tables).toEqual({ Sales: 'A1:C2' });
  expect(parts.cells('Report')).toEqual({ A1: 'amount', B1: 'rate', C1: 'region', A2: 10, B2: 5, C2: 'r1' });
  expect(parts.names).toEqual({ '_run_workbook.Sales': '{"amount","0";"rate","0";"region","@"}' });
});

const AROUND = {
  rows: [
    ['Title'],
    [],
    ['left', 'region', 'amount', null, 'right'],
    [1, 'old', 1, null, 2],
    [3, 'older', 2],
    [],
    [4, null, null, null, 5],
    [],
    [null, 'foot'],
  ],
  tables: [{ name: 'Sales', ref: 'B3:C5' }],
};
const AROUND_CELLS = { A1: 'Title', A3: 'left', E3: 'right', A4: 1, E4: 2, A5: 3, A7: 4, E7: 5, B9: 'foot' };
const ONE_ROW = { B3: 'region', C3: 'amount', D3: 'n', B4: 'r1', C4: 10, D4: 1 };

test('cells beside, above and below the table survive, and so do row heights', async () => {
  const bytes = withParts(madeBook({ Report: AROUND }), {
    [SHEET]: (xml) => xml.replace('<row r="6">', '<row r="6" ht="40" customHeight="1">'),
  });
  const parts = await refreshed(bytes, sales(5), sales(1, '*'));
  expect(parts.cells('Report')).toEqual({ ...AROUND_CELLS, ...ONE_ROW });
  expect((await sheetOf(parts)).getRow(6).height).toBe(40);
});

test.each([
  ['prefixed', { prefix: 'x' }],
  ['strict', { namespaces: STRICT }],
])('%s XML is refreshed, and gains a sheet, in its own form', async (_, options) => {
  const { desk, errors } = await runInside(
    [
      write('grow', sales(5), 'Sales'),
      write('shrink', sales(1, '*'), 'Sales'),
      write('add', sales(1), 'New'),
      read('back', 'Sales'),
    ],
    { Report: AROUND, Sums: [[{ f: 'SUM(Report!C4:C5)', v: 3 }]] },
    options,
  );
  const parts = saved(desk);
  expect(errors).toEqual({});
  expect(parts.cells('Report')).toEqual({ ...AROUND_CELLS, ...ONE_ROW });
  expect(parts.cells('Sums')).toEqual({ A1: { f: 'SUM(Report!C4:C4)', v: 10 } });
  expect(rowsRead(desk, 'back')).toEqual([{ region: 'r1', amount: 10, n: 1 }]);
  expect(new Set(parts.sheets.map(({ part }) => parts.xml(part).namespaceURI)).size).toBe(1);
});

test('rows and cells without addresses keep their places', async () => {
  const rows = [['Title'], ['region', 'amount', 'beside'], ['old', 1, 7], ['older', 2, 8], [], ['foot', 9]];
  const bytes = madeBook({ Report: { rows, tables: [{ name: 'Sales', ref: 'A2:B4' }] } });
  const parts = await refreshed(withParts(bytes, { [SHEET]: (xml) => xml.replace(/ r="\w+"/g, '') }), sales(1));
  expect(parts.cells('Report')).toEqual({
    A1: 'Title',
    A2: 'region',
    B2: 'amount',
    C2: 'beside',
    A3: 'r1',
    B3: 10,
    C3: 7,
    C4: 8,
    A6: 'foot',
    B6: 9,
  });
});

test("the user's formats and widths survive, and reach the new rows", async () => {
  const rows = [
    ['region', 'amount', 'ratio'],
    ['old', { v: 1, s: STYLE.percent }, 0.5],
  ];
  const head =
    '<cols><col min="1" max="3" width="6" customWidth="1"/><col min="4" max="9" width="30" customWidth="1"/></cols>';
  const bytes = madeBook({ Report: { rows, head, tables: [{ name: 'Sales', ref: 'A1:C2' }] } });
  const query = sales(
    3,
    'region || region || region || region as region, amount * 1000000 as amount, n / 3 as ratio, n',
  );
  const sheet = await sheetOf(await refreshed(bytes, query, query));
  expect(sheet.getCell('B4').numFmt).toBe('0.00%');
  expect([1, 2, 3, 4, 9].map((column) => sheet.getColumn(column).width)).toEqual([6, 6, 6, 30, 30]);
});

test('a column that moves takes its format and width along, and one that would show #### is widened', async () => {
  const rows = [
    ['region', 'amount'],
    ['old', { v: 1, s: STYLE.percent }],
  ];
  const head = '<cols><col min="2" max="2" width="25" customWidth="1"/></cols>';
  const bytes = madeBook({ Report: { rows, head, tables: [{ name: 'Sales', ref: 'A1:B2' }] } });
  const sheet = await sheetOf(
    await refreshed(bytes, sales(2, 'amount, region, n'), sales(2, 'amount, region, 123456789012 as n')),
  );
  expect([sheet.getCell('A3').numFmt, sheet.getCell('B3').numFmt]).toEqual(['0.00%', '@']);
  expect(sheet.getColumn(1).width).toBe(25);
  expect(sheet.getColumn(3).width).toBeGreaterThan(12);
});

test('a format of ours follows the type, also after Excel has respelled it', async () => {
  const first = await refreshed(madeBook({ Report: [] }), "select date '2026-01-31' as due");
  expect((await sheetOf(first)).getCell('A1').font.bold).toBe(true);
  expect(all(first.xml('xl/styles.xml'), 'b').at(-1).hasAttribute('val')).toBe(false);
  const respelled = withParts(first.desk.bytes('out.xlsx'), {
    'xl/styles.xml': (xml) => xml.replace('yyyy-mm-dd', 'yyyy\\-mm\\-dd'),
  });
  const second = await refreshed(respelled, "select timestamp '2026-01-31 10:30:00' as due");
  expect((await sheetOf(second)).getCell('A2').numFmt).toBe('yyyy-mm-dd hh:mm:ss');
});

test("a table's filter is cleared, and the rows that it hid show again", async () => {
  const filter = '<filterColumn colId="0"><filters><filter val="old"/></filters></filterColumn>';
  const bytes = withParts(report({ table: { filter } }), {
    [SHEET]: (xml) => xml.replace('<row r="3">', '<row r="3" hidden="1">'),
  });
  const parts = await refreshed(bytes, sales(3));
  expect(parts.text('xl/tables/table1.xml')).not.toContain('filterColumn');
  expect(parts.text(SHEET)).not.toContain('hidden');
});

test('several writes in one run land at their cells, in this workbook and in a new one, run after run', async () => {
  const desk = new Desk();
  await saveJob(desk, [
    write('corner', sales(2), 'Report!B4'),
    write('beside', sales(1), 'Report!F4'),
    write('quoted', sales(1), "'Q1 & co'!A2"),
    write('cell_like', sales(1), 'Q1'),
    write('circled', sales(1), '表①'),
    write('other', sales(1), 'Data', { workbook: 'out/new.xlsx' }),
    write('more', sales(3), 'More', { workbook: 'out/new.xlsx' }),
  ]);
  for (let run = 0; run < 2; run++) {
    expect(await errorsOf(desk)).toEqual({});
    expect(saved(desk).tables).toEqual({
      Report_B4: 'B4:C6',
      Report_F4: 'F4:G5',
      Q1_co_A2: 'A2:B3',
      _Q1: 'A1:B2',
      表_: 'A1:B2',
    });
    expect(saved(desk).cells('Report')).toMatchObject({ B4: 'region', C6: 20, F4: 'region', G5: 10 });
    expect(saved(desk, 'out/new.xlsx').tables).toEqual({ Data: 'A1:B2', More: 'A1:B4' });
  }
});

test('a workbook that lists each file of links by name gets the new one listed', async () => {
  const type = 'ContentType="application/vnd.openxmlformats-package.relationships+xml"';
  const listed = ['_rels/.rels', 'xl/_rels/workbook.xml.rels'].map((name) => `<Override PartName="/${name}" ${type}/>`);
  const bytes = withParts(madeBook({ Notes: [['a']] }), {
    '[Content_Types].xml': (xml) => xml.replace(/<Default[^>]*>/, listed.join('')),
  });
  expect((await refreshed(bytes, sales(1))).text('[Content_Types].xml')).toContain(
    '/xl/worksheets/_rels/sheet2.xml.rels',
  );
});
