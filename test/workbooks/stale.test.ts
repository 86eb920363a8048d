import { expect, test } from 'vitest';
import { Desk, sql } from '../support/desk';
import { errorsOf, read, rowsRead, runInside, runJob, sales, stepRows, write } from './support/jobs';
import { madeBook, salesSheet } from './support/made-book';
import { letters } from './support/parts';

const stored = (f, v = 7) => ({ f, v });
const cell = (name, from, more = {}) => read(name, from, { header: 'no', ...more });
const containing = (messages) =>
  Object.fromEntries(Object.entries(messages).map(([name, text]) => [name, expect.stringContaining(text)]));

const CLOCK = {
  rows: [['due', 'fixed'], [stored('TODAY()-7'), stored('1+6')], [], [], [{ f: 'B2*2' }]],
  tables: [{ name: 'Dates', ref: 'A1:B2' }],
};
const NAMES = { due: 'Clock!$A$2', now: 'NOW()', fixed: 'Clock!$B$2' };

test('a formula that depends on the clock or on a missing value is an error that names both cells', async () => {
  const formulas = [
    'Clock!A2+1',
    'A1*2',
    'due',
    'SUM(Dates[due])',
    'SUM(clock!A1:B3)',
    'SUM(Clock:Uses!A2)',
    'OFFSET(Clock!B1,1,-1)',
    'INDIRECT("Clock!A2")',
  ];
  const shared = [
    { ...stored('Clock!B1'), with: 't="shared" si="0" ref="B1:B5"' },
    { ...stored(''), with: 't="shared" si="0"' },
  ];
  const { errors } = await runInside(
    [
      cell('direct', 'Clock!A2'),
      cell('missing', 'Clock!A5'),
      cell('named', 'Other!A1'),
      cell('shared', 'Other!B2'),
      cell('spilled', 'Other!D2'),
      formulas.map((_, at) => cell(`r${at}`, `Uses!${letters(at + 1)}1`)),
    ],
    {
      Clock: CLOCK,
      Uses: [formulas.map((f) => stored(f))],
      Other: [
        [
          stored('now'),
          { ...shared[0], f: 'Clock!A4' },
          null,
          { ...stored('Clock!A2+{1;2}'), with: 't="array" ref="D1:D2"' },
        ],
        [null, shared[1], null, 8],
      ],
    },
    { names: NAMES },
  );
  expect(errors).toMatchObject(
    containing({
      direct: 'in Clock!A2, the formula reads the clock',
      missing: 'in Clock!A5, the formula has no stored value',
      named: 'in Other!A1, the formula reads the clock',
      shared: 'in Other!B2, the formula depends on Clock!A5, which has no stored value',
      spilled: 'in Other!D1, the formula depends on Clock!A2',
      ...Object.fromEntries(
        formulas.map((_, at) => [`r${at}`, `in Uses!${letters(at + 1)}1, the formula depends on Clock!A`]),
      ),
    }),
  );
});

test('formulas that cannot be out of date are read, beside ones that are', async () => {
  const formulas = [
    'Clock!B2',
    'fixed',
    'SUM(Dates[fixed])',
    'LEN("TODAY()")',
    'SUM(Clock!B:B)',
    'SUM(Clock!A3:A4)',
    'LOG10(A1)',
    'I1',
    'H1',
  ];
  const spill = [
    [stored('TODAY()'), { ...stored('RAND()*{1;2}'), with: 't="array" ref="B1:B2"' }],
    [null, { ...stored(''), with: 'ca="1"' }],
  ];
  const { desk, errors } = await runInside(
    [cell('all', 'Uses'), cell('spill', 'Spill!B1:B2')],
    { Clock: CLOCK, Uses: [[...formulas.map((f) => stored(f)), stored('""', ''), 'end']], Spill: spill },
    { names: NAMES },
  );
  expect(errors).toEqual({});
  expect(Object.values(rowsRead(desk, 'all')[0])).toEqual([...formulas.map(() => 7), null, 'end']);
  expect(rowsRead(desk, 'spill')).toEqual([{ B: 7 }, { B: 7 }]);
});

test("another workbook gives what it stored, but not a missing value or XlsxWriter's zero", async () => {
  const { desk, errors } = await runJob(
    [
      cell('clock', 'Clock!A2', { workbook: 'a.xlsx' }),
      cell('missing', 'Clock!A5', { workbook: 'a.xlsx' }),
      cell('zero', 'Data', { workbook: 'b.xlsx' }),
    ],
    {
      'a.xlsx': madeBook({ Clock: CLOCK }),
      'b.xlsx': madeBook({ Data: [[stored('1+1', 0)]] }, { tail: '<calcPr calcId="124519" fullCalcOnLoad="1"/>' }),
    },
  );
  expect(rowsRead(desk, 'clock')).toEqual([{ A: 7 }]);
  expect(errors).toEqual(containing({ missing: 'in Clock!A5 of a.xlsx', zero: 'in Data!A1 of b.xlsx' }));
});

test('a definition cell may hold a formula, unless its value may be out of date', async () => {
  const desk = new Desk();
  const Steps = stepRows([sql('one', 'select ${since} as since')]);
  const save = (formula) =>
    desk.write(
      'book.xlsx',
      madeBook({
        Steps,
        Variables: [
          ['step_name', 'details.var_value'],
          ['since', stored(formula)],
        ],
        Clock: CLOCK,
      }),
    );
  save('Clock!B2');
  expect((await desk.succeed()).run.variables).toEqual({ since: 7 });
  save('Clock!A2');
  const { code, problems } = await desk.run();
  expect({ code, problems }).toEqual({
    code: 2,
    problems: [expect.stringMatching(/^Variables!B2: .*Clock!A2, which reads the clock/)],
  });
});

test('a formula on cells that a job has written is an error, in that run and in the next; others keep their value', async () => {
  const { desk, errors } = await runInside(
    [cell('before', 'Sums!A1'), write('out', sales(3), 'Report'), cell('after', 'Sums!B1'), cell('apart', 'Sums!C1')],
    { Report: salesSheet(), Sums: [[stored('SUM(Sales[amount])', 3), stored('A1*2', 6), stored('Report!F1', 0)]] },
    { tail: '<calcPr calcId="124519"/>' },
  );
  expect(rowsRead(desk, 'before')).toEqual([{ A: 3 }]);
  expect(errors).toEqual(containing({ after: 'in Sums!B1, the formula has no stored value' }));
  expect(rowsRead(desk, 'apart')).toEqual([{ C: 0 }]);
  expect(Object.keys(await errorsOf(desk))).toEqual(['before', 'after']);
});

test('a formula that looks for a sheet by INDIRECT is outdated when a job adds one', async () => {
  const { errors } = await runInside(
    [write('out', sales(1), 'March'), cell('after', 'Sums!A1'), cell('apart', 'Sums!A2')],
    {
      Sums: [[stored('IFERROR(INDIRECT("March!B2"),0)', 0)], [stored('1+6')]],
    },
  );
  expect(errors).toEqual(containing({ after: 'in Sums!A1, the formula has no stored value' }));
});

test('200,000 formulas in a chain that zigzags between sheets are followed to its end', { tags: 'long' }, async () => {
  const column = (formula) => Array.from({ length: 100_000 }, (_, at) => [stored(formula(at + 1))]);
  const names = Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [`name_${at}`, 'Report!$Z$1']));
  const { errors } = await runInside(
    [write('out', sales(3), 'Report'), cell('end', 'Close!A100000')],
    {
      Report: salesSheet(),
      Open: column((row) => (row === 1 ? 'Report!B2' : `ABS(Close!A${row - 1})`)),
      Close: column((row) => `SUM(Open!A$1:A${row})`),
    },
    { names },
  );
  expect(errors).toEqual(containing({ end: 'in Close!A100000, the formula has no stored value' }));
});
