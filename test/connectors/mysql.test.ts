import { expect, test } from 'vitest';
import { sql, variable } from '../support/desk';
import { errorsOf, goingOn, logsOf } from '../support/steps';
import { load, onDatabase, sqlDatabases } from './support/databases';
import { serverSuite } from './support/server-suite';
import { people, saved, savedRows, sqlSuite, WITH_PEOPLE } from './support/sql-suite';

const { mysql } = sqlDatabases();

sqlSuite('mysql', mysql);
serverSuite('mysql', mysql);

test('its own types and syntax are read exactly, and 0000-00-00 is no date', async (context) => {
  const { desk, query } = await mysql(context);
  await query(`create table own (a bigint unsigned, b tinyint(1), c bit(1), d bit(8), e time, f year, g enum('x'), h decimal(65,30), i datetime(3));
    insert into own values (18446744073709551615, 5, 1, 49, '-100:00:00', 2027, 'x', 1.5, '2027-01-04');
    create table copied like own; create table dates (d date); insert into dates values ('0000-00-00'), ('2027-02-00'), ('2027-02-01');
    create procedure listing() begin select 1 as n; end`);
  await desk.book({
    Steps: [
      onDatabase('own', 'select * from own'),
      load('copy', 'own', 'copied', 'mode: append'),
      onDatabase('dates', 'select * from dates'),
      onDatabase(
        'syntax',
        "# it's ${gone}\nset @n = 1--1; select @n as n, \"<{!job.text}>\" as `a``b`, '50\\%\\'' as c",
      ),
      onDatabase('called', 'call listing()'),
      ...saved('own', 'dates', 'syntax', 'called'),
    ],
    Variables: [variable('text', '"\\')],
  });
  expect(logsOf(await desk.succeed()).dates).toEqual([
    'column "d" has 2 dates such as 0000-00-00, which are read as empty.',
  ]);
  expect(desk.text('own.json')).toContain(
    '{"a":18446744073709551615,"b":5,"c":true,"d":49,"e":"-100:00:00","f":2027,"g":"x","h":1.500000000000000000000000000000,"i":"2027-01-04T00:00:00"}',
  );
  expect(await query('select * from copied')).toEqual(await query('select * from own'));
  expect(['dates', 'syntax', 'called'].flatMap((name) => savedRows(desk, name))).toEqual([
    ...[{ d: null }, { d: null }, { d: '2027-02-01' }],
    ...[{ n: 2, 'a`b': '<"\\>', c: "50\\%'" }, { n: 1 }],
  ]);
});

test('a table that cannot keep a load whole or its keys apart is refused, and grants stay', async (context) => {
  const { desk, query, database } = await mysql(context);
  await query(`${WITH_PEOPLE}; create table old (id integer) engine = MyISAM; create table latin (name text character set latin1);
    create user reader_${database}; grant select on people to reader_${database}`);
  await desk.book({
    Steps: goingOn([
      people('alike', "7, 'ana', 1", "8, 'ANA', 2"),
      load('myisam', 'alike', 'old', 'mode: append'),
      load('keys', 'alike', 'people', 'mode: upsert\nkey: name'),
      sql('wide', "select if(range = 40000, '日本', repeat('a', 50)) as name from range(1, 40001)"),
      load('latin', 'wide', 'latin', 'mode: append'),
      load('replace', 'alike', 'people', 'mode: replace'),
    ]),
  });
  expect(errorsOf(await desk.run())).toEqual({
    myisam: expect.stringContaining('ENGINE = InnoDB'),
    keys: expect.stringContaining('several rows have a key that the table takes for name=ana'),
    latin: expect.stringContaining('at row 40000 of the result'),
  });
  expect((await query(`show grants for reader_${database}`)).join()).toMatch(/SELECT ON \S+people/);
});

test('a server that does not know the zone warns of a day with another offset', async (context) => {
  const { desk } = await mysql(context);
  desk.env = { ...desk.env, TZ: 'Europe/Lisbon' };
  await desk.book({
    Steps: [onDatabase('summer', "select '2026-07-01'"), onDatabase('winter', "select '2026-12-01'")],
  });
  expect(logsOf(await desk.run('--at', '2027-01-04'))).toEqual({
    summer: [expect.stringContaining('has no table of time zones, so it takes 2026-07-01 at +00:00')],
  });
});

test('on a server that knows the zone, both passes of a repeated hour keep their instants', async (context) => {
  const { desk, query } = await mysql(context);
  await query(`insert into mysql.time_zone values (1, 'N'); insert into mysql.time_zone_name values ('Europe/Paris', 1);
    insert into mysql.time_zone_transition_type values (1, 0, 3600, 0, 'CET'), (1, 1, 7200, 1, 'CEST');
    insert into mysql.time_zone_transition values (1, 1711846800, 1), (1, 1729990800, 0);
    create table events (at timestamp); insert into events values ('2024-07-01 22:30'), ('2024-10-27 00:30'), ('2024-10-27 01:30')`);
  desk.env.TZ = 'Europe/Paris';
  await desk.book({ Steps: [onDatabase('events', 'select at, day(at) as day from events order by at desc')] });
  await desk.succeed();
  expect(await desk.rows('events')).toEqual([
    { at: '2024-10-27T02:30:00+01:00', day: 27 },
    { at: '2024-10-27T02:30:00+02:00', day: 27 },
    { at: '2024-07-02T00:30:00+02:00', day: 2 },
  ]);
});
