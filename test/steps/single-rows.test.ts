import { expect, test } from 'vitest';
import { inspect, resultOf } from '../reading/read';
import { deskWith, sql, step, variable } from '../support/desk';
import { errorsOf, goingOn } from '../support/steps';

const VALUES = [
  '1 as n, 1 as N, null, 2::tinyint, -9223372036854775808, 0.10, -0.5::decimal(3,3), true',
  "0.1::double + 0.2, 1e300, -0.0::double, 5e-324, 'nan'::double, '-inf'::double",
  `'', chr(65279) || 'a', 'it''s' || chr(10) || chr(0) || '\\', '007' as "a ""b"" #1", null::date`,
  "date '0044-03-15 (BC)', 'infinity'::date, time '24:00', timestamp '2026-01-02 03:04:05.678901'",
  "timestamptz '2026-10-25 00:30:00+00', timestamptz '2026-10-25 01:30:00+00', timestamptz '1850-01-01 00:00:00+00'",
  'sum(1), sum(1.25), sum(null::integer), sum(-999999999999999999.5)',
  'sum(9223372036854775807) + 1, sum(1234567890123456789.5)',
  "[1, 2], {'a': 0.1}, interval 3 day, 0.1::float, 'a'::enum('a', 'b'), '{}'::json",
  "repeat('long', 1000)",
];

test('a result of one row, which is held as text, has the names, types and values that a table would', async () => {
  const names = VALUES.flatMap((_, at) => [`text${at}`, `table${at}`]);
  const steps = VALUES.flatMap((values, at) => [
    sql(`text${at}_first`, `select ${values}`),
    sql(`table${at}_first`, `select ${values} from range(1)`),
  ]);
  const desk = await deskWith([
    ...steps,
    ...names.flatMap((name) => [sql(name, `from \${step_${name}_first}`), ...inspect(name)]),
  ]);
  desk.env = { TZ: 'Europe/Paris' };
  const ended = await desk.succeed();
  const [texts, tables] = ['text', 'table'].map((kind) => VALUES.map((_, at) => resultOf(desk, ended, kind + at)));
  expect(texts).toEqual(tables);
  expect(texts[5]).toMatchObject({ types: ['BIGINT', 'DECIMAL(20,2)', 'BIGINT', 'DECIMAL(19,1)'] });
  for (const at of [2, 4]) expect(await desk.show(`text${at}`, 'json')).toBe(await desk.show(`table${at}`, 'json'));
});

test('it can be used wherever a table can', async () => {
  const desk = await deskWith([
    sql('a', "select 1 as id, 'X' collate nocase as code"),
    sql('b', 'select 1 as id, 5 as n'),
    sql('named', 'select ${step_b}.n, rowid as position from ${step_b}'),
    sql('joined', "select n from ${step_a} join ${step_b} using (id) where code = 'x'"),
    sql('own', 'with t as (select n + 1 as n from ${step_b}) select n from t -- the end'),
    sql('none', 'from ${step_b} where n < 0'),
    sql('wrong', 'select m from ${step_b}', { on_error: 'continue' }),
  ]);
  const { steps } = await desk.run();
  const results = await Promise.all(['named', 'joined', 'own', 'none'].map((name) => desk.rows(name)));
  expect(results).toEqual([[{ n: 5, position: 0 }], [{ n: 5 }], [{ n: 6 }], []]);
  expect(steps.wrong.error).toMatch(/column "m" not found.*Nearest columns: "(id|n)"/);
});

test('rounds that give one row or none are gathered in order', async () => {
  const desk = await deskWith([
    sql('rounds', 'from range(1200) t(n)'),
    step('each', 'for_each', { from: '${step_rounds}' }),
    sql('one', "select {!row.n}::bigint as n, '0{!row.n}' as code where {!row.n} <> 700", { inside: 'each' }),
  ]);
  await desk.succeed();
  const numbers = Array.from({ length: 1200 }, (_, n) => n).filter((n) => n !== 700);
  expect(await desk.rows('one')).toEqual(numbers.map((n) => ({ n, code: `0${n}` })));
});

test('a stored instant is spelled in the zone of the run that reads it', async () => {
  const desk = await deskWith([
    sql('late', "select timestamptz '2026-01-10 23:30:00Z' as moment"),
    { job: 'other', ...step('read', 'read_result', { from: 'main/late' }) },
    sql('spelled', "select '${step_read.moment}' as moment"),
  ]);
  await desk.succeed('--job', 'main');
  desk.env = { TZ: 'Asia/Tokyo' };
  await desk.succeed('--job', 'other');
  expect(await desk.rows('spelled', 'other')).toEqual([{ moment: '2026-01-11 08:30:00+09' }]);
});

test("a missing column and a sum of text are explained in the user's terms", async () => {
  const desk = await deskWith({
    Steps: goingOn([
      sql('a', 'select 1 as n'),
      sql('column', 'select ${step_a}.m from ${step_a}'),
      sql('sum', 'select ${typed} + 1'),
    ]),
    Variables: [variable('typed', '5')],
  });
  expect(errorsOf(await desk.run())).toEqual({
    column: expect.stringMatching(/^Table \$\{step_a\} does not have a column named "m"/),
    sum: expect.stringContaining('give it the type number or date'),
  });
});
