import { expect, test } from 'vitest';
import { runJob, sales, write } from '../workbooks/support/jobs';
import { madeBook, STYLE, salesSheet } from '../workbooks/support/made-book';
import { letters, withParts } from '../workbooks/support/parts';
import { cells, containing, deskWithBook, MONDAY, runOnMonday, spilling, stored, valuesRead } from './support';

const CLOCK = {
  rows: [['due', 'fixed'], [stored('TODAY()-7'), stored('1+1')], [], [], [{ f: 'B2*2' }]],
  tables: [{ name: 'Dates', ref: 'A1:B2' }],
};
const NAMES = { due: 'Clock!$A$2', now: 'NOW()', fixed: 'Clock!$B$2' };
const DUE = MONDAY - 7;

test("what depends on the clock or on a missing value is calculated, by the run's clock", async () => {
  const formulas = [
    'Clock!A2+0',
    'A1*1',
    'due',
    'SUM(Dates[due])',
    'MAX(clock!A1:B3)',
    'SUM(Clock:Uses!A2)',
    'OFFSET(Clock!B1,1,-1)',
    'INDIRECT("Clock!A2")',
  ];
  const shared = (f, more = '') => ({ ...stored(f), with: `t="shared" si="0" ${more}` });
  const desk = deskWithBook(
    [cells('uses', 'Uses'), cells('named', 'Other!A1'), cells('shared', 'Other!B2'), cells('array', 'Other!D2')],
    {
      Clock: CLOCK,
      Uses: [formulas.map((f) => stored(f))],
      Other: [
        [
          { ...stored('now'), s: STYLE.datetime },
          shared('Clock!A4', 'ref="B1:B2"'),
          null,
          { ...stored('Clock!A2+{1;2}'), with: 't="array" ref="D1:D2"' },
        ],
        [null, shared(''), null, 8],
      ],
    },
    { names: NAMES },
  );
  desk.env.ETL_TZ = 'Asia/Tokyo';
  const before = desk.bytes('book.xlsx');
  expect(await runOnMonday(desk)).toEqual({});
  expect(valuesRead(desk, 'uses')).toEqual(formulas.map(() => DUE));
  expect(valuesRead(desk, 'named')).toEqual([expect.stringMatching(/^2027-01-04.09:30:00$/)]);
  // B2 of Clock has stored 7, which nothing puts in doubt.
  expect(valuesRead(desk, 'shared')).toEqual([14]);
  expect(valuesRead(desk, 'array')).toEqual([DUE + 2]);
  expect(desk.bytes('book.xlsx').equals(before)).toBe(true);
});

test('formulas that cannot be out of date keep their stored values, beside ones that are', async () => {
  const formulas = [
    'Clock!B2',
    'fixed',
    'SUM(Dates[fixed])',
    'LEN("TODAY()")',
    'SUM(Clock!B:B)',
    'CUBEVALUE(A1)',
    'H1',
    'G1',
  ];
  const spill = [
    [stored('TODAY()'), { ...stored('RAND()*{1;2}'), with: 't="array" ref="B1:B2"' }],
    [null, { ...stored(''), with: 'ca="1"' }],
  ];
  const desk = deskWithBook(
    [cells('all', 'Uses'), cells('spill', 'Spill!B1:B2')],
    { Clock: CLOCK, Uses: [[...formulas.map((f) => stored(f)), stored('""', ''), 'end']], Spill: spill },
    { names: NAMES },
  );
  expect(await runOnMonday(desk)).toEqual({});
  expect(valuesRead(desk, 'all')).toEqual([...formulas.map(() => 7), null, 'end']);
  expect(valuesRead(desk, 'spill')).toEqual([7, 7]);
});

test("another workbook gives what it stored, but a missing value or XlsxWriter's zero is calculated", async () => {
  const { desk, errors } = await runJob(
    [
      cells('clock', 'Clock!A2', { workbook: 'a.xlsx' }),
      cells('missing', 'Clock!A5', { workbook: 'a.xlsx' }),
      cells('zero', 'Data', { workbook: 'b.xlsx' }),
      cells('beyond', 'Cube', { workbook: 'a.xlsx' }),
    ],
    {
      'a.xlsx': madeBook({ Clock: CLOCK, Cube: [[{ f: 'CUBEVALUE("a")' }]] }),
      'b.xlsx': madeBook({ Data: [[stored('1+1', 0)]] }, { tail: '<calcPr calcId="124519" fullCalcOnLoad="1"/>' }),
    },
  );
  expect(['clock', 'missing', 'zero'].flatMap((name) => valuesRead(desk, name))).toEqual([7, 14, 2]);
  expect(errors).toEqual(containing({ beyond: 'in Cube!A1 of a.xlsx, the formula uses CUBEVALUE' }));
});

test('a workbook that Excel saved without calculating is calculated, and one from 1904 counts its own days', async () => {
  const desk = deskWithBook(
    [cells('all', 'Sums')],
    {
      Sums: [[stored('1+1'), stored('TEXT(TODAY(),"yyyy-mm-dd")&" "&YEAR(0)'), stored('DATE(2027,1,4)-"2027-01-01"')]],
    },
    { head: '<workbookPr date1904="1"/>', tail: '<calcPr calcMode="manual" calcOnSave="0"/>' },
  );
  expect(await runOnMonday(desk)).toEqual({});
  expect(valuesRead(desk, 'all')).toEqual([2, '2027-01-04 1904', 3]);
});

test('a formula that cannot be calculated is an error that names its cell and the cause', async () => {
  const causes = {
    'CUBEVALUE("a")': 'uses CUBEVALUE, which only Excel can calculate. Open the workbook in Excel and save it',
    'IFERROR(A1,0)': 'depends on Sums!A1, which uses CUBEVALUE',
    'MyMacro(1)': 'uses MYMACRO',
    '_xlfn.STOCKHISTORY("X",1)': 'uses STOCKHISTORY',
    'YIELD(46391,47000,0.05,95,100,2)': 'uses YIELD',
    '[1]Rates!A1': 'uses a link to another workbook',
    'G1+1': 'is part of a circular reference',
    'DATEVALUE("3/4/2027")': 'takes the text "3/4/2027" for a number or date',
    '"1,5"*2': 'takes the text "1,5"',
    'COUNTIF(AZ:AZ,">3.4.2027")': 'takes the text "3.4.2027"',
    'TEXT(46391,"JJJJ-MM-TT")': 'uses TEXT with the codes "JJJJ-MM-TT"',
    'COUNTIF(Days!A:A,"Jan-27")': 'takes the text "Jan-27"',
    'SUMIF(Days!B:B,"0,5")': 'takes the text "0,5"',
    'NUMBERVALUE("1,5")': 'takes the text "1,5"',
    'TEXT(1,"[$-F800]dddd")': "uses TEXT with the computer's own format",
    '_xlfn.PIVOTBY(Days!A1,,Days!B1,_xleta.SUM)': 'uses PIVOTBY',
    'ISDATE(1)': 'uses ISDATE',
    'DSUM(Days!A1:B2,1,{"test";TRUE})': 'uses DSUM with a formula as a criterion',
    '_xlfn.AGGREGATE(9,6,Days!B:B)': 'uses AGGREGATE over filtered rows',
    'SUM(Rates[none])': 'uses a column that Rates does not have, none',
    'ROMAN(AZ1:AZ3)': 'uses ROMAN with a range in place of one value',
    'SUM(1': 'uses the spelling =SUM(1',
    'forever(1)': 'uses too deep a nesting',
    'SUMPRODUCT(ROW(Z1:Z100000)*COLUMN(A9:ZZ9))': 'uses an array of more than 20 million values',
  };
  const cases = Object.entries(causes).map(([f, cause], at) => ({ f, cause, cell: `Sums!${letters(at + 1)}1` }));
  const desk = deskWithBook(
    cases.map(({ cell }, at) => cells(`r${at}`, cell)),
    {
      Sums: [cases.map(({ f }) => ({ f }))],
      Days: {
        rows: [
          ['day', 'rate'],
          [MONDAY, 0.5],
        ],
        tables: [{ name: 'Rates', ref: 'A1:B2', filter: '<filterColumn colId="0"/>' }],
      },
    },
    { names: { forever: '_xlfn.LAMBDA(_xlpm.n,forever(_xlpm.n))' } },
  );
  const hiding = { 'xl/worksheets/sheet3.xml': (xml) => xml.replace('<row r="2"', '$& hidden="1"') };
  desk.write('book.xlsx', withParts(desk.bytes('book.xlsx'), hiding));
  expect(await runOnMonday(desk)).toEqual(
    containing(Object.fromEntries(cases.map(({ cell, cause }, at) => [`r${at}`, `in ${cell}, the formula ${cause}`]))),
  );
});

test('a job reads fresh figures from formulas on what it has written, and others keep their value', async () => {
  const desk = deskWithBook(
    [
      cells('before', 'Sums!A1'),
      write('out', sales(3), 'Report'),
      write('added', sales(1), 'March'),
      cells('after', 'Sums'),
    ],
    {
      Report: salesSheet(),
      Sums: [
        [
          stored('SUM(Sales[amount])', 3),
          stored('A1/7', 6),
          stored('Report!F1'),
          stored('IFERROR(INDIRECT("March!B2"),0)', 0),
        ],
      ],
    },
    { tail: '<calcPr calcId="124519"/>' },
  );
  expect(await runOnMonday(desk)).toEqual({});
  expect(valuesRead(desk, 'before')).toEqual([3]);
  expect(valuesRead(desk, 'after')).toEqual([60, expect.closeTo(60 / 7, 13), 7, 10]);
});

test('what reads the cells that an array has come to fill, or has left, is calculated too', async () => {
  const desk = deskWithBook([cells('all', 'Sums'), cells('blocked', 'Blocked!A1')], {
    Sums: [
      [spilling('_xlfn.SEQUENCE(DAY(TODAY()))', 'A1:A2'), spilling('_xlfn.ANCHORARRAY(A1)*10', 'B1:B2')],
      [8, 8],
      [],
      [null, null, stored('Uses!A1&Uses!B1', 'old')],
    ],
    Uses: [[stored('Sums!B4', 0), stored('"/"&Shrunk!A3', '/9')]],
    Shrunk: [[spilling('_xlfn.SEQUENCE(WEEKDAY(TODAY()))', 'A1:A3')], [8], [9]],
    Blocked: [[spilling('_xlfn.SEQUENCE(DAY(TODAY()))', 'A1')], [], ['in the way']],
  });
  expect(await runOnMonday(desk)).toEqual({});
  expect(valuesRead(desk, 'all')).toEqual([1, 10, null, 2, 20, null, 3, 30, null, 4, 40, '40/']);
  expect(valuesRead(desk, 'blocked')).toEqual(['#SPILL!']);
});

test('200,000 formulas in a chain that zigzags between sheets are followed to its end', {
  tags: 'long',
  timeout: 180_000,
}, async () => {
  const column = (formula) => Array.from({ length: 100_001 }, (_, at) => [stored(formula(at + 1))]);
  const names = Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [`name_${at}`, 'Report!$Z$1']));
  const desk = deskWithBook(
    [write('out', sales(3), 'Report'), cells('end', 'Close!A100001')],
    {
      Report: salesSheet(),
      Open: column((row) => (row === 1 ? 'Report!B2' : `ABS(Close!A${row - 1})`)),
      Close: column((row) => `SUM(Open!A${row}:B${row},1)`),
    },
    { names },
  );
  expect(await runOnMonday(desk)).toEqual({});
  expect(valuesRead(desk, 'end')).toEqual([100_011]);
});

test('a write outdates the formulas that reach its cells without naming them', async () => {
  const formulas = [
    'SUM(Report!C1:INDEX(Report!A9:A10,1))',
    'SUM(Report!B1:Report!B9)',
    'SUM(Report!C9:corner)',
    'SUMIF(Keys!A1:B4,"x",corner)',
    'SUM(twoUp)',
  ];
  const desk = deskWithBook(
    [write('out', 'select * from (values (1, 20), (2, 30)) t(region, amount)', 'Report'), cells('all', 'Sums')],
    {
      Report: {
        rows: [[], ['region', 'amount'], [0, 0], [0, 0]],
        tables: [{ name: 'Sales', ref: 'A2:B4' }],
      },
      Keys: [[], [], [null, 'x']],
      Sums: formulas.map((f) => [stored(f)]),
    },
    { names: { corner: 'Report!$A$1', twoUp: 'Report!$B1048575' } },
  );
  expect(await runOnMonday(desk)).toEqual({});
  expect(valuesRead(desk, 'all')).toEqual([53, 50, 53, 20, 20]);
});

test("a table's own formula columns are fresh after rows are added and changed, whatever things are called", async () => {
  const formulas = {
    running: 'SUM(Sales[[#Headers],[amount]]:Sales[[#This Row],[amount]])',
    'share [%]_x000a_of all': 'Sales[[#This Row],[amount]]/SUM(Sales[amount])',
  };
  const row = Object.values(formulas).map((f) => stored(f));
  const figures = ["SUM('Bob''s Q1'!C:C)", "MAX(Sales[share '[%']\nof all])", 'ROWS(Sales[])'];
  const desk = deskWithBook(
    [
      write('more', "select 'new' as region, 5 as amount", "Bob's Q1", { mode: 'append' }),
      cells('appended', 'Sums'),
      write('other', "select 'old' as region, 13 as amount", "Bob's Q1", { mode: 'upsert', key: 'region' }),
      cells('changed', 'Sums'),
      write('none', sales(0), "Bob's Q1", { if_empty: 'clear' }),
      cells('cleared', 'Sums!A1'),
    ],
    {
      "Bob's Q1": salesSheet({
        extra: [Object.keys(formulas), row, row],
        table: { ref: 'A1:D3', formulas },
      }),
      Sums: [figures.map((f) => stored(f))],
    },
  );
  expect(await runOnMonday(desk)).toEqual({});
  expect(valuesRead(desk, 'appended')).toEqual([12, 0.625, 3]);
  expect(valuesRead(desk, 'changed')).toEqual([48, 0.65, 3]);
  expect(valuesRead(desk, 'cleared')).toEqual([0]);
});

test('a column of running counts and subtotals passes over errors and hidden rows as each of its formulas says', async () => {
  const calls = ['COUNT(', 'COUNTA(', 'SUBTOTAL(3,', 'SUBTOTAL(103,', '_xlfn.AGGREGATE(9,7,', 'SUM('];
  const odd = { 40: { f: 'NA()' }, 41: 'text', 42: null };
  const rows = Array.from({ length: 50 }, (_, at) => [
    at in odd ? odd[at] : 2,
    ...calls.map((call) => ({ f: `${call}$A$1:A${at + 1})` })),
  ]);
  const desk = deskWithBook([cells('all', 'Sums!B39:G50')], { Sums: rows });
  const hiding = { 'xl/worksheets/sheet2.xml': (xml) => xml.replace('<row r="2"', '$& hidden="1"') };
  desk.write('book.xlsx', withParts(desk.bytes('book.xlsx'), hiding));
  expect(await runOnMonday(desk)).toEqual({});
  const read = valuesRead(desk, 'all');
  expect(read.slice(0, 5)).toEqual([39, 39, 39, 38, 76]);
  expect(read.slice(-6)).toEqual([47, 49, 49, 48, 92, '#N/A']);
});
