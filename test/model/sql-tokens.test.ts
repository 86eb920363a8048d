import * as fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { scanField } from '../../src/model/field';
import { Fault } from '../../src/model/problems';
import { Database } from '../../src/tables/database';
import { deskWith, sql, step, variable } from '../support/desk';

const database = new Database('UTC');
afterAll(() => database.close());

const scan = (text) => scanField({ cell: 'A1', value: { type: 'string', text } }, 'query');
const render = (code, text) => scan(code).render({ value: () => ({ type: 'string', text }), table: () => 't' });

const PIECES = [
  "'",
  '"',
  '\\',
  '$$',
  '$x$',
  '--',
  '/*',
  '*/',
  ';',
  '\n',
  '\r',
  '${x}',
  '{!job.x}',
  '\u00a0',
  '\0',
  'e',
  '%',
  '😀',
  "' OR '1'='1",
];
const hostile = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: 'grapheme', maxLength: 3 })))
  .map((pieces) => pieces.join(''));

describe('a value never becomes code', () => {
  test('any text comes back the same from every kind of quoting', async () => {
    const code = "select ${x}, '{!job.x}', '<${x}''>', e'\\'{!job.x}\\n', $$a${x}$$, $q$${x}$q$ /* it's ${x} */ -- '";
    const property = fc.property(hostile, async (text) => {
      const rows = await database.tables().rows(render(code, text));
      expect(rows).toEqual([[text, text, `<${text}'>`, `'${text}\n`, `a${text}`, text]]);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test('any text in double quotes is one name', async () => {
    const names = hostile.filter((text) => !text.includes('\0')).map((text) => `c${text}`);
    const property = fc.property(names, async (name) => {
      const { columns } = await database.tables().create(render('select 1 as "{!job.x}"', name));
      expect(columns.map((column) => column.name)).toEqual([name]);
    });
    await fc.assert(property, { seed: 2, numRuns: 100 });
  });

  test('the scanner either reads a text or refuses it with a message', async () => {
    const property = fc.property(hostile, (text) => {
      try {
        render(`select ${text}`, 'x');
      } catch (error) {
        expect(error).toBeInstanceOf(Fault);
      }
    });
    await fc.assert(property, { seed: 3, numRuns: 2000 });
  });

  test('tokens in comments are ignored, nested ones too', () => {
    const { tokens } = scan('select 1 -- ${a}\n/* {!job.b} /* ${c} */ ${d} */, \'-- ${e}\', "/* ${f}"');
    expect(tokens.map(({ name }) => name)).toEqual(['e', 'f']);
  });

  test('each place in a query gives a token its meaning', async () => {
    const desk = await deskWith({
      Steps: [
        sql('people', "from (values ('O''Brien', 1), ('a\\', 2), ('Ng', 3)) t(name, n_2027)"),
        sql(
          'q',
          `select 10-{!job.minus} as difference, date '2027-01-01' + interval '{!job.days} days' as later,
             (select count(*) from \${step_people} where name like '%{!job.q}%') as liked,
             (select sum({!job.column}) from \${step_people} where name in (\${names})) as listed,
             (select max(n_{!system.TODAY:yyyy}) from \${step_people} where name not in (\${none})) as unlisted,
             \${price} * 3 = 0.3 as exact, {!system.TODAY} + 1 as tomorrow, {!job.yes} as yes
           from range(9) limit {!job.one}`,
        ),
        sql('turned', 'pivot (from ${step_people} where n_2027 > ${one}) on name using sum(n_2027)'),
      ],
      Variables: [
        ...Object.entries({ minus: -5, days: 3, q: "O'B", column: 'n_2027', price: 0.1, one: 1, yes: true }).map(
          ([name, value]) => variable(name, value),
        ),
        variable('names', 'a\\, Ng', { type: 'list' }),
        variable('none', ' ,', { type: 'list' }),
      ],
    });
    await desk.succeed('--at', '2027-01-04');
    expect(await desk.rows('q')).toEqual([
      {
        difference: 15,
        later: '2027-01-04T00:00:00',
        liked: 1,
        listed: 5,
        unlisted: 3,
        exact: true,
        tomorrow: '2027-01-05',
        yes: true,
      },
    ]);
    expect(await desk.rows('turned')).toEqual([{ Ng: 3, 'a\\': 2 }]);
  });

  test('an empty value alone in IN is an empty list, so NOT IN lets every row through', async () => {
    const counts = `select count(*) filter (where n not in (\${blank})) as blank, count(*) filter (where n in ( \${blank} )) as none,
      count(*) filter (where n not in (\${ids})) as ids, count(*) filter (where n in (\${blank}, 1)) as one from \${step_rows}`;
    const desk = await deskWith({
      Steps: [
        sql('rows', 'from range(3) t(n)'),
        sql('nobody', 'from ${step_rows} where n < 0'),
        step('ids', 'set_variable', { var_value: '${step_nobody}' }),
        sql('here', counts),
        sql('made', 'create table t (n integer)', { details: 'connection: sqlite:a.db' }),
        sql('there', counts, { details: 'connection: sqlite:a.db' }),
        sql('bare', 'select 1 not in (${step_nobody}) as is_new'),
      ],
      Variables: [variable('blank', null, { type: 'list' })],
    });
    await desk.succeed();
    for (const name of ['here', 'there'])
      expect(await desk.rows(name)).toEqual([{ blank: 3, none: 0, ids: 3, one: 1 }]);
    expect(await desk.rows('bare')).toEqual([{ is_new: true }]);
  });

  test('bare text that is no plain name is refused before the run', async () => {
    const desk = await deskWith({
      Steps: [sql('q', 'select * from {!job.t}')],
      Variables: [variable('t', 'x; drop table y')],
    });
    expect(await desk.run()).toMatchObject({ code: 2, problems: [expect.stringContaining("Quote it: '{!job.t}'")] });
  });
});
