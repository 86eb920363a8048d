import { expect, test } from 'vitest';
import { madeBook, part } from './support/made-book';
import { comments, extensions, format, sparklines, validations } from './support/overlay-xml';
import { Parts, withParts } from './support/parts';
import { structuralFaults } from './support/structure';

const SOUND = madeBook(
  {
    Report: {
      rows: [
        ['region', 'amount', null, { f: '1', with: 't="shared" si="0"' }],
        ['old', 1],
        ['Total', { f: 'SUBTOTAL(109,Sales[amount])' }],
      ],
      tables: [
        {
          name: 'Sales',
          ref: 'A1:B3',
          filter: '<filterColumn colId="1"/>',
          totals: { region: 'totalsRowLabel="Total"', amount: 'totalsRowFunction="sum"' },
        },
      ],
      head: '<cols><col min="1" max="1"/><col min="2" max="2"/></cols>',
      tail: `<mergeCells><mergeCell ref="F1:G1"/></mergeCells>${format('B2', '1')}${validations('A2', 'B2')}`,
      last: extensions(sparklines({ H1: 'Report!B2', H2: 'Report!B2' })),
      parts: comments('A2', 'B2'),
    },
    Other: { rows: [['a'], [1]], tables: [{ name: 'More', ref: 'A1:A2' }] },
  },
  { names: { rate: '1' }, parts: [part('calcChain', 'xl/calcChain.xml', 'calcChain', '<c r="B3" i="1"/>')] },
);

/** By part: what to replace, with what, and the fault that this is. */
const DAMAGE = {
  '[Content_Types].xml': [
    [/<Override PartName="\/xl\/styles[^>]*>/, '', 'has no content type'],
    [/<Override[^>]*>/, '$&$&', 'is used twice'],
    ['</Types>', '<Override PartName="/gone.xml"/>$&', 'has a type only'],
    ['.table+xml', '.chart+xml', 'is not typed as a table'],
  ],
  'xl/_rels/workbook.xml.rels': [
    ['rId4', 'rId3', 'the link rid3 is used twice'],
    ['</Rel', '<Relationship Id="x" Type="a/theme" Target="gone.xml"/>$&', 'gone.xml, which is missing'],
  ],
  'xl/workbook.xml': [
    ['<sheets>', '<calcPr/>$&', 'children of workbook are out of order'],
    ['name="Other"', 'name="REPORT"', 'the sheet name report is used twice'],
    ['sheetId="2"', 'sheetId="1"', 'the sheet id 1 is used twice'],
    ['name="rate"', 'name="sales"', 'the name sales is used twice'],
    ['name="rate"', '$& localSheetId="2"', 'belongs to a sheet that is missing'],
    ['>1<', `>"${'x'.repeat(256)}"<`, 'longer than a formula may be'],
  ],
  'xl/styles.xml': [
    ['numFmtId="14"', 'numFmtId="170"', 'the number format 170 is missing'],
    ['fontId="0"', 'fontId="1"', 'a font is missing'],
    ['fontId="0"', 'fillId="1"', 'a fill is missing'],
    ['fontId="0"', 'borderId="1"', 'a border is missing'],
    ['count="5"', 'count="4"', 'the count of cellXfs is wrong'],
  ],
  'xl/tables/table1.xml': [
    ['name="region"', 'name="area"', 'lacks the header area'],
    ['name="region"', 'name="Amount"', 'the column amount is used twice'],
    ['<tableColumn id="2"', '<tableColumn id="1"', 'the column id 1 is used twice'],
    ['id="1"', 'id="2"', 'the table id 2 is used twice'],
    ['displayName="Sales"', 'displayName="Q1"', 'is no name'],
    ['A1:B3', 'A1:C3', 'not as many columns as its range'],
    ['A1:B3', 'A1:B2', 'no row below its header'],
    ['A1:B2', 'A1:B3', 'the filter of Sales has another range'],
    ['colId="1"', 'colId="2"', 'filters a column that it lacks'],
    ['Label="Total"', 'Label="Sum"', 'the Total Row of Sales'],
  ],
  'xl/worksheets/sheet1.xml': [
    ['<cols>', '<pageMargins/>$&', 'children of worksheet are out of order'],
    ['<cols>', '<cols xmlns="">', 'has no namespace'],
    ['min="2"', 'min="1"', 'the columns of Report overlap'],
    ['<row r="2"', '<row r="1"', 'the rows of Report are out of order'],
    ['<c r="A2"', '<c r="C2"', 'the cells of Report are out of order'],
    ['<c r="A2"', '<c r="A9"', "in another's row"],
    ['<c r="A2"', '$& s="5"', 'a style that is missing'],
    ['si="0">1<', 'si="0"><', 'a shared formula of Report has no text'],
    ['Sales[amount]', 'Sales[gone]', 'uses Sales[gone]'],
    [/<tableParts.*tableParts>/, '', 'does not list its tables'],
    ['<tableParts', '<drawing r:id="rId9"/>$&', 'uses the link rId9'],
    ['F1:G1', 'B2:C2', 'tables, merged cells or filters of Report overlap'],
    ['sqref="B2"', 'sqref=""', 'has no proper range'],
    ['sqref="A2"', 'sqref="A2:B2"', 'validations of Report overlap'],
    ['>H2<', '>H1<', 'sparklines of Report overlap'],
    [/<x14:sparkline>.*<\/x14:sparkline>/, '', 'a group of sparklines of Report is empty'],
  ],
  'xl/calcChain.xml': [['B3', 'B2', 'the chain lists B2 in vain']],
  'xl/comments1.xml': [['ref="A2"', 'ref="B2"', 'has two notes']],
  'xl/drawings/boxes.vml': [['Row>1', 'Row>2', 'not where their boxes are']],
  'xl/threads1.xml': [['ref="A2"', 'ref="A3"', 'not where its note is']],
};

test('the structural checker passes a sound workbook, and finds each kind of damage', () => {
  const faultsAfter = (name, from, to) =>
    structuralFaults(new Parts(withParts(SOUND, { [name]: (xml) => xml.replace(from, to) })));
  expect(structuralFaults(new Parts(SOUND))).toEqual([]);
  for (const [name, cases] of Object.entries(DAMAGE))
    for (const [from, to, fault] of cases) expect.soft(faultsAfter(name, from, to).join('\n')).toContain(fault);
  expect(() => faultsAfter('xl/threads1.xml', '</text>', '')).toThrow(/mismatch/);
});
