import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { deskWith, sql, step } from '../support/desk';
import { errorsOf } from '../support/steps';
import { readAll } from './read';

const HEADER = 'id,day,price,paid,note,later';
const ROWS = Array.from({ length: 2100 }, (_, at) => `${at},2026-01-${10 + (at % 19)},${at}.5,${at % 2 === 0},`);

/** What may stand far below the first rows, and the header if it is another. */
const ENDINGS = [
  ['9, ,,,x,'],
  ['007,2026-01-10,1.5,true,x,'],
  ['-0,0500-01-10,1.5,true,x,'],
  ['9223372036854775807,infinity,1.5,true,x,'],
  ['9,2026-02-30,1.5,true,x,'],
  ['9,2026-01-10 08:30,1.255,TRUE,x,'],
  ['9,2026-01-10,123456789012345678.5, true,x,'],
  ['9,2026-01-10,1.5,true,x,"1,200"'],
  [`${HEADER}\n9,2026-01-10,1.5,true,x,`],
  ['Total,,1.5,,,'],
  ['1,2026-01-31,2.5,true,note,later\n9,2026-01-10,1.5,true,x,', '1,2026-01-31,2.5,true,note,later'],
];

test('a large file, whose types are tried while it is read, gives what the same rows do in a small one', async () => {
  const file = ([ending, header = HEADER], note) => ({
    content: [header, ...ROWS.map((row) => `${row}${note},`), `${ending}\n`].join('\n'),
    details: 'header: 1',
    query: 'select #1, #2, #3, #4, #6 from rows offset 2098',
  });
  const read = (note) => readAll(ENDINGS.map((ending) => file(ending, note)));
  const withoutPlaces = (results) => results.map(({ log: _, ...result }) => result);
  const [small, large] = await Promise.all([read('x'), read('x'.repeat(2100))]);
  expect(small[0].types).toEqual(['BIGINT', 'DATE', 'DECIMAL(19,1)', 'BOOLEAN', 'VARCHAR']);
  expect(withoutPlaces(large)).toEqual(withoutPlaces(small));
});

test('a large file serves any query and any write, whatever its columns are called', async () => {
  const lines = Array.from({ length: 30_000 }, (_, at) => `${at * 2},${at % 7},${'x'.repeat(150)}`);
  const often = Array.from({ length: 8 }, (_, at) =>
    sql(`q${at}`, `select sum(position) + ${at} as n from \${step_big}`),
  );
  const desk = await deskWith(
    [
      step('big', 'read_file', { from: 'big.csv' }),
      sql('ids', 'select max(rowid) as last, max(${step_big}.file_row_number) as own from ${step_big}'),
      step('numbered', 'check', { from: '${step_big}', code: 'rowid * 2 = file_row_number' }),
      ...often,
      sql('slip', 'select ${step_big}.m from ${step_big}', { on_error: 'continue' }),
      step('sheet', 'write_sheet', { from: '${step_big}', to: 'Out', details: 'workbook: out.xlsx' }),
      step('back', 'read_file', { from: 'out.xlsx', depends_on: 'sheet' }),
      sql('same', 'select count(*) as n from ${step_big} a positional join ${step_back} b where a = b'),
    ],
    { 'big.csv': `file_row_number,position,c0\n${lines.join('\n')}\n` },
  );
  expect(errorsOf(await desk.run())).toEqual({
    slip: expect.stringMatching(/^The result does not have a column named "m"/),
  });
  expect(await desk.rows('ids')).toEqual([{ last: 29_999, own: 59_998 }]);
  expect([await desk.rows('q0'), await desk.rows('q7')]).toEqual([[{ n: 89_995 }], [{ n: 90_002 }]]);
  expect(await desk.rows('same')).toEqual([{ n: 30_000 }]);
  expect((await desk.show('big', 'csv')).split('\n').slice(1, -1)).toEqual(lines);
});

test('a long array inside a document gives what a short one does, wherever the path leads', async () => {
  const records = (note) =>
    Array.from({ length: 2000 }, (_, n) => `{"n":${n}.10,"tags":["]"],"note":"${note}"}`).join();
  const inputs = (note) =>
    [
      [`{"a":["[",0.5],"data":{"items":[${records(note)},null]},"z":[{"n":1}]}`, 'data.items'],
      [`{"data":[${records(note)}],"z":[{"n":1}]}`, 'z'],
      [`{"data":[${records(note)}]}\n{"data":[{"n":7}]}`, 'data'],
      [`{"data":[${records(note)}],"data":[]}`, 'data'],
      [`{"data":[${records(note)}]}`, 'date'],
      [`{"data":[${records(note)},\n{"n":oops}]}`, 'data'],
    ].map(([content, path]) => ({
      name: 'in.json',
      content,
      details: `path: ${path}`,
      query: 'select count(*), sum(n) from rows',
    }));
  const [small, large] = await Promise.all([readAll(inputs('x')), readAll(inputs('x'.repeat(2200)))]);
  expect(small.map(({ rows }) => rows?.[0])).toEqual([
    ['2001', '1999200.00'],
    ['1', '1'],
    ['2001', '1999207.00'],
    undefined,
    undefined,
    undefined,
  ]);
  expect(large).toEqual(small);
});

test('a small file, which is looked through without the database, gives what the same file does packed', async () => {
  const usual = fc.constantFrom('1', '2.5', 'North', '007', '2026-01-05', '"a,b"', '"x""y"', '"two\nlines"', '');
  const odd = fc.constantFrom(
    'a,b,c',
    'Total,3,4',
    ',,',
    '-,kg,-',
    '---,---,---',
    'Source: x,,',
    ',1,2',
    'x,1',
    ' , ,',
  );
  const line = fc.oneof({ arbitrary: fc.tuple(fc.constantFrom('x', 'y'), usual, usual).map(String), weight: 8 }, odd);
  const files = await fc.sample(fc.array(line, { minLength: 1, maxLength: 7 }), {
    seed: 9,
    numRuns: 40,
  });
  const texts = files.map((lines) => `a,b,c\n${lines.join('\n')}\n`);
  const [plain, packed] = await Promise.all([
    readAll(texts.map((content) => ({ content }))),
    readAll(texts.map((text) => ({ name: 'in.csv.gz', content: gzipSync(text) }))),
  ]);
  expect(JSON.parse(JSON.stringify(packed).replaceAll('.csv.gz', '.csv'))).toEqual(plain);
});
