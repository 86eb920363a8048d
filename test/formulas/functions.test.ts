import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Desk } from '../support/desk';
import { sales, stepRows, write } from '../workbooks/support/jobs';
import { needLibreOffice, shownByLibreOffice } from '../workbooks/support/libre-office';
import { madeBook, STYLE } from '../workbooks/support/made-book';
import { Parts, withParts } from '../workbooks/support/parts';

const CASES = readFileSync(join(import.meta.dirname, 'cases.txt'), 'utf8')
  .split('\n')
  .filter((line) => line.includes(' ⇒ '))
  .map((line) => {
    const [, brace, formula, value, differs] = /^(\{?)(.*) ⇒ (.*?)( ≠)?$/.exec(line);
    return { formula, isArray: Boolean(brace), value: value[0] === '#' ? value : JSON.parse(value), differs };
  });

const SHEETS = {
  Steps: stepRows([write('out', sales(1), 'Out')]),
  Data: {
    rows: [
      ['region', 'amount', 'day', 'units', 'code'],
      ['North', 10, 46391, 1, '007'],
      ['South', 20.5, 46418, 2, 7],
      ['East', -5, 46420, 3, 'a*b'],
      ['North', 30, 46430, 4, '10-20'],
      ['West', 15, 46450, 5],
    ],
    tables: [{ name: 'Sales', ref: 'A1:D6' }],
  },
  More: [
    ['region', 'amount'],
    ['North', 100],
    ['hidden', 3],
    ['last', 4],
    [null, { f: 'SUBTOTAL(9,B2:B4)', v: 107 }],
  ],
  // A write stores a value for every formula on a sheet that uses what it wrote, as INDIRECT may.
  Cases: CASES.map(({ formula, isArray }, at) => [
    { f: formula, s: STYLE.percent, with: isArray ? `t="array" ref="A${at + 1}"` : '' },
  ]),
};

const names = {
  rate: '0.2',
  amounts: 'Data!$B$2:$B$6',
  doubled: 'SUM(amounts*2)',
  factorial: '_xlfn.LAMBDA(_xlpm.n,IF(_xlpm.n=0,1,_xlpm.n*factorial(_xlpm.n-1)))',
};

/** Or LibreOffice would show some results as dates or money. */
const withAllDigits = (styles) =>
  styles
    .replace('<fonts', '<numFmts count="1"><numFmt numFmtId="164" formatCode="0.00000000000000E+00"/></numFmts>$&')
    .replace('<xf numFmtId="10"', '<xf numFmtId="164"');

const BOOK = withParts(madeBook(SHEETS, { names }), {
  'xl/worksheets/sheet3.xml': (xml) => xml.replace('<row r="3"', '$& hidden="1"'),
  'xl/styles.xml': withAllDigits,
});

const isClose = (found, wanted, tolerance) =>
  typeof wanted === 'number' && typeof found === 'number'
    ? Math.abs(found - wanted) <= Math.abs(wanted) * tolerance
    : found === wanted;

test('operators, references and functions give their values, to within the last binary digits', async () => {
  const desk = new Desk();
  desk.write('book.xlsx', BOOK);
  await desk.succeed('--at', '2027-01-04T09:30');
  const cells = new Parts(desk.bytes('book.xlsx')).cells('Cases');
  const found = CASES.map((each, at) => ({ ...each, found: cells[`A${at + 1}`].v }));
  expect(found.length).toBeGreaterThan(300);
  const wrong = found.filter(({ found, value }) => !isClose(found, value, Number.isInteger(value) ? 2e-16 : 2e-15));
  expect(wrong.map(({ formula, value, found }) => `${formula} gave ${JSON.stringify(found)}, not ${value}`)).toEqual(
    [],
  );
});

test('LibreOffice gives the same values, but for the cases that are marked', { tags: 'long' }, async (context) => {
  needLibreOffice(context);
  const desk = new Desk();
  desk.write('book.xlsx', BOOK);
  const lines = (await shownByLibreOffice(desk, ['book.xlsx']))('book.xlsx', 'Cases');
  const wrong = CASES.flatMap(({ formula, value, differs }, at) => {
    const shown = lines[at].replace(/^"(.*)"$/, '$1').replaceAll('""', '"');
    const isSame = typeof value === 'string' ? shown === value : isClose(Number(shown), Number(value), 1e-12);
    return differs || isSame ? [] : `${formula} gave ${shown}, not ${value}`;
  });
  expect(wrong).toEqual([]);
});
