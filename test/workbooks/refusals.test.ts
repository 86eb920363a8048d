import { expect, test } from 'vitest';
import { Desk } from '../support/desk';
import { errorsOf, expectRefusals, runJob, sales, saveJob, write } from './support/jobs';
import { madeBook, part, salesSheet } from './support/made-book';

const report = (more?, options?) => madeBook({ Report: salesSheet(more) }, options);
const withThirdColumn = (...cells) =>
  report({ extra: [['mine'], ...cells.map((cell) => [cell])], table: { ref: 'A1:C3' } });

test("a write that would overwrite the user's content fails, naming the cell", () =>
  expectRefusals({
    below: [report({ below: [[], [null, 'foot']] }), 'Report!B5 is not empty'],
    formula: [report({ below: [[null, { f: 'SUM(B2:B3)' }]] }), 'Report!B4 is not empty'],
    beside: [report({ extra: [[], ['note']] }), 'Report!C2 is not empty', sales(2, '*')],
    plain: [madeBook({ Report: [['region', 'amount']] }), 'make them a table first'],
    merged: [report({ tail: '<mergeCells><mergeCell ref="B5:D5"/></mergeCells>' }), 'Report!B5 (merged cells)'],
    spill: [
      madeBook({ Report: [[{ f: 'ROW(1:9)', v: 1, with: 't="array" ref="A1:A9"' }]] }),
      'Report!A1 (an array formula)',
      sales(1),
      'Report!A5',
    ],
    pivot: [
      report({ parts: [part('pivotTable', 'xl/pivot.xml', 'pivotTableDefinition', '<location ref="A5:C9"/>')] }),
      'Report!A5 (a pivot table)',
    ],
    table: [
      report({
        below: [[], ['other']],
        tables: [
          { name: 'Sales', ref: 'A1:B3' },
          { name: 'Other', ref: 'A5:A6' },
        ],
      }),
      'Report!A5 (the table Other)',
      sales(4),
      'Sales',
    ],
  }));

test('a write that would part a typed value, a note or a link from its row fails, naming the cell', () =>
  expectRefusals({
    typed: [withThirdColumn(null, 'call Bob'), 'Report!C3 holds a value in the column "mine"'],
    exception: [withThirdColumn({ f: 'B2*2' }, { f: 'B3*3' }), 'Report!C2 holds a formula of its own'],
    note: [
      report({
        parts: [part('comments', 'xl/comments1.xml', 'comments', '<commentList><comment ref="B3"/></commentList>')],
      }),
      'Report!B3 has a note',
    ],
    link: [
      report({ tail: '<hyperlinks><hyperlink ref="A2" location="Report!D1"/></hyperlinks>' }),
      'Report!A2 has a link',
    ],
  }));

test('a write that would take a column from a formula, a name or a chart fails, naming it', () => {
  const written = { '_run_workbook.Sales': '{"region","@";"amount","0";"mine","0"}' };
  const using = (f, Report = salesSheet()) => madeBook({ Report, Sums: [[{ f, v: 3 }]] }, { names: written });
  const three = salesSheet({ extra: [['mine'], [1], [2]], table: { ref: 'A1:C3' } });
  const users = salesSheet({ extra: [['twice'], [{ f: 'B2*2' }], [{ f: 'B3*2' }]], table: { ref: 'A1:C3' } });
  const chart = part('chart', 'xl/charts/chart1.xml', 'chartSpace', '<f>Report!$B$2:$B$3</f>');
  const without = sales(2, 'region, n');
  return expectRefusals({
    structured: [using('SUM(Sales[amount])'), 'Sums!A1 uses the column "amount" of Sales', without],
    range: [using('SUM(Report!B:B)'), 'Sums!A1 uses the column "amount" of Sales', without],
    inside: [using('1', users), 'Report!C2 uses the column "amount"', without],
    parted: [using('SUM(Report!B2:C3)', three), '"amount" and "mine" of Sales', sales(2, 'amount, region, n as mine')],
    name: [
      report({}, { names: { ...written, amounts: 'Report!$B$2:$B$3' } }),
      'the name amounts uses the column "amount"',
      without,
    ],
    chart: [report({}, { names: written, parts: [chart] }), 'a chart uses the column "amount"', without],
  });
});

test('a target that cannot be filled is refused with a way out', () =>
  expectRefusals({
    headless: [report({ table: { with: 'headerRowCount="0"' } }), 'hides its header row'],
    sheet: [report({ tail: '<sheetProtection sheet="1"/>' }), 'the sheet Report is protected'],
    structure: [
      report({}, { head: '<workbookProtection lockStructure="1"/>' }),
      'structure is protected',
      sales(1),
      'New',
    ],
    inside: [report(), 'B2 is inside the table Sales', sales(1), 'Report!B2'],
    several: [
      report({
        tables: [
          { name: 'One', ref: 'A1:A3' },
          { name: 'Two', ref: 'B1:B3' },
        ],
      }),
      'Name one: One or Two',
    ],
    endless: [report({ extra: [[null, { f: "['".repeat(200_000) }]] }), 'is far longer than Excel allows'],
    slash: [report(), 'Excel does not allow "2026/01"', sales(1), '2026/01'],
    long: [report(), 'at most 31 characters', sales(1), 'x'.repeat(32)],
    mistyped: [report(), '"Report!B" is not a cell', sales(1), 'Report!B'],
    low: [report(), 'do not fit on the sheet from Report!A1048575', sales(2), 'Report!A1048575'],
  }));

test('definition sheets are never written to, whether or not they exist yet', async () => {
  const desk = new Desk();
  const targets = ['Steps', 'steps!Z1', 'Variables', 'etl_Steps'];
  await saveJob(
    desk,
    targets.map((to, at) => write(`w${at}`, sales(1), to)),
  );
  const before = desk.bytes();
  expect(Object.values(await errorsOf(desk))).toEqual(targets.map(() => expect.stringContaining('is for definitions')));
  expect(desk.bytes().equals(before)).toBe(true);
});

test('a key with a time that a sheet would take for another is refused', async () => {
  const upsert = (name, times) =>
    write(name, `select unnest([${times}]) as k`, name, { mode: 'upsert', key: 'k', workbook: 'out.xlsx' });
  const { errors } = await runJob(
    [
      upsert('fine', "timestamp '2026-01-01 10:00:00.123456', timestamp '2026-01-01 10:00:00.123999'"),
      upsert('first', "timestamptz '2026-11-01 05:30+00'"),
      upsert('second', "timestamptz '2026-11-01 06:30+00'"),
      upsert('usual', "timestamptz '2026-11-02 06:30:00.123456+00'"),
    ],
    { 'out.xlsx': madeBook({ Other: [['a']] }) },
    { TZ: 'America/New_York' },
  );
  const refusal = expect.stringContaining('so it cannot tell the key k=2026-');
  expect(errors).toEqual({ fine: refusal, first: refusal });
});
