import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { deskWith, sql, step, variable } from '../support/desk';
import { say } from '../support/steps';

const set = (name, more) => step(name, 'set_variable', more);

/** What each text comes to as a log message. */
async function rendered(texts, { variables = [], args = [], env = {}, files = {} } = {}) {
  const desk = await deskWith(
    { Steps: texts.map((text, index) => say(`s${index}`, text)), Variables: variables },
    files,
  );
  desk.env = env;
  const { run } = await desk.succeed(...args);
  return Object.fromEntries(
    texts.map((text, index) => [text, run.log.find((entry) => entry.step === `s${index}`).message]),
  );
}

const expectRendered = async (expected, options) =>
  expect(await rendered(Object.keys(expected), options)).toEqual(expected);

describe('system variables', () => {
  test('all read one clock, in its zone', () =>
    expectRendered(
      {
        '{!system.TODAY} {!system.YESTERDAY} {!system.TOMORROW}': '2027-03-31 2027-03-30 2027-04-01',
        '{!system.NOW}|{!system.START_OF_DAY}': '2027-03-31 07:30:00|2027-03-31 00:00:00',
        '{!system.END_OF_DAY}': '2027-03-31 23:59:59.999999',
        '{!system.YESTERDAY.start} {!system.YESTERDAY.end}': '2027-03-30 2027-03-30 23:59:59.999999',
        '{!system.THIS_WEEK.start} {!system.LAST_WEEK.end}': '2027-03-29 2027-03-28 23:59:59.999999',
        '{!system.LAST_MONTH.start} {!system.LAST_MONTH.end:date}': '2027-02-01 2027-02-28',
        '{!system.NEXT_QUARTER.start} {!system.NEXT_MONTH.end:date}': '2027-04-01 2027-04-30',
        '{!system.LAST_YEAR.start} {!system.this_year.END:iso}': '2026-01-01 2027-12-31T23:59:59.999999+09:00',
        '{!system.NOW:iso} {!system.NOW:epoch}': '2027-03-31T07:30:00+09:00 1806445800',
        '{!system.TODAY:yyyyMMdd} {!system.TODAY:datetime}': '20270331 2027-03-31 00:00:00',
        "{!system.NOW:HH:mm} {!system.NOW:d MMMM yyyy 'Q'q} {!system.TODAY:json}":
          '07:30 31 March 2027 Q1 "2027-03-31"',
        '{!system.END_OF_DAY:h:mm a}': '11:59 PM',
        '{!system.JOB_NAME} {!system.JOB_STATUS} {!system.JOB_LAST_SUCCESS_AT}': 'main none 1970-01-01 00:00:00',
      },
      {
        args: ['--at', '2027-03-30T22:30:00Z'],
        env: { ETL_TZ: 'Asia/Tokyo', TIMEZONE: 'Europe/Paris', LANG: 'de_DE.UTF-8' },
      },
    ));

  test('the zone comes from ETL_TZ, TIMEZONE or TZ, and SQL uses it too', async () => {
    const desk = await deskWith([sql('q', "select timestamptz '2027-01-04 00:00:00+00'::timestamp as local")]);
    desk.env = { TZ: 'America/New_York' };
    expect((await desk.succeed('--at', '2027-01-04T09:30')).run.clock).toBe('2027-01-04T09:30:00-05:00');
    desk.write('.env', 'TIMEZONE=Asia/Kolkata');
    expect((await desk.succeed('--at', '2027-01-04')).run.clock).toBe('2027-01-04T00:00:00+05:30');
    expect(await desk.rows('q')).toEqual([{ local: '2027-01-04T05:30:00' }]);
    desk.env.ETL_TZ = 'Mars/Olympus';
    expect(await desk.run()).toMatchObject({
      code: 2,
      problems: [expect.stringContaining('ETL_TZ is "Mars/Olympus"')],
    });
  });

  test("a job knows its earlier runs' clocks and how the last one ended", async () => {
    const facts =
      '{!system.JOB_CREATED_AT:date} {!system.JOB_LAST_SUCCESS_AT:date} {!system.JOB_LAST_RUN_AT:date} {!system.JOB_STATUS} {!system.RUN_ID}';
    const desk = await deskWith({
      Steps: [say('say', facts), sql('q', 'select 1 / ${n}')],
      Variables: [variable('n', 1)],
    });
    await desk.succeed('--at', '2027-01-01');
    await desk.succeed('--at', '2027-01-02');
    await desk.run('--at', '2027-01-03', '--var', 'n=0');
    const { log: lines, run } = await desk.succeed('--at', '2027-01-04');
    expect(lines).toContain(`2027-01-01 2027-01-02 2027-01-03 failed ${run.id}`);
  });
});

describe('values', () => {
  test('each type, with blank taking the type of the cell', async () => {
    const desk = await deskWith({
      Steps: [sql('q', 'select typeof(${code}) a, typeof(${day}) b, ${flag} c, ${money} * 3 d, ${empty} e')],
      Variables: [
        variable('code', 7, { type: 'string' }),
        variable('day', new Date('2026-02-13')),
        variable('flag', 'x', { type: 'Boolean' }),
        variable('money', '0.1', { type: 'number' }),
        variable('empty', null),
        variable('ids', '1, 2\n3', { type: 'list' }),
        variable('names', '007, "Smith, John", O\'Brien', { type: 'list' }),
        ...['-7d', '+2w', '-1mo', '-3h', '7 days ago', 'now', 'Today'].map((text, index) =>
          variable(`d${index}`, text, { type: 'date' }),
        ),
      ],
    });
    const { run, log: lines } = await desk.succeed('--at', '2027-03-31T01:00');
    expect(run.variables).toEqual({
      code: '7',
      day: '2026-02-13',
      flag: true,
      money: 0.1,
      empty: null,
      ids: [1, 2, 3],
      names: ['007', 'Smith, John', "O'Brien"],
      d0: '2027-03-24',
      d1: '2027-04-14',
      d2: '2027-02-28',
      d3: '2027-03-30 22:00:00',
      d4: '2027-03-24',
      d5: '2027-03-31 01:00:00',
      d6: '2027-03-31',
    });
    expect(lines[0]).toMatch(/^variables set: code=7, day=2026-02-13, flag=true, money=0.1, /);
    expect(await desk.rows('q')).toEqual([{ a: 'VARCHAR', b: 'DATE', c: true, d: 0.3, e: null }]);
  });

  test("blocks, globals, tokens in values, a job's own value and the literal openers", () =>
    expectRendered(
      {
        '{!global.db.host}:{!global.db.port}': 'db.example:5432',
        '{!global.db}': '{"host":"db.example","port":5432}',
        "${path} {!job.who} ${etl.globals['who']}": 'out/mine.csv mine mine',
        '{{!job.who} $${who}': '{!job.who} ${who}',
      },
      {
        variables: [
          variable('db', '{!env.HOST}', { variable_scope: 'global', var_key: 'host' }),
          variable('db', 5432, { variable_scope: 'GLOBAL', var_key: 'port' }),
          variable('path', 'out/${who}.csv'),
          variable('who', 'everyone'),
          variable('who', 'mine', { job: 'main' }),
          variable('unused', '{!env.ONLY_OTHER_JOBS_NEED_THIS}'),
        ],
        env: { HOST: 'db.example' },
      },
    ));

  test('the process wins over .env.NAME, and that over .env', () =>
    expectRendered(
      { '{!env.A} {!env.B} {!env.C}': 'process staging base' },
      {
        args: ['--env', 'staging'],
        env: { A: 'process' },
        files: { '.env': '\ufeffC=base\r\nA=base\r\nB=base', '.env.staging': 'A=staging\nB=staging' },
      },
    ));

  test('in .env, a # starts a comment only after a space or a quoted value', () => {
    const lines = {
      'ab#cd': 'ab#cd',
      '#ab': '#ab',
      'ab"#cd': 'ab"#cd',
      "it's'#1 # note": "it's'#1",
      '"a"b"#c': '"a"b"#c',
      '"a #b"#note': 'a #b',
      "'#a\nB=#b' # it's a note": '#a\nB=#b',
      '"a\\"#b"': 'a\\"#b',
      ' # note': '',
    };
    return expectRendered(
      Object.fromEntries(Object.values(lines).map((value, at) => [`<{!env.V${at}}>`, `<${value}>`])),
      {
        files: {
          '.env': Object.keys(lines)
            .map((line, at) => `V${at}=${line}\r\n`)
            .join(''),
        },
      },
    );
  });

  test('overrides arrive intact, and they, data and the environment are never expanded again', async () => {
    const desk = await deskWith({
      Steps: [
        sql('data', "select '$' || '{a}' as t"),
        sql('q', "select ${a} a, ${b} b, ${c} c, ${d} d, '{!env.E}' e, ${step_data.t} f"),
      ],
      Variables: ['a', 'b', 'c', 'd'].map((name) => variable(name, 'cell')),
    });
    desk.env = { E: '${a}' };
    await desk.succeed('--var', 'a=Smith, John', '--var', 'b=a=b', '--var', 'c=', '--var', 'd={!system.NOW}');
    expect(await desk.rows('q')).toEqual([
      { a: 'Smith, John', b: 'a=b', c: '', d: '{!system.NOW}', e: '${a}', f: '${a}' },
    ]);
  });

  test('an override takes the type of its variable, and one that does not fit is refused', async () => {
    const desk = await deskWith({
      Steps: [sql('q', 'select ${minimum} + 1 as n')],
      Variables: [variable('minimum', 5)],
    });
    expect((await desk.succeed('--var', 'minimum=7')).run.variables).toEqual({ minimum: 7 });
    expect(await desk.run('--var', 'minimum=lots')).toMatchObject({
      code: 2,
      problems: [expect.stringContaining('"lots" is not a number')],
    });
    expect(await desk.run('--var', 'minimun=7')).toMatchObject({
      code: 2,
      problems: ['--var: unknown variable "minimun". Did you mean "minimum"?'],
    });
  });

  test.each([
    ['{!system.TODAY:yyyy-mm-dd}', 'write yyyy-MM-dd'],
    ['{!system.NOW:DD/MM/YYYY hh:mm}', 'write dd/MM/yyyy HH:mm'],
    ['{!system.NOW:yyyyMMdd_hhmm}', 'write yyyyMMdd_HHmm'],
    ['{!system.NOW:h:mm AM/PM}', 'write h:mm a'],
    ['{!system.TODAY:isso}', 'Did you mean "iso"?'],
    ['{!system.LAST_MONTH}', '{!system.LAST_MONTH.start}'],
    ['{!system.TODYA}', 'Did you mean "TODAY"?'],
    ['${TODAY}', 'Did you mean {!system.TODAY}?'],
    ['${shared}', 'Did you mean {!global.shared}?'],
    ['{!env.NOT_SET_ANYWHERE}', 'Add NOT_SET_ANYWHERE=… to the .env file'],
    ['${oops', 'has no closing }'],
    ['{!global.shared:date}', 'formats a date, but the value is not one'],
  ])('%s is an error with a hint', async (text, hint) => {
    const desk = await deskWith({
      Steps: [say('say', text)],
      Variables: [variable('shared', 'x', { variable_scope: 'global' })],
    });
    expect((await desk.run()).problems).toEqual([expect.stringContaining(hint)]);
  });

  test('a cycle, a name that starts with step_ and a result in the Variables sheet are errors', async () => {
    const desk = await deskWith({
      Steps: [sql('q', 'select 1 as n'), step('s', 'javascript', { code: 'etl.globals.step_y = 1' })],
      Variables: [variable('a', '${b}'), variable('b', '${a}'), variable('step_x', 1), variable('c', '${step_q.n}')],
    });
    const problems = (await desk.run()).problems.join('\n');
    expect(problems).toContain('in a circle: a → b → a');
    expect(problems).toContain("Variables!A4: a variable's name cannot start with step_");
    expect(problems).toContain("Steps!C3: a variable's name cannot start with step_");
    expect(problems).toContain('Variables!C5: ${step_q.n} is not known before the run');
  });
});

describe('set_variable in Steps', () => {
  test('a reader waits for the setter wherever it stands, unless the setter depends on it', async () => {
    const desk = await deskWith({
      Steps: [
        say('after', 'after ${mark}'),
        sql('fresh', 'select ${mark} + 10 as n'),
        set('mark', { code: 'select max(n) from ${step_fresh}' }),
        set('mark', { code: "etl.globals['mark'] * 2" }),
        set('copy', { var_value: '${step_fresh.n}' }),
        set('ids', { code: 'from range(3)' }),
        say('both', '${copy} of ${ids}'),
      ],
      Variables: [variable('mark', 1)],
    });
    const { log: lines, run } = await desk.succeed();
    expect(lines).toEqual(expect.arrayContaining(['after 22', '11 of 0, 1, 2']));
    expect(run.variables).toEqual({ mark: 1, copy: 11, ids: [0, 1, 2] });
  });

  test('a step that a typed setter waits for sees the value that all jobs share', async () => {
    const desk = await deskWith({
      Steps: [say('early', 'early ${n}'), set('n', { var_value: 2, depends_on: 'early' }), say('late', 'late ${n}')],
      Variables: [variable('n', 1)],
    });
    expect((await desk.succeed()).log).toEqual(['variables set: n=1', 'early 1', 'late 2']);
  });

  test('it means the same as in Variables: it can be overridden, form a block and serve other jobs', async () => {
    const desk = await deskWith([
      set('db', { job: 'setup', variable_scope: 'global', var_key: 'host', var_value: 'here' }),
      set('db', { variable_scope: 'global', var_key: 'port', var_value: 1 }),
      set('size', { job: 'use', var_value: 5 }),
      set('twice', { code: '${size} * 2' }),
      say('say', '{!global.db.host} ${size} ${twice}'),
    ]);
    expect((await desk.succeed('--job', 'use')).log).toContain('here 5 10');
    expect((await desk.succeed('--job', 'use', '--var', 'size=6', '--var', 'db.host=there')).log).toContain(
      'there 6 12',
    );
    expect((await desk.succeed('--job', 'use', '--var', 'twice=1')).log).toContain('here 5 1');
  });

  test("a column of a result is its only row's value, null if there is none and an error if there are several", async () => {
    const desk = await deskWith([
      sql('none', 'select 1 as n where false'),
      sql('many', 'from range(2) t(n)'),
      sql(
        'one',
        'select 12345678901234567890.12 as "Net total", timestamptz \'2024-05-09 13:28:27.031153+00\' as mark',
      ),
      sql(
        'used',
        'select ${step_none.n} a, ${step_one.net total}::varchar b, ${step_one.mark} c, 1 in (${step_many}) d',
      ),
      sql('wrong', 'select ${step_many.n}', { depends_on: 'used' }),
    ]);
    const { steps } = await desk.run();
    expect(steps.wrong.error).toContain(
      'Steps!C6: step "wrong": ${step_many.n} needs a result of one row, but there are 2 rows',
    );
    expect(await desk.rows('used')).toEqual([
      { a: null, b: '12345678901234567890.12', c: '2024-05-09T13:28:27.031153+00:00', d: true },
    ]);
  });
});

describe('paths', () => {
  test('a value from data cannot climb out of its folder, and a variable may name any folder', async () => {
    const desk = await deskWith({
      Steps: [
        sql('data', "select '../up' as climbing, '..' as dots, 'A/B: C' as odd"),
        set('held', { var_value: '${step_data.climbing}.csv' }),
        ...Object.entries({
          inside: 'out/${step_data.climbing}.csv',
          odd: '${folder}/${step_data.odd} {!system.NOW}.csv',
          dots: 'out/${step_data.dots}/x.csv',
          whole: '${held}',
        }).map(([name, to]) => step(name, 'write_file', { from: '${step_data}', to, on_error: 'continue' })),
      ],
      Variables: [variable('folder', '../work/out')],
    });
    const { steps } = await desk.run('--at', '2027-01-04T09:30');
    expect(readdirSync(desk.path('out')).sort()).toEqual(['..%2Fup.csv', 'A%2FB%3A C 2027-01-04 09-30-00.csv']);
    expect([steps.dots.error, steps.whole.error]).toEqual(
      Array(2).fill(expect.stringContaining('would leave its folder')),
    );
  });
});
