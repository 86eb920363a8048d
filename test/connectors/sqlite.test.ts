import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sql } from '../support/desk';
import { errorsOf, goingOn } from '../support/steps';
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
