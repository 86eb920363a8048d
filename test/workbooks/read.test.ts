import { expect, onTestFinished, test, vi } from 'vitest';
import { FileWorkbook } from '../../src/xlsx/file-workbook';
import { FileWorkbooks } from '../../src/xlsx/file-workbooks';
import { Desk, deskWith, step } from '../support/desk';
import { read, rowsRead, runInside, runJob } from './support/jobs';
import { madeBook, STYLE } from './support/made-book';
import { withParts } from './support/parts';

const SHEETS = {
  Blank: [],
  'My data': [
    ['id', 'name'],
    [1, 'a'],
    [2, 'b'],
    [3, 'c'],
  ],
  Mixed: {
    rows: [
      ['Title'],
      [null, 'item', 'cost', null, 'apart'],
      [null, 'pen', 2, null, 9],
      [null, 'ink', 3],
      [null, 'Sum', 5],
    ],
    tables: [{ name: 'Costs', ref: 'B2:C5', with: 'totalsRowCount="1"' }],
  },
};
const NAMES = {
  firstTwo: "'My data'!$A$1:$B$3",
  moving: 'OFFSET(Mixed!$B$2,0,0,2,2)',
  both: "'My data'!$A$1:$A$2,'My data'!$B$1:$B$2",
  gone: '#REF!$A$1:$B$2',
};
const PEOPLE = [
  { id: 1, name: 'a' },
  { id: 2, name: 'b' },
  { id: 3, name: 'c' },
];
const COSTS = [
  { item: 'pen', cost: 2 },
  { item: 'ink', cost: 3 },
];

test('from is a sheet, a table, a name, a range, an open range or blank', async () => {
  const cases = [
    ['my DATA', PEOPLE],
    ['costs', COSTS],
    ['Costs', [...COSTS, { item: 'Sum', cost: 5 }], { total_row: 'keep' }],
    ['firstTwo', PEOPLE.slice(0, 2)],
    ["'My data'!$A$1:$B$2", PEOPLE.slice(0, 1)],
    ['Mixed!B2:C4', COSTS],
    ['My data!B2:B', [{ B: 'a' }, { B: 'b' }, { B: 'c' }], { header: 'no' }],
    ['My data!A:A', PEOPLE.map(({ id }) => ({ id }))],
    [undefined, PEOPLE],
  ];
  const { desk, errors } = await runInside(
    cases.map(([from, , more], at) => read(`r${at}`, from, more)),
    SHEETS,
    { names: NAMES },
  );
  expect(errors).toEqual({});
  expect(cases.map((_, at) => rowsRead(desk, `r${at}`))).toEqual(cases.map(([, rows]) => rows));
});

test('a from that names no cells says what would', async () => {
  const cases = {
    Cost: 'Did you mean "Costs"?',
    'Mixd!A1:B2': 'Did you mean "Mixed"?',
    Blank: 'the sheet Blank is empty',
    moving: 'the name moving is not one fixed range',
    both: 'the name both is not one fixed range',
    gone: 'the name gone is not one fixed range',
  };
  const { errors } = await runInside(
    Object.keys(cases).map((from, at) => read(`r${at}`, from)),
    SHEETS,
    { names: NAMES },
  );
  expect(Object.values(errors)).toEqual(Object.values(cases).map((message) => expect.stringContaining(message)));
});

test("a pattern stacks workbooks by column name, passes over Excel's owner files, and names a file that lacks the sheet", async () => {
  const { desk, errors } = await runJob(
    [
      read('all', 'Data', { workbook: 'in/*.xlsx', file_column: 'file' }),
      read('lacking', 'Extra', { workbook: 'in/*.xlsx' }),
    ],
    {
      'in/b10.xlsx': madeBook({
        Data: [
          ['name', 'id'],
          ['b', 2],
        ],
      }),
      'in/b2.xlsx': madeBook({
        Data: [
          ['id', 'name'],
          [1, 'a'],
        ],
        Extra: [['x'], [1]],
      }),
      'in/~$b2.xlsx': 'owner',
    },
  );
  expect(rowsRead(desk, 'all')).toEqual([
    { id: 1, name: 'a', file: 'in/b2.xlsx' },
    { id: 2, name: 'b', file: 'in/b10.xlsx' },
  ]);
  expect(errors).toEqual({ lacking: expect.stringContaining('in/b10.xlsx: unknown sheet') });
});

test('a late value survives a long run of zeros or blanks', async () => {
  const rows = Array.from({ length: 1001 }, (_, at) => [at === 200 ? 1.5 : 0, at === 1000 ? 'R1' : null]);
  const { desk } = await runInside([read('all', 'Data')], { Data: [['amount', 'code'], ...rows] });
  expect(rowsRead(desk, 'all').map(Object.values)).toEqual(rows);
});

test("a cell's format makes its number a date or a time, also where a style comes in several versions", async () => {
  const cells = [STYLE.percent, STYLE.date, STYLE.time, STYLE.datetime].map((s, at) => ({
    s,
    v: [0.5, 44431, 0.5, 44431.75][at],
  }));
  const versions = (style) =>
    `<mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"><mc:Choice Requires="r">${style}</mc:Choice><mc:Fallback>${style}</mc:Fallback></mc:AlternateContent>`;
  const plain = madeBook({ Data: [cells] });
  const files = {
    'plain.xlsx': plain,
    'versions.xlsx': withParts(plain, { 'xl/styles.xml': (xml) => xml.replace(/<xf numFmtId="14"[^>]*>/, versions) }),
  };
  const { desk } = await runJob(
    Object.keys(files).map((workbook, at) => read(`r${at}`, 'Data', { workbook, header: 'no' })),
    files,
    { TZ: 'Asia/Shanghai' },
  );
  for (const name of ['r0', 'r1'])
    expect(rowsRead(desk, name)).toEqual([{ A: 0.5, B: '2021-08-23', C: '12:00:00', D: '2021-08-23T18:00:00' }]);
});

test('the log says which sheet was read where there are several', async () => {
  const desk = await deskWith([step('rows', 'read_file', { from: 'other.xlsx' })]);
  await desk.book({ 'Read me': [['Notes'], ['Figures are net.']], Data: [{ n: 1 }] }, { name: 'other.xlsx' });
  expect((await desk.succeed()).log).toContain(
    'other.xlsx: the sheet Read me is read, as the first with data. For Data, name it in a read_sheet step.',
  );
});

test('cells that are merged over several rows are named in a warning, unless their column is filled down', async () => {
  const Data = {
    rows: [['Sales'], ['amount', 'region'], [1, 'North'], [2], [3, 'South']],
    tail: '<mergeCells count="2"><mergeCell ref="A1:B1"/><mergeCell ref="B3:B4"/></mergeCells>',
  };
  const { desk } = await runInside([read('plain', 'Data'), read('filled', 'Data', { fill_down: 'Region' })], { Data });
  const warnings = (await desk.run()).run.log.filter(({ level }) => level === 'warning');
  expect(warnings).toMatchObject([
    { step: 'plain', message: expect.stringMatching(/B3:B4 of Data.*fill_down: region/) },
  ]);
  expect(rowsRead(desk, 'filled').map(({ region }) => region)).toEqual(['North', 'North', 'South']);
});

test('a workbook that another program held is read once that lets go, though it has not changed', async () => {
  const desk = new Desk();
  desk.write('book.xlsx', madeBook({ Data: [[1]] }));
  const file = { path: desk.path(), label: 'book.xlsx' };
  const workbooks = new FileWorkbooks(file, undefined);
  // Only Windows can hold a file against readers.
  const busy = vi.spyOn(FileWorkbook, 'open').mockRejectedValueOnce(Object.assign(new Error(), { code: 'EBUSY' }));
  onTestFinished(() => busy.mockRestore());
  await expect(workbooks.open(file)).rejects.toThrow('another program holds it');
  expect((await (await workbooks.open(file)).layout()).sheets).toMatchObject([{ name: 'Data' }]);
});
