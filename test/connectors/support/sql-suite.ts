import { expect, test } from 'vitest';
import { sql, statuses, step, variable } from '../../support/desk';
import { errorsOf, goingOn, logsOf, write } from '../../support/steps';
import { load, onDatabase } from './databases';

export const HOSTILE = [
  ...["O'Brien", "x' OR '1'='1", 'a\\', "\\'; drop table t; --", '"; select 1; /*', '`', '$$ $1 ? %s :a', '\\N', '\\.'],
  ...['tab\tline\nreturn\r\n', '', ' ', '\ufeffmark', '😀 日本語 é', '00123', '12345678901234567890', '{!env.DB_URL}'],
];

const quoted = (text) => `'${text.replaceAll("'", "''").replace(/\{!/g, '{{!').replaceAll('\r', "' || chr(13) || '")}'`;

/** Saves the results as JSON, so that one command shows many. */
export const saved = (...names) => names.map((name) => write(`save_${name}`, name, `${name}.json`));

export const savedRows = (desk, name) => JSON.parse(desk.text(`${name}.json`));

const EVERY_TYPE = `from (values
  (1, true, -9223372036854775807, 0.10::decimal(20,2), 1909198862420847982.123456789::decimal(30,9), 0.1::double + 0.2, 'é', date '1975-05-11',
    timestamp '2024-03-10 02:30:00.000001', timestamptz '2024-11-03 05:30:00.031153+00', time '23:59:59.000123', '{"a": [1, 2]}'::json, '\\x00\\xFF\\x5C'::blob),
  (2, false, 0, -12.5, -0.000000001, 1e-300, '', date '9999-12-31',
    timestamp '1000-01-01 00:00:00', timestamptz '2024-11-03 06:30:00+00', time '00:00:00', '[]', ''),
  (3, null, null, null, null, null, null, null, null, null, null, null, null)
) t(id, flag, whole, money, long, ratio, words, day, local, instant, clock, nested, bytes)`;

/** A column's type, a value that it would alter, and one that it keeps. */
const ALTERING = {
  postgres: [
    ['numeric(5,1)[]', '[1.25]', '[1.50, 2]'],
    ['date[]', "['01/02/2026']", "[date '2026-02-01', date '2026-12-11']"],
    ['date[]', "['2026-02-01 10:00']", "['2026-02-01']"],
    ['interval day', "'1 day 05:00:00'", "'1 day'"],
    ['timetz(0)', "'10:00:00.7'", "'10:00:00'"],
    ['name', "repeat('é', 32)", "repeat('e', 63)"],
    ['"char"', "'hello'", "'h'"],
  ],
  mysql: [
    ["enum('10','20')", '2', '20'],
    ['year', '26', '2026'],
    ['char(10)', "'a  '", "' a'"],
  ],
  sqlite: [
    ['numeric', "'12E3'", "'12.5'"],
    ['date', "'01/02/2026'", "'2026-02-01'"],
  ],
};

const PEOPLE = [
  ['1', 'Ana', '10'],
  ['2', 'Bo', '20'],
  ['3', 'Cy', null],
];

export const WITH_PEOPLE = `create table people (id integer primary key, name varchar(5) not null, score integer check (score < 100));
  insert into people values (1, 'Ana', 10), (2, 'Bo', 20), (3, 'Cy', null)`;

export const people = (name, ...rows) => sql(name, `from (values ${rows.map((row) => `(${row})`)}) t(id, name, score)`);

export const peopleIn = (query, table = 'people') => query(`select id, name, score from ${table} order by id`);

/** What must hold alike for each kind of SQL database. */
export function sqlSuite(dialect, database) {
  test('every common type comes back exactly, in two time zones', async (context) => {
    const { desk } = await database(context);
    await desk.book({
      Steps: [
        sql('rows', EVERY_TYPE),
        load('load', 'rows', 'typed', 'mode: replace'),
        onDatabase('back', 'select * from typed order by id'),
        onDatabase('joined', 'select * from ${step_rows} order by id'),
        sql(
          'types',
          `select column_name from (describe \${step_back}) back join (describe \${step_rows}) given using (column_name)
           where split_part(given.column_type, '(', 1) <> split_part(back.column_type, '(', 1)`,
        ),
        sql('first', 'from ${step_rows} where id = 1'),
        onDatabase(
          'found',
          `select id from typed where ${['flag', 'whole', 'money', 'ratio', 'words', 'day', 'local', 'clock']
            .map((name) => `${dialect === 'mysql' ? `\`${name}\`` : name} = \${step_first.${name}}`)
            .join(' and ')} and instant >= \${step_first.instant} and not instant > \${step_first.instant}`,
        ),
        ...saved('rows', 'back', 'joined', 'types', 'found'),
      ],
    });
    for (const zone of ['America/New_York', 'Asia/Kolkata']) {
      desk.env.TZ = zone;
      await desk.succeed();
      const exact = (name) => desk.text(`${name}.json`).replaceAll(', ', ',').replaceAll('": ', '":');
      expect([exact('back'), exact('joined')]).toEqual([exact('rows'), exact('rows')]);
      expect([savedRows(desk, 'types'), savedRows(desk, 'found')]).toEqual([[{ column_name: 'id' }], [{ id: 1 }]]);
    }
  });

  test('hostile text is data: as a value, in a token, and as the name of a column or a table', async (context) => {
    const { desk, query } = await database(context);
    const names = ['a"b', "it's", 'x`y', 'a); drop table t; --', 'select', '売上 €', 'a\\'];
    const table = 'odd "name"; `--';
    await query('create table t (n integer); insert into t values (1)');
    await desk.book({
      Steps: [
        sql('texts', `from (values ${HOSTILE.map((text, at) => `(${at}, ${quoted(text)})`)}) t(id, v)`),
        load('load', 'texts', 'texts', 'mode: replace'),
        onDatabase('back', 'select v from texts order by id'),
        step('each', 'for_each', { from: '${step_texts}' }),
        onDatabase('same', "select '{!row.v}' as v, concat('<', '{!row.v}', '>') as w -- {!job.gone}", {
          inside: 'each',
        }),
        step('all', 'set_variable', { code: 'select list(v) from ${step_texts}' }),
        step('none', 'set_variable', { code: '[]::text[]' }),
        onDatabase(
          'listed',
          `select (select count(*) from texts where v in (\${all})) as a, (select count(*) from texts where id in (\${none})) as b,
             (select count(*) from texts where id not in (\${none})) as c, 10-{!job.minus} as d`,
        ),
        sql('odd', `select ${names.map((name, at) => `${at} as "${name.replaceAll('"', '""')}"`)}`),
        load('make', 'odd', table, `mode: upsert\nkey: select`),
        load('again', 'odd', table, `mode: upsert\nkey: select`),
        onDatabase(
          'named',
          `select * from ${dialect === 'mysql' ? '`{!job.table}`' : '"{!job.table}"'} join t on 1 = 1`,
        ),
        ...saved('back', 'same', 'listed', 'named'),
      ],
      Variables: [variable('table', table), variable('minus', -5)],
    });
    await desk.succeed();
    expect(savedRows(desk, 'back')).toEqual(HOSTILE.map((v) => ({ v })));
    expect(savedRows(desk, 'same')).toEqual(HOSTILE.map((v) => ({ v, w: `<${v}>` })));
    expect(savedRows(desk, 'listed')).toEqual([{ a: HOSTILE.length, b: 0, c: HOSTILE.length, d: 15 }]);
    expect(savedRows(desk, 'named')).toEqual([{ ...Object.fromEntries(names.map((name, at) => [name, at])), n: 1 }]);
  });

  test('replace, append and upsert do what a dry run said, and that changes nothing', async (context) => {
    const { desk, query } = await database(context);
    const modes = ['replace', 'append', 'upsert'];
    for (const mode of modes) await query(WITH_PEOPLE.replaceAll('people', `${mode}ed`));
    await query('create index by_name on replaceed (name)');
    await desk.book({
      Steps: [
        people('fresh', "2, 'Bo', 20", "3, 'CY', null", "4, 'Di', 40"),
        people('later', "4, 'Di', 40"),
        ...modes.map((mode) =>
          load(mode, mode === 'append' ? 'later' : 'fresh', `${mode}ed`, `mode: ${mode}\nkey: id`),
        ),
        load('make', 'fresh', 'made', 'mode: append'),
        onDatabase('change', 'update made set score = 1 where id = 2; delete from made where id > 2'),
        onDatabase('count', 'select count(*) as n from made'),
        onDatabase('join', 'select name from upserted where id in (select id from ${step_fresh}) order by id'),
      ],
    });
    const dry = await desk.succeed('--dry-run');
    expect([...modes, 'make'].map((name) => dry.steps[name].changes)).toEqual([
      { add: 2, change: 0, remove: 2 },
      { add: 1, change: 0, remove: 0 },
      { add: 1, change: 1, remove: 0 },
      { add: 3, change: 0, remove: 0 },
    ]);
    expect([dry.steps.change.status, dry.steps.count.status, dry.steps.join.rows]).toEqual(['skipped', 'skipped', 2]);
    for (const mode of modes) expect(await peopleIn(query, `${mode}ed`)).toEqual(PEOPLE);
    await expect(peopleIn(query, 'made')).rejects.toThrow(/made/);

    const real = await desk.succeed();
    const [cy, di] = [
      ['3', 'CY', null],
      ['4', 'Di', '40'],
    ];
    expect(
      await Promise.all([...modes.map((mode) => `${mode}ed`), 'made'].map((name) => peopleIn(query, name))),
    ).toEqual([[PEOPLE[1], cy, di], [...PEOPLE, di], [PEOPLE[0], PEOPLE[1], cy, di], [['2', 'Bo', '1']]]);
    expect([logsOf(real).upsert, real.steps.join.rows]).toEqual([
      ['added 1 row to the table upserted, and changed 1.'],
      3,
    ]);
    expect(await desk.rows('change')).toEqual([{ rows_affected: 3 }]);
    await expect(query('create index by_name on replaceed (name)')).rejects.toThrow(/by_name/);
  });

  test('no value is altered by a rarer type, no key is doubled by its spelling, and no view is replaced', async (context) => {
    const { desk, query } = await database(context);
    const cases = ALTERING[dialect];
    await query(`${cases.map(([type], at) => `create table t${at} (v ${type});`).join('')}
      create table plain (v decimal(5,1)); create view shown as select * from plain`);
    await desk.book({
      Steps: goingOn([
        ...cases.flatMap(([, altered, kept], at) => [
          sql(`altered${at}`, `select ${altered} as v`),
          load(`refused${at}`, `altered${at}`, `t${at}`, 'mode: append'),
          sql(`kept${at}`, `select ${kept} as v`),
          load(`taken${at}`, `kept${at}`, `t${at}`, 'mode: append'),
        ]),
        sql('spellings', "from (values ('1.0'), ('1')) t(v)"),
        load('doubled', 'spellings', 'plain', 'mode: upsert\nkey: v'),
        load('view', 'spellings', 'shown', 'mode: replace'),
      ]),
    });
    expect(errorsOf(await desk.run())).toEqual({
      ...Object.fromEntries(cases.map((_, at) => [`refused${at}`, expect.stringContaining('would not keep as it is')])),
      doubled: expect.stringContaining('several rows have a key that the table takes for v=1'),
      view: expect.stringContaining('the table shown is a view'),
    });
  });

  test('a write that fails, for any reason, leaves its table as it was and says why', async (context) => {
    const { desk, query } = await database(context);
    await query(`${WITH_PEOPLE}; create table parents (id integer primary key); insert into parents values (1);
      create table children (id integer, foreign key (id) references parents (id) on delete cascade); insert into children values (1)`);
    const many =
      "select range as id, 'Zed' as name, if(range = 4999, 100, 1) as score, 'x' as extra from range(4, 5000)";
    const cases = {
      replace: ['many', 'mode: replace', /constraint/i],
      append: ['many', 'mode: append\nnew_columns: ignore', /row 4996 of the result|constraint.*4025/is],
      upsert: ['many', 'mode: upsert\nkey: id', /constraint/i],
      strict: ['many', 'mode: append\nnew_columns: fail', /^the table people has no column "extra"\. /],
      twice: ['twins', 'mode: upsert\nkey: id', /^rows 1 and 3 of the result both have the key id=7\. /],
      keyless: ['twins', 'mode: upsert\nkey: score', /^row 2 of the result has no value in the key "score"\. /],
      misspelt: ['twins', 'mode: upsert\nkey: nmae', /^unknown column "nmae"\. Did you mean "name"\?/],
      empty: ['none', 'mode: replace', /^the result is empty, so the table people was left as it is\. /],
      zeros: [
        'coded',
        'mode: append',
        /^row 1 holds "007", which the column "score" \(int.*\) would not keep as it is\. /i,
      ],
    };
    await desk.book({
      Steps: goingOn([
        sql('many', many),
        people('twins', "7, 'a', 1", "8, 'b', null", "7, 'c', 2"),
        people('coded', "7, 'a', '007'"),
        sql('none', 'from ${step_twins} limit 0'),
        ...Object.entries(cases).map(([name, [from, details]]) => load(name, from, 'people', details)),
        load('cascade', 'coded', 'parents', 'mode: replace'),
        load('keep', 'none', 'people', 'mode: replace\nif_empty: keep'),
        load('nothing', 'none', 'people', 'mode: upsert\nkey: id'),
        onDatabase(
          'script',
          "delete from people;\ninsert into people values (1, 'a', 1);\ninsert into people values (1, 'b', 2)",
        ),
        onDatabase('typo', 'select 1;\nselect id\nfrm people x'),
      ]),
    });
    const ended = await desk.run();
    expect(errorsOf(ended)).toEqual({
      ...Object.fromEntries(Object.entries(cases).map(([name, [, , error]]) => [name, expect.stringMatching(error)])),
      cascade: expect.stringContaining('would delete or change those of children too. Use mode: upsert.'),
      script: expect.stringMatching(/^(PostgreSQL|MariaDB|SQLite).*(duplicate|unique).* \(code \w+\)/i),
      typo: expect.stringMatching(dialect === 'sqlite' ? /syntax error/ : /syntax error.*\(line 3: frm people x\)$/),
    });
    expect([ended.steps.typo.error, statuses(ended.run).keep]).toEqual([
      expect.stringMatching(/^Steps!C19: /),
      'success',
    ]);
    expect([await query('select * from people order by id'), await query('select * from children')]).toEqual([
      PEOPLE,
      [['1']],
    ]);
  });

  test('a new column is added, columns match in any case and order, and if_empty can clear', async (context) => {
    const { desk, query } = await database(context);
    await query(`${WITH_PEOPLE}; ${WITH_PEOPLE.replaceAll('people', 'others')}`);
    await desk.book({
      Steps: [
        sql('wider', `select 'Bob' as "NAME", 1.25 as bonus, 2 as "Id"`),
        load('load', 'wider', 'people', 'mode: upsert\nkey: id'),
        step('none', 'javascript', { code: 'return []' }),
        load('clear', 'none', 'others', 'mode: replace\nif_empty: clear'),
      ],
    });
    expect(logsOf(await desk.succeed()).load[0]).toBe('the table people got the column "bonus".');
    expect([await query('select * from people order by id'), await query('select count(*) from others')]).toEqual([
      [
        [...PEOPLE[0], null],
        ['2', 'Bob', '20', '1.25'],
        [...PEOPLE[2], null],
      ],
      [['0']],
    ]);
  });

  test('a timeout leaves no query running, and undoes what its script had done', async (context) => {
    const { desk, query } = await database(context);
    const [endless, running] = {
      postgres: [
        'select pg_sleep(60)',
        "select query from pg_stat_activity where query like '%pg_sleep(6_)%' and pid <> pg_backend_pid()",
      ],
      mysql: [
        'select benchmark(1e12, md5(rand()))',
        "select info from information_schema.processlist where info like '%benchmar_(1e12%' and id <> connection_id()",
      ],
      sqlite: [
        'with recursive r(n) as (select 1 union all select n from r) select count(*) from r',
        'select 1 where 0',
      ],
    }[dialect];
    await query(WITH_PEOPLE);
    await desk.book({
      Steps: [
        onDatabase('slow', `delete from people; ${endless}`, { timeout: '1s', on_error: 'continue' }),
        onDatabase('running', running),
        onDatabase('next', 'update people set score = score', { timeout: '20s' }),
      ],
    });
    const ended = await desk.run();
    expect([errorsOf(ended), ended.steps.running.rows, await peopleIn(query)]).toEqual([
      { slow: 'it took longer than its timeout of 1 s, and was stopped.' },
      0,
      PEOPLE,
    ]);
  });
}
