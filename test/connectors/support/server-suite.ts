import { expect, test } from 'vitest';
import { sql, step, variable } from '../../support/desk';
import { errorsOf, goingOn } from '../../support/steps';
import { load, onDatabase, PASSWORD } from './databases';
import { cuttingProxy, freePort } from './servers';
import { people, peopleIn, saved, savedRows, WITH_PEOPLE } from './sql-suite';

/** What must hold alike for the databases that are reached over a network. */
export function serverSuite(dialect, database) {
  test('a connection that is cut in mid-load leaves the target as it was', async (context) => {
    const { desk, query, urlOf, port } = await database(context);
    await query(WITH_PEOPLE);
    const before = await query('select * from people order by id');
    desk.env.DB_URL = urlOf({ port: await cuttingProxy(port, (_, bytes) => bytes > 1_500_000) });
    await desk.book({
      Steps: goingOn([
        sql('many', "select range as id, 'Zed' as name, 1 as score, repeat('x', 100) as extra from range(4, 60000)"),
        sql('known', 'select id + 100000 * n as id, name, score from ${step_many}, range(3) r(n)'),
        load('replace', 'known', 'people', 'mode: replace'),
        load('upsert', 'many', 'people', 'mode: upsert\nkey: id'),
        load('make', 'many', 'made', 'mode: append'),
      ]),
    });
    const lost = expect.stringMatching(/^the connection to \S+ was lost: /);
    expect(errorsOf(await desk.run())).toEqual({ replace: lost, upsert: lost, make: lost });
    expect(await query('select * from people order by id')).toEqual(before);
    await expect(peopleIn(query, 'made')).rejects.toThrow(/made/);
  });

  test('an append whose commit got no answer is not repeated until the user says so', async (context) => {
    const { desk, query, urlOf, port } = await database(context);
    await query('create table people (id integer, name text, score integer)');
    desk.env.DB_URL = urlOf({ port: await cuttingProxy(port, (text) => /COMMIT/.test(text)) });
    await desk.book({
      Steps: [people('one', "1, 'Ana', 10"), load('load', 'one', 'people', 'mode: append', { retries: 3 })],
    });
    expect(errorsOf(await desk.run()).load).toMatch(/was lost: .* It may have happened all the same/);
    desk.env.DB_URL = urlOf();
    expect((await desk.run('--resume')).problems[0]).toMatch(
      /in the step "load", which may or may not .* --in-doubt skip/,
    );
    await desk.succeed('--resume', '--in-doubt', 'skip');
    expect(await peopleIn(query)).toEqual([['1', 'Ana', '10']]);
  });

  test('a column that would round or cut a value fails the load, and one that holds it does not', async (context) => {
    const { desk, query } = await database(context);
    const [datetime, float] = dialect === 'mysql' ? ['datetime(0)', 'float'] : ['timestamp(0)', 'real'];
    const cases = {
      cents: ['decimal(10,2)', '1.005', '1.500'],
      computed: ['decimal(10,2)', '0.1::double + 0.2', '1.25::double'],
      whole: ['integer', '1.5', '2.0'],
      short: ['varchar(3)', "'abc '", "'日本語'"],
      day: ['date', "timestamp '2027-01-04 09:30'", "timestamp '2027-01-04'"],
      guessed: ['date', "'01/02/2026'", "'2026-02-01'"],
      seconds: [datetime, "timestamp '2027-01-04 09:30:00.5'", "timestamp '2027-01-04 09:30:00'"],
      single: [float, '16777217', '1234567'],
      id: ['double precision', '1909198862420847982', '0.1'],
    };
    await query(`create table narrow (${Object.entries(cases).map(([name, [type]]) => `${name} ${type}`)})`);
    await desk.book({
      Steps: goingOn([
        ...Object.entries(cases).flatMap(([name, [, bad]]) => [
          sql(`bad_${name}`, `from (values (null), (${bad})) t("${name}")`),
          load(name, `bad_${name}`, 'narrow', 'mode: append'),
        ]),
        sql('good', `select ${Object.entries(cases).map(([name, [, , good]]) => `${good} as "${name}"`)}`),
        load('fits', 'good', 'narrow', 'mode: append'),
        onDatabase('back', 'select * from narrow'),
        ...saved('back'),
      ]),
    });
    expect(errorsOf(await desk.run())).toEqual(
      Object.fromEntries(
        Object.keys(cases).map((name) => [
          name,
          expect.stringMatching(`^row 2 holds ".+", which the column "${name}" \\(`),
        ]),
      ),
    );
    expect(savedRows(desk, 'back').map(Object.values)).toEqual([
      [1.5, 1.25, 2, '日本語', '2027-01-04', '2026-02-01', '2027-01-04T09:30:00', 1234567, 0.1],
    ]);
  });

  test('a server elsewhere is verified by default, and no error holds a secret', async (context) => {
    const { desk, urlOf, cert, port, database: name } = await database(context);
    const secret = `wrong${PASSWORD}@/#`;
    const urls = {
      unknown: urlOf({ host: '127.0.0.2' }),
      trusted: urlOf({ host: '127.0.0.2', ssl_ca: cert }),
      impostor: urlOf({ ssl_ca: cert }),
      unverified: urlOf({ host: '127.0.0.2', ssl: 'unverified' }),
      plain: urlOf({ host: '127.0.0.2', sslmode: 'disable' }),
      encoded: urlOf({ password: encodeURIComponent(PASSWORD) }),
      wrong: urlOf({ password: secret }),
      closed: urlOf({ port: await freePort() }),
    };
    const block = {
      type: dialect,
      host: '127.0.0.1',
      port,
      user: 'ana',
      password: '{!env.DB_PASSWORD}',
      notes: 'mine',
    };
    desk.env = { ...urls, DB_URL: urlOf(), DB_PASSWORD: PASSWORD, API_TOKEN: `${'t0ps3cret'.repeat(20)}'s` };
    await desk.book({
      Steps: goingOn([
        ...Object.keys(urls).map((key) => onDatabase(key, 'select 1', { 'details.connection': `{!env.${key}}` })),
        onDatabase('block', 'select 1', { 'details.connection': '{!global.db}' }),
        onDatabase('pieces', 'select 1', { 'details.connection': urlOf({ password: '{!env.DB_PASSWORD}' }) }),
        onDatabase('quoted', "select 1 from from '{!env.API_TOKEN}'"),
        onDatabase('cast', "create table n (n integer); insert into n values ('{!env.API_TOKEN}')"),
      ]),
      Variables: Object.entries({ ...block, database: dialect === 'mysql' ? name : 'postgres' }).map(([key, value]) =>
        variable('db', value, { var_key: key, variable_scope: 'global' }),
      ),
    });
    const ended = await desk.run();
    expect(errorsOf(ended)).toEqual({
      unknown: expect.stringMatching(
        /^cannot connect to .*: its certificate cannot be verified \(self.signed.* ssl_ca/,
      ),
      impostor: expect.stringContaining('its certificate cannot be verified (Hostname/IP does not match'),
      wrong: expect.stringMatching(/(authentication failed|Access denied).* \(code (28P01|1045)\)$/),
      closed: expect.stringContaining('nothing listens there'),
      quoted: expect.stringContaining('syntax error'),
      cast: expect.stringContaining('********'),
    });
    expect(ended.stdout + ended.stderr).not.toMatch(/word!|word%21|s3cret/);
  });

  test("a watermark to the microsecond loads nothing twice, and the session has the run's zone", async (context) => {
    const { desk, query } = await database(context);
    await query(`create table events (id integer, at ${dialect === 'mysql' ? 'timestamp(6)' : 'timestamptz'});
      insert into events values (1, '2024-05-09 13:28:27.031153')`);
    desk.env.TZ = 'Asia/Tokyo';
    await desk.book({
      Steps: [
        onDatabase('new', 'select id, at, extract(hour from at) as hour from events where at > ${mark}'),
        step('mark', 'set_variable', { code: 'select max("at") from ${step_new}' }),
        ...saved('new').map((each) => ({ ...each, details: 'if_empty: keep' })),
      ],
      Variables: [variable('mark', '2000-01-01', { type: 'date', keep: 'success' })],
    });
    await desk.succeed();
    expect(savedRows(desk, 'new')).toEqual([{ id: 1, at: '2024-05-09T22:28:27.031153+09:00', hour: 22 }]);
    expect((await desk.succeed()).steps.new.rows).toBe(0);
  });
}
