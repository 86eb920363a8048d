import { expect, test } from 'vitest';
import { Desk } from '../support/desk';
import { sales, stepRows, write } from '../workbooks/support/jobs';
import { madeBook, part, salesSheet } from '../workbooks/support/made-book';
import { Parts, withParts } from '../workbooks/support/parts';
import { cells, containing, runOnMonday, stored, valuesRead } from './support';

const CACHE = 'xl/pivotCache/pivotCacheDefinition1.xml';
const LINKS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

function deskWithPivot(steps, source) {
  const location = '<location ref="A1:B3" firstHeaderRow="1" firstDataRow="1" firstDataCol="1"/>';
  const sheets = {
    Steps: stepRows(steps),
    Report: salesSheet(),
    Doubled: [['twice'], [stored('Report!B2*2', 2)]],
    Pivot: {
      rows: [
        ['Row Labels', 'Sum of amount'],
        ['old', 1],
        ['Grand Total', 3, null, 'mine'],
      ],
      parts: [part('pivotTable', 'xl/pivotTables/pivotTable1.xml', 'pivotTableDefinition', location)],
    },
    Sums: [[stored('Pivot!B3', 3)]],
  };
  const cache = part(
    'pivotCacheDefinition',
    CACHE,
    'pivotCacheDefinition',
    `<cacheSource><worksheetSource ${source}/></cacheSource>`,
  );
  const desk = new Desk();
  const link = `<Relationship Id="rId1" Type="${LINKS}/pivotCacheDefinition" Target="/${CACHE}"/>`;
  desk.write(
    'book.xlsx',
    withParts(madeBook(sheets, { parts: [cache] }), {
      'xl/pivotTables/_rels/pivotTable1.xml.rels': () =>
        `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${link}</Relationships>`,
    }),
  );
  return desk;
}

const STEPS = [
  cells('before', 'Pivot!B3'),
  write('out', sales(3), 'Report'),
  cells('pivot', 'Pivot!B3'),
  cells('sums', 'Sums'),
  cells('beside', 'Pivot!D3'),
];

test.each(['name="Sales"', 'sheet="Doubled" ref="A1:A2"'])(
  'a pivot on %s shows no old figure after a write, and reading it or what uses it fails',
  async (source) => {
    const desk = deskWithPivot(STEPS, source);
    expect(await runOnMonday(desk)).toEqual(
      containing({
        pivot: 'in Pivot!A1, the pivot table is out of date',
        sums: 'in Sums!A1, the formula depends on Pivot!A1, which is a pivot table',
      }),
    );
    expect([...valuesRead(desk, 'before'), ...valuesRead(desk, 'beside')]).toEqual([3, 'mine']);
    const parts = new Parts(desk.bytes('book.xlsx'));
    expect(parts.cells('Pivot')).toEqual({
      A1: 'Row Labels',
      B1: 'Sum of amount',
      A2: 'old',
      A3: 'Grand Total',
      D3: 'mine',
    });
    expect(parts.cells('Sums')).toEqual({ A1: { f: 'Pivot!B3', v: undefined } });
    expect(parts.text(CACHE)).toContain('refreshOnLoad="1"');
  },
);

test('a pivot on other cells stays as it is', async () => {
  const desk = deskWithPivot(STEPS, 'sheet="Report" ref="F1:G9"');
  const before = new Parts(desk.bytes('book.xlsx'));
  expect(await runOnMonday(desk)).toEqual({});
  expect(before.changedIn(new Parts(desk.bytes('book.xlsx'))).join()).not.toMatch(/pivot|sheet[45]/);
});
