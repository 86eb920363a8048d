import { expect, test } from 'vitest';
import { expectRefusals, sales, writtenCases } from './support/jobs';
import { needLibreOffice, shownByLibreOffice } from './support/libre-office';
import { madeBook, part, STRICT, salesSheet } from './support/made-book';
import {
  comments,
  extensions,
  format,
  newerFormat,
  newerValidation,
  sparklines,
  validations,
} from './support/overlay-xml';
import { sqrefOf } from './support/overlays';
import { all, kids, withParts } from './support/parts';

const SHEET = 'xl/worksheets/sheet1.xml';
const WRITTEN = { '_run_workbook.Sales': '{"region","@";"amount","0"}' };
const report = (more?, options?) => madeBook({ Report: salesSheet(more) }, options);
const rows = (values, columns = 'region, amount') => `select ${columns} from (values ${values}) t(region, amount)`;
const REORDERED = rows("('new', 5), ('older', 2), ('newer', 6), ('old', 1)", 'amount, region');

/** Each element's range, and its formula if that says anything. */
const laid = (parts, name, sheet = SHEET) =>
  all(parts.xml(sheet), name).map((element) => {
    const [formula] = ['f', 'formula'].flatMap((each) => all(element, each));
    return [sqrefOf(element), formula?.textContent].filter(Boolean).join(' = ');
  });

const TOTALS = {
  below: [['Total', { f: 'SUBTOTAL(109,Sales[amount])', v: 3 }]],
  table: { ref: 'A1:B4', totals: { region: 'totalsRowLabel="Total"', amount: 'totalsRowFunction="sum"' } },
};

test('conditional formats and validation, older and newer, keep to their columns and reach the new rows', async () => {
  const newer = extensions(newerFormat('B2:B3', 'B2&gt;Lists!$A$1'), newerValidation('A2:A3', 'Lists!$A$1:$A$3'));
  const { swapped, pieces, wide, taken, single, totals, emptied } = await writtenCases({
    swapped: [madeBook({ Report: salesSheet({ last: newer }), Lists: [[1]] }), [sales(4, 'amount, region')]],
    pieces: [report({ tail: validations('B2 B3') }), [sales(2), { mode: 'append' }]],
    wide: [report({ tail: format('A2:D3', '$B2&gt;1') + format('A2:B3', '$B2&gt;2') }), [sales(4, 'amount, region')]],
    taken: [report({ tail: validations('B2:B3', 'B5:B9') }), [sales(5)]],
    single: [report({ tail: format('B3', 'B3&gt;1') + format('D2:D3', 'B2&gt;1') }), [sales(4)]],
    totals: [report({ ...TOTALS, tail: format('B4', 'B4&gt;1') + validations('B2:B3') }), [sales(4)]],
    emptied: [report({ tail: validations('B2:B3') }), [sales(0), { if_empty: 'clear' }], [sales(3)]],
  });
  expect(laid(swapped, 'conditionalFormatting')).toEqual(['A2:A5 = A2>Lists!$A$1']);
  expect(laid(swapped, 'dataValidation')).toEqual(['B2:B5 = Lists!$A$1:$A$3']);
  expect(laid(pieces, 'dataValidation')).toEqual(['B2 B3:B5']);
  expect(laid(wide, 'conditionalFormatting')).toEqual(['A2:D3 A4:B5 = $A2>1', 'A2:B5 = $A2>2']);
  expect(laid(taken, 'dataValidation')).toEqual(['B2:B4', 'B5:B9']);
  expect(laid(single, 'conditionalFormatting')).toEqual(['B3 = B3>1', 'D2:D3 = B2>1']);
  expect(laid(totals, 'conditionalFormatting')).toEqual(['B6 = B6>1']);
  expect(laid(totals, 'dataValidation')).toEqual(['B2:B5']);
  expect(laid(emptied, 'dataValidation')).toEqual(['B2:B4']);
});

test('sparklines are drawn for each row or over all rows, and print areas and filter buttons keep up', async () => {
  const last = extensions(sparklines({ C2: 'Report!B2:B2', C3: 'Report!B3:B3', E1: 'Report!B2:B3' }));
  const Report = salesSheet({ extra: [['trend']], table: { ref: 'A1:C3' }, last });
  const bytes = madeBook({ Report, Board: { rows: [], last: extensions(sparklines({ A1: 'Report!B2:B3' })) } });
  const buttons = '<filterColumn colId="1" hiddenButton="1"><filters><filter val="1"/></filters></filterColumn>';
  const { grown, shrunk, printed, some, none } = await writtenCases({
    grown: [bytes, [sales(3)]],
    shrunk: [bytes, [sales(1)]],
    printed: [report({}, { names: { '_xlnm.Print_Area': 'Report!$A$1:$F$4' } }), [sales(6)]],
    some: [report({ table: { filter: buttons } }), [sales(2, 'amount, region')]],
    none: [
      withParts(
        report({ table: { filter: [0, 1].map((id) => `<filterColumn colId="${id}" hiddenButton="1"/>`).join('') } }),
        {
          [SHEET]: (xml) => xml.replace('<row r="3">', '<row r="3" hidden="1" outlineLevel="1">'),
        },
      ),
      [sales(3, 'region, amount, n')],
    ],
  });
  expect(laid(grown, 'sparkline').sort()).toEqual([
    'C2 = Report!B2:B2',
    'C3 = Report!B3:B3',
    'C4 = Report!B4:B4',
    'E1 = Report!B2:B4',
  ]);
  expect(laid(grown, 'sparkline', grown.sheetPart('Board'))).toEqual(['A1 = Report!B2:B4']);
  expect(laid(shrunk, 'sparkline')).toEqual(['C2 = Report!B2:B2', 'E1 = Report!B2:B2']);
  expect(printed.names['_xlnm.Print_Area']).toBe('Report!$A$1:$F$7');
  const hidden = (parts) =>
    all(parts.xml('xl/tables/table1.xml'), 'filterColumn').map((each) => [each.getAttribute('colId'), ...kids(each)]);
  expect(hidden(some)).toEqual([['0']]);
  expect(hidden(none)).toEqual([['0'], ['1'], ['2']]);
  expect(none.text(SHEET)).toContain('<row r="3" hidden="1" outlineLevel="1">');
});

const notesOf = (parts, name, element) =>
  all(parts.xml(name), element).map((each) => `${each.textContent} at ${each.getAttribute('ref')}`);

test("notes, threaded comments and links follow their rows by key, and the header's and the Total Row's too", async () => {
  const tail = '<hyperlinks><hyperlink ref="A3" location="Report!D1"/></hyperlinks>';
  const bytes = report({ ...TOTALS, tail, parts: comments('A1', 'B2', 'B4', 'E2') });
  const { replaced, appended } = await writtenCases({
    replaced: [bytes, [REORDERED, { key: 'region' }]],
    appended: [bytes, [sales(1), { mode: 'append' }]],
  });
  const moved = ['on A1 at B1', 'on B2 at A5', 'on B4 at A6', 'on E2 at E2'];
  expect(replaced.cells('Report')).toMatchObject({ B3: 'older', A5: 1, B5: 'old', B6: 'Total' });
  expect(notesOf(replaced, 'xl/comments1.xml', 'comment')).toEqual(moved);
  expect(notesOf(replaced, 'xl/threads1.xml', 'threadedComment')).toEqual(moved);
  expect(replaced.text('xl/drawings/boxes.vml')).toContain('>1, 15, 4, 2, 3, 15, 8, 4</x:Anchor><x:Row>4<');
  expect(replaced.text(SHEET)).toContain('<hyperlink ref="B3"');
  expect(notesOf(appended, 'xl/comments1.xml', 'comment').slice(1, 3)).toEqual(['on B2 at B2', 'on B4 at B5']);
});

/** Sales with a Total Row, the table Rates beside it, the table Costs below it, and a footnote and a sum below that. */
const crowded = (options?) =>
  madeBook(
    {
      Report: {
        rows: [
          ['region', 'amount', null, 'rate', 'share'],
          ['old', 1, null, 2, { f: 'D2*SUM($B$2:$B$3)', v: 6 }],
          ['older', 2],
          ...TOTALS.below,
          [],
          [],
          [],
          ['item', 'cost'],
          ['ink', 7],
          [],
          [],
          ['Net of tax', { f: 'SUM(B2:B3)-SUM(B9:B9)', v: -4 }],
        ],
        tables: [
          { name: 'Sales', ...TOTALS.table },
          { name: 'Rates', ref: 'D1:E2', formulas: { share: 'D2*SUM($B$2:$B$3)' } },
          { name: 'Costs', ref: 'A8:B9' },
        ],
        head: '<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" state="frozen"/></sheetView></sheetViews>',
        tail: format('B2:B3 B9', 'B2&gt;1') + validations('B2:B3', 'B9'),
      },
    },
    options,
  );

const CROWDED_WRITES = [
  [rows("('older', 20), ('new', 30)"), { mode: 'upsert', key: 'region' }],
  ["select 'pen' as item, 1 as cost", { to: 'Costs', mode: 'append' }],
  ['select unnest([3, 4, 5]) as rate', { to: 'Rates' }],
  [rows("('last', 100)"), { mode: 'append' }],
];

test('tables side by side and above one another are written in turn, and leave each other whole', async () => {
  const { desk: _, ...books } = await writtenCases({
    usual: [crowded(), ...CROWDED_WRITES],
    strict: [crowded({ namespaces: STRICT, prefix: 'x' }), ...CROWDED_WRITES],
  });
  for (const parts of Object.values(books)) {
    expect(parts.tables).toEqual({ Sales: 'A1:B6', Rates: 'D1:E4', Costs: 'A8:B10' });
    expect(parts.cells('Report')).toMatchObject({
      ...{ B2: 1, B3: 20, B4: 30, B5: 100, A6: 'Total', A9: 'ink', A10: 'pen', A12: 'Net of tax' },
      ...{ E4: { f: 'D4*SUM($B$2:$B$5)' }, B12: { f: 'SUM(B2:B5)-SUM(B9:B10)' } },
    });
    expect(parts.text('xl/tables/table2.xml')).toContain('D2*SUM($B$2:$B$5)');
    expect(laid(parts, 'conditionalFormatting')).toEqual(['B2:B5 B9:B10 = B2>1']);
    expect(laid(parts, 'dataValidation')).toEqual(['B2:B5', 'B9:B10']);
    expect(parts.text(SHEET)).toContain('state="frozen"');
  }
});

test('LibreOffice works out such a sheet', { tags: 'long' }, async (context) => {
  needLibreOffice(context);
  const { desk } = await writtenCases({ crowded: [crowded(), ...CROWDED_WRITES] });
  const shown = (await shownByLibreOffice(desk, ['crowded.xlsx']))('crowded.xlsx', 'Report');
  expect([shown[3], shown[5], shown[11]]).toEqual(['new,30,,5,755', 'Total,151,,,', 'Net of tax,143,,,']);
});

test('a write that would strand a note, a rule, a sparkline, a pivot or a formula is refused', () => {
  const without = sales(2, 'region');
  const using = (more, others = {}, parts = []) =>
    madeBook({ Report: salesSheet(more), ...others }, { names: WRITTEN, parts });
  const third = (name, ...formulas) =>
    report({ extra: [[name], ...formulas.map((f) => [{ f, v: 1 }])], table: { ref: 'A1:C3' } });
  const cache = part(
    'pivotCacheDefinition',
    'xl/cache.xml',
    'pivotCacheDefinition',
    '<cacheSource><worksheetSource name="Sales"/></cacheSource><cacheFields><cacheField name="region"/><cacheField name="amount"/></cacheFields>',
  );
  const fields = '<pivotFields><pivotField/><pivotField dataField="1"/></pivotFields>';
  const Pivot = { rows: [], parts: [part('pivotTable', 'xl/pivot.xml', 'pivotTableDefinition', fields)] };
  const pivoted = withParts(using({}, { Pivot }, [cache]), {
    'xl/_rels/pivot.xml.rels': () =>
      '<Relationships><Relationship Id="a" Type="a/pivotCacheDefinition" Target="cache.xml"/></Relationships>',
  });
  const balance = report({
    extra: [['balance'], [{ f: 'B2' }], [{ f: 'C2+B3' }]],
    below: [['oldest', 3, { f: 'C3+B4' }]],
    table: { ref: 'A1:C4' },
  });
  const byKey = ['Report', { key: 'region' }];
  return expectRefusals({
    gone: [report({ parts: comments('B2') }), 'Report!B2 has a note, which would end up', sales(2), ...byKey],
    below: [report({ parts: comments('B5') }), 'Report!B5 has a note, and the table needs that cell'],
    format: [using({ tail: format('A2:A3', '$B2&gt;1') }), 'format of Report!A2:A3 uses the column "amount"', without],
    validation: [using({ tail: validations('B2:B3') }), 'validation of Report!B2:B3 uses the column', without],
    sparkline: [
      using({}, { Board: { rows: [], last: extensions(sparklines({ A1: 'Report!B2:B3' })) } }),
      'a sparkline on the sheet Board uses the column "amount"',
      without,
    ],
    pivot: [pivoted, 'a pivot table on the sheet Pivot uses the column "amount"', without],
    calculated: [third('n', 'B2*2', 'B3*2'), 'Report!C2 holds the formula of your column "n"', sales(2, '*')],
    balance: [balance, 'Report!C2 starts the running formula of the column "balance"', REORDERED, ...byKey],
  });
});

test('a workbook that is signed, shared in the old way or has a password to modify is left alone', () => {
  const link = (kind, target) => `<Relationship Id="s" Type="a/${kind}" Target="${target}"/></Relationships>`;
  const signed = withParts(report(), {
    '_rels/.rels': (xml) => xml.replace('</Relationships>', link('origin', 'origin.sigs')),
    '_rels/origin.sigs.rels': () => `<Relationships>${link('signature', 'sig1.xml')}`,
  });
  return expectRefusals({
    signed: [signed, 'is digitally signed'],
    shared: [report({}, { parts: [part('revisionHeaders', 'xl/revisions.xml', 'headers', '')] }), 'is shared'],
    password: [report({}, { head: '<fileSharing hashValue="AA=="/>' }), 'has a password to modify'],
  });
});
