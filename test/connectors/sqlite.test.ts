import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sql } from '../support/desk';
import { errorsOf, goingOn, logsOf } from '../support/steps';
import { load, onDatabase, sqlDatabases } from './support/databases';
import { saved, savedRows, sqlSuite } from './support/sql-suite';

const { sqlite } = sqlDatabases();

sqlSuite('sqlite', sqlite);

test('a column is typed by all its values, none is altered on the way in, and a missing file is not made by a query', async () => {
  const { desk, query } = await sqlite();
  await query(`create table loose (a, b date, c decimal(10,2), d numeric, e); create table narrow (amount decimal(30,2));
    insert into loose values (1, '2027-01-04', 1.5, 1, 'a' || char(0) || 'b'), ('x', 'soon', 2, 0.5, '007')`);
  await desk.book({
    Steps: goingOn([
      onDatabase('loose', 'select * from loose'),
      load('copy', 'loose', 'copied', 'mode: append'),
      sql('long', 'select 1909198862420847982.25 as amount'),
      load('rounded', 'long', 'narrow', 'mode: append'),
      onDatabase('missing', 'select 1', { 'details.connection': 'sqlite:data/onw.db' }),
      ...saved('loose'),
    ]),
  });
  expect(errorsOf(await desk.run())).toEqual({
    rounded: expect.stringContaining('row 1 holds "1909198862420847982.25"'),
    missing: 'there is no file data/onw.db. Did you mean own.db?',
  });
  expect(savedRows(desk, 'loose')).toEqual([
    { a: '1', b: '2027-01-04', c: 1.5, d: 1, e: 'a\0b' },
    { a: 'x', b: 'soon', c: 2, d: 0.5, e: '007' },
  ]);
  expect([await query('select hex(e) from copied'), existsSync(desk.path('data/onw.db'))]).toEqual([
    [['610062'], ['303037']],
    false,
  ]);
});

test('a key with a T matches, rows that a table passes over are told, and a pragma keeps the transaction', async () => {
  const { desk, query } = await sqlite();
  await query(`create table times (t datetime primary key, n integer); insert into times values ('2026-01-01T10:00:00', 1);
    create table once (id integer unique on conflict ignore)`);
  await desk.book({
    Steps: goingOn([
      sql('later', "select timestamp '2026-01-01 10:00' as t, 2 as n"),
      load('upsert', 'later', 'times', 'mode: upsert\nkey: t'),
      sql('twins', 'select 1 as id from range(2)'),
      load('append', 'twins', 'once', 'mode: append'),
      onDatabase('undone', 'pragma foreign_keys=on; insert into once values (5); select nope'),
      onDatabase('kept', 'pragma foreign_keys=off; insert into once values (6); select nope'),
    ]),
  });
  const ended = await desk.run();
  expect([errorsOf(ended), logsOf(ended).append]).toEqual([
    { undone: expect.not.stringContaining('no transaction'), kept: expect.stringContaining('no transaction') },
    ['the table once passed over 1 row, by a rule of its own.', 'added 1 row to the table once.'],
  ]);
  expect([await query('select * from times'), await query('select * from once')]).toEqual([
    [['2026-01-01T10:00:00', '2']],
    [['1'], ['6']],
  ]);
});
