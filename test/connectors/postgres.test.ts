import { expect, test } from 'vitest';
import { sql, variable } from '../support/desk';
import { errorsOf, goingOn, logsOf } from '../support/steps';
import { load, onDatabase, sqlDatabases } from './support/databases';
import { serverSuite } from './support/server-suite';
import { HOSTILE, people, saved, savedRows, sqlSuite, WITH_PEOPLE } from './support/sql-suite';

const { postgres } = sqlDatabases();

sqlSuite('postgres', postgres);
serverSuite('postgres', postgres);

test('its own types are read exactly, and go back into their columns', async (context) => {
  const { desk, query } = await postgres(context);
  await query(String.raw`create type mood as enum ('glad');
    create table own (a numeric, b numeric, c real, d uuid, e text[], f numeric[][], g interval, h mood, i money, j inet, k date, l double precision, m date, n timestamptz);
    insert into own values (1909198862420847982, 1e40, 0.1, '6ba7b810-9dad-11d1-80b4-00c04fd430c8', array['a"[b]\', e'\n', null],
      '{{1.10,12345678901234567890.5}}', '1 mon 2 days 00:00:00.000003', 'glad', 12.5, '10.0.0.1', 'infinity', 'NaN',
      '0044-03-15 BC', '0044-03-15 10:00 BC');
    create table copied (like own)`);
  await desk.book({
    Steps: [
      onDatabase('own', 'select * from own'),
      load('copy', 'own', 'Copied', 'mode: append'),
      onDatabase('twice', 'select 1 as id, 2 as id, 3'),
      onDatabase('shown', 'show timezone'),
      onDatabase('returned', 'insert into own (c) values (2) returning c, array[1]'),
      ...saved('own', 'twice', 'shown', 'returned'),
    ],
  });
  expect(logsOf(await desk.succeed()).own).toEqual([expect.stringContaining('column "b" is read as text')]);
  expect(desk.text('own.json')).toContain(
    String.raw`{"a":1909198862420847982,"b":"1${'0'.repeat(40)}","c":0.1,"d":"6ba7b810-9dad-11d1-80b4-00c04fd430c8","e":["a\"[b]\\","\n",null],"f":[[1.10,12345678901234567890.5]],"g":"1 mon 2 days 00:00:00.000003","h":"glad","i":12.50,`,
  );
  expect(await query('select copied::text from copied')).toEqual(
    await query('select own::text from own where a is not null'),
  );
  expect(['twice', 'shown', 'returned'].flatMap((name) => savedRows(desk, name))).toEqual([
    { id: 1, id_2: 2, '?column?': 3 },
    { TimeZone: 'UTC' },
    { c: 2, array: [1] },
  ]);
});

test('replace keeps grants and views, a value in a DO block stays a value, and what cannot be read is named', async (context) => {
  const { desk, query, database } = await postgres(context);
  await query(`${WITH_PEOPLE}; create role reader_${database}; grant select on people to reader_${database};
    create view named as select name from people; create table notes (v text); create sequence counter;
    create function bump() returns bigint as 'select nextval(''counter'')' language sql`);
  await desk.book({
    Steps: goingOn([
      people('one', "9, 'Io', 1"),
      load('load', 'one', 'people', 'mode: replace'),
      onDatabase('block', "do $$ begin insert into notes values ('{!job.text}'), (${text}); end $$"),
      onDatabase('tidy', 'vacuum people'),
      onDatabase('own', "begin; insert into notes values ($a$it's$a$); commit"),
      onDatabase('hidden', 'select bump()'),
      onDatabase('nan', "select 'NaN'::numeric(10,2) as amount"),
      sql('long', `select 1 as ${'x'.repeat(64)}`),
      load('name', 'long', 'long', 'mode: replace'),
    ]),
    Variables: [variable('text', HOSTILE.slice(0, 7).join())],
  });
  await desk.run('--dry-run');
  expect(await query('select is_called from counter')).toEqual([['f']]);
  expect(errorsOf(await desk.run())).toEqual({
    nan: expect.stringMatching(/^row 1 holds NaN in "amount", /),
    name: expect.stringContaining('at 63 bytes'),
  });
  const text = HOSTILE.slice(0, 7).join();
  expect(await query('select * from notes')).toEqual([[text], [text], ["it's"]]);
  expect(await query(`select name, has_table_privilege('reader_${database}', 'people', 'select') from named`)).toEqual([
    ['Io', 't'],
  ]);
});

test("the server's warnings are logged, and COPY TO STDOUT is refused", async (context) => {
  const { desk } = await postgres(context);
  await desk.book({
    Steps: goingOn([
      onDatabase('warns', "drop table if exists gone; do $$ begin raise warning 'careful'; end $$"),
      onDatabase('copies', 'copy (select 1) to stdout'),
    ]),
  });
  const ended = await desk.run();
  expect([logsOf(ended).warns, errorsOf(ended)]).toEqual([
    ['careful'],
    { copies: expect.stringContaining('Write the query alone') },
  ]);
});

test('rows that a trigger drops are not counted as added', async (context) => {
  const { desk, query } = await postgres(context);
  await query(`create table odd (n bigint);
    create function pass() returns trigger as 'begin return null; end' language plpgsql;
    create trigger sieve before insert on odd for each row when (new.n % 2 = 0) execute function pass()`);
  await desk.book({ Steps: [sql('all', 'from range(3) t(n)'), load('load', 'all', 'odd', 'mode: append')] });
  expect(logsOf(await desk.succeed()).load).toEqual([
    'the table odd passed over 2 rows, by a rule of its own.',
    'added 1 row to the table odd.',
  ]);
});
