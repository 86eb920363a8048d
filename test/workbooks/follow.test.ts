import { expect, test } from 'vitest';
import { refreshed, sales } from './support/jobs';
import { needLibreOffice, shownByLibreOffice } from './support/libre-office';
import { madeBook, part, salesSheet } from './support/made-book';
import { all } from './support/parts';

const stored = (...formulas) => [formulas.map((f) => ({ f, v: 3 }))];
const formulasOf = (parts, sheet) => Object.values(parts.cells(sheet)).map(({ f }) => f);
const texts = (parts, name, element) => all(parts.xml(name), element).map(({ textContent }) => textContent);

/** Sales with a third column of the user's, which has these formulas. */
const withUsersColumn = (...formulas) =>
  salesSheet({
    extra: [['mine'], ...formulas.map((f) => [typeof f === 'string' ? { f, v: 0 } : f])],
    table: { ref: 'A1:C3' },
  });

test('SUM ranges, names and charts that span the rows follow, and other references stay', async () => {
  const chart = part(
    'chart',
    'xl/charts/chart1.xml',
    'chartSpace',
    '<f>Report!$B$1</f><f>Report!$A$2:$A$3</f><f>Sums!$B$2:$B$3</f>',
  );
  const bytes = madeBook(
    {
      Report: salesSheet({ extra: [[null, null, { f: 'SUM(B2:B3)', v: 3 }]] }),
      Sums: stored(
        'SUM(Report!$B$2:$B$3)',
        'SUM(Sales[amount])',
        'Report!B3',
        'SUM(Report!B2:B99)',
        'LEN("Report!B2:B3")',
        'SUM(Report!B$2:B3)',
      ),
      Apart: stored('1+2'),
    },
    { names: { amounts: 'Report!$B$2:$B$3', everything: 'Report!$A$1:$B$3' }, parts: [chart] },
  );
  const parts = await refreshed(bytes, sales(4, '*'));
  expect(parts.cells('Report').E1).toEqual({ f: 'SUM(B2:B5)', v: 100 });
  expect(Object.values(parts.cells('Sums'))).toEqual([
    { f: 'SUM(Report!$B$2:$B$5)', v: 100 },
    { f: 'SUM(Sales[amount])', v: 100 },
    { f: 'Report!B3', v: 20 },
    { f: 'SUM(Report!B2:B99)', v: 100 },
    { f: 'LEN("Report!B2:B3")', v: 3 },
    { f: 'SUM(Report!B$2:B3)', v: 30 },
  ]);
  expect(parts.cells('Apart')).toEqual({ A1: { f: '1+2', v: 3 } });
  expect(parts.names).toMatchObject({ amounts: 'Report!$B$2:$B$5', everything: 'Report!$A$1:$C$5' });
  expect(texts(parts, chart[1], 'f')).toEqual(['Report!$B$1', 'Report!$A$2:$A$5', 'Sums!$B$2:$B$3']);
  expect(parts.text('xl/workbook.xml')).toContain('fullCalcOnLoad="1"');
});

test('references keep to their column when the result moves it', async () => {
  const Sums = stored(
    'SUM(Report!B:B)',
    'Report!B2',
    'SUM(Report!$B$2:$B$99)',
    'VLOOKUP("r1",Report!A:B,2,0)',
    'SUM(Report!B2:B3)',
  );
  const parts = await refreshed(madeBook({ Report: salesSheet(), Sums }), sales(3, 'n, region, amount'));
  expect(formulasOf(parts, 'Sums')).toEqual([
    'SUM(Report!C:C)',
    'Report!C2',
    'SUM(Report!$C$2:$C$99)',
    'VLOOKUP("r1",Report!B:C,2,0)',
    'SUM(Report!C2:C4)',
  ]);
});

test('a print area that starts at a title above the table follows its last row', async () => {
  const Report = { rows: [['Title'], ['region', 'amount'], ['old', 1]], tables: [{ name: 'Sales', ref: 'A2:B3' }] };
  const parts = await refreshed(madeBook({ Report }, { names: { '_xlnm.Print_Area': 'Report!$A$1:$B$3' } }), sales(4));
  expect(parts.names['_xlnm.Print_Area']).toBe('Report!$A$1:$B$6');
});

test('conditional formats cover the new rows, and a drop-down on another sheet lists them', async () => {
  const rule =
    '<conditionalFormatting sqref="B2:B3"><cfRule type="expression" priority="1"><formula>B2&gt;AVERAGE($B$2:$B$3)</formula></cfRule></conditionalFormatting>';
  const list =
    '<dataValidations><dataValidation type="list" sqref="A2:A3"><formula1>Report!$A$2:$A$3</formula1></dataValidation></dataValidations>';
  const parts = await refreshed(
    madeBook({ Report: salesSheet({ tail: rule }), Form: { rows: [['pick']], tail: list } }),
    sales(4, 'amount, region'),
  );
  expect(parts.text(parts.sheetPart('Report'))).toContain('sqref="A2:A5"');
  expect(texts(parts, parts.sheetPart('Report'), 'formula')).toEqual(['A2>AVERAGE($A$2:$A$5)']);
  expect(parts.text(parts.sheetPart('Form'))).toContain('sqref="A2:A3"><formula1>Report!$B$2:$B$5<');
  expect(parts.cells('Form')).toEqual({ A1: 'pick' });
});

test('only a pivot that is built on the table is told to refresh', async () => {
  const sources = ['sheet="Report" ref="A1:B3"', 'name="Sales"', 'name="everything"', 'sheet="Report" ref="H1:J9"'];
  const caches = sources.map((source, at) =>
    part(
      'pivotCacheDefinition',
      `xl/pivotCache/cache${at}.xml`,
      'pivotCacheDefinition',
      `<cacheSource><worksheetSource ${source}/></cacheSource>`,
    ),
  );
  const parts = await refreshed(
    madeBook({ Report: salesSheet() }, { names: { everything: 'Report!$A:$B' }, parts: caches }),
    sales(4),
  );
  expect(caches.map(([, name]) => parts.xml(name).hasAttribute('refreshOnLoad'))).toEqual([true, true, true, false]);
  expect(parts.text(caches[0][1])).toContain('ref="A1:B5"');
});

test("a user's formula column extends to the new rows, shared or not, and the calculation chain goes", async () => {
  const shared = withUsersColumn(
    { f: 'B2/SUM($B$2:$B$3)', v: 0, with: 't="shared" si="0" ref="C2:C3"' },
    { f: '', v: 0, with: 't="shared" si="0"' },
  );
  const chain = part('calcChain', 'xl/calcChain.xml', 'calcChain', '<c r="C2" i="1"/><c r="C3"/>');
  const parts = await refreshed(madeBook({ Report: shared }, { parts: [chain] }), sales(1), sales(3));
  expect(parts.cells('Report')).toMatchObject({
    C1: 'mine',
    C2: { f: 'B2/SUM($B$2:$B$4)' },
    C4: { f: 'B4/SUM($B$2:$B$4)' },
  });
  expect(texts(parts, 'xl/tables/table1.xml', 'calculatedColumnFormula')).toEqual(['B2/SUM($B$2:$B$4)']);
  expect(parts.files['xl/calcChain.xml']).toBeUndefined();
});

test('running totals and sums along a row stay what they are after the table has had one row', async () => {
  const Report = withUsersColumn('SUM($B$2:B2)+COUNT(A2:B2)', 'SUM($B$2:B3)+COUNT(A3:B3)');
  const parts = await refreshed(madeBook({ Report }), sales(0), sales(3));
  expect(parts.cells('Report')).toMatchObject({
    C2: { f: 'SUM($B$2:B2)+COUNT(A2:B2)' },
    C4: { f: 'SUM($B$2:B4)+COUNT(A4:B4)' },
  });
});

test("a user's formula keeps to its input when the step's columns change places", async () => {
  const parts = await refreshed(madeBook({ Report: withUsersColumn('B2*2', 'B3*2') }), sales(3, 'amount, region, n'));
  expect(parts.cells('Report')).toMatchObject({ A4: 30, C1: 'mine', C4: { f: 'A4*2' }, D1: 'n' });
});

test("a calculated column comes back after the user has deleted the table's rows", async () => {
  const tables = [
    { name: 'Sales', ref: 'A1:C2', with: 'insertRow="1"', formulas: { mine: 'Sales[[#This Row],[amount]]*2' } },
  ];
  const parts = await refreshed(madeBook({ Report: { rows: [['region', 'amount', 'mine']], tables } }), sales(2));
  expect(parts.cells('Report').C3).toEqual({ f: 'Sales[[#This Row],[amount]]*2', v: 40 });
});

test('formulas that shared a text each get their own when one of them follows', async () => {
  const Sums = [
    [
      { f: 'SUM(Report!B2:B3)', v: 3, with: 't="shared" si="0" ref="A1:B1"' },
      { f: '', v: 0, with: 't="shared" si="0"' },
    ],
  ];
  const parts = await refreshed(madeBook({ Report: salesSheet(), Sums }), sales(3));
  expect(parts.cells('Sums')).toEqual({ A1: { f: 'SUM(Report!B2:B4)', v: 60 }, B1: { f: 'SUM(Report!C2:C3)', v: 0 } });
});

test('LibreOffice works out the formulas that a write has outdated', { tags: 'long' }, async (context) => {
  needLibreOffice(context);
  const Report = withUsersColumn('Sales[[#This Row],[amount]]*2', 'Sales[[#This Row],[amount]]*2');
  const Sums = stored('SUM(Sales[amount])', 'SUM(Report!B2:B3)', 'SUM(amounts)', 'SUM(Report!C:C)', 'A1+1');
  const { desk } = await refreshed(
    madeBook({ Report, Sums }, { names: { amounts: 'Report!$B$2:$B$3' } }),
    sales(3, 'amount, region, n'),
  );
  const shown = await shownByLibreOffice(desk, ['out.xlsx']);
  expect(shown('out.xlsx', 'Report')).toEqual(['amount,region,mine,n', '10,r1,20,1', '20,r2,40,2', '30,r3,60,3']);
  expect(shown('out.xlsx', 'Sums')).toEqual(['60,60,60,120,61']);
});
