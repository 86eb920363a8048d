import { describe, expect, test, vi } from 'vitest';
import { deskWith, sql, statuses, step, variable } from '../support/desk';
import { needsPosix } from '../support/posix';
import { errorsOf, goingOn, logsOf, say, script, write } from '../support/steps';

const containing = (text) => expect.stringContaining(text);

describe('results', () => {
  test('rows, an object, a value and nothing go into SQL, conditions, scripts, files and show', async () => {
    const desk = await deskWith([
      script('rows', 'return [{ a: 1, b: { c: [2] } }, { a: 2.5, d: true }]'),
      script('object', "return { n: 2, day: new Date('2027-01-04'), ids: [1, 3] }"),
      script('value', 'return 7'),
      script('nothing', 'const unused = 1'),
      sql(
        'query',
        `select sum(a) * \${step_value} + (select n from \${step_object}) as n, \${step_object.day} + 1 as day,
        \${step_nothing} is null as none from \${step_rows} where a in (\${step_object.ids})`,
      ),
      script(
        'again',
        'console.log(${step_rows}[0].b.c, ${step_object}.n, ${step_value}, ${step_nothing}, ${step_query})',
      ),
      say('yes', 'yes', { if: '${step_value} > ${step_object.n}' }),
      say('no', 'no', { if: '${step_nothing}' }),
      write('file', 'rows', 'rows.csv'),
    ]);
    const ended = await desk.succeed();
    expect(logsOf(ended).again).toEqual(['[2] 2 7 null [{"n":9,"day":"2027-01-05","none":true}]']);
    expect(statuses(ended.run)).toMatchObject({ yes: 'success', no: 'skipped' });
    expect(desk.text('rows.csv')).toBe('a,b,d\n1.0,"{""c"":[2]}",\n2.5,,true\n');
    expect(await Promise.all(['object', 'value', 'nothing'].map((name) => desk.rows(name)))).toEqual([
      [{ n: 2, day: '2027-01-04', ids: [1, 3] }],
      [{ value: 7 }],
      [],
    ]);
  });

  test('rows that are all filtered out keep their columns; any other empty array says what to do', async () => {
    const guard = '(select count(*) from ${step_made}) > 0';
    const desk = await deskWith(
      goingOn([
        sql('orders', "select 'a' as id, 1.5 as amount"),
        script('large', 'return ${step_orders}.filter(({ amount }) => amount > 9).slice(0, 5)'),
        script('made', 'return []'),
        sql('total', 'select count(*) as n, sum(amount) as total from ${step_large}'),
        write('file', 'large', 'large.csv'),
        sql('unguarded', 'select sum(amount) from ${step_made}'),
        sql('guarded', 'select sum(amount) from ${step_made}', { if: guard }),
      ]),
    );
    const ended = await desk.run();
    expect(errorsOf(ended)).toEqual({ unguarded: containing(guard.replace('made', 'NAME')) });
    expect(ended.steps.guarded.status).toBe('skipped');
    expect(await desk.rows('total')).toEqual([{ n: 0, total: null }]);
    expect(desk.text('large.csv')).toBe('id,amount\n');
  });
});

describe.each([
  ['UTC', '2027-01-04 00:00:00+00'],
  ['America/New_York', '2027-01-03 19:00:00-05'],
  ['Asia/Tokyo', '2027-01-04 09:00:00+09'],
])('in %s', (zone, midnightInUtc) => {
  test('values pass through a script unchanged, in their types', async () => {
    const desk = await deskWith([
      sql(
        'given',
        `select 9007199254740993 id, 0.1234567890123456789 fine, 12345678901234567.25 wide, 1.2345678901234567e20 huge,
        0.1::double + 0.2 inexact, '12345678901234567890' long_id, date '1975-05-11' on_day, time '01:02:03.000004' at_time,
        timestamp '2027-03-14 02:30:00.123456' local_time, timestamptz '2027-01-04 01:02:03.123456+00' instant,
        timestamptz '1800-01-01 00:00:00+00' long_ago, '00123' zip, '01/02/2026' slashed, 'true' word, '' blank, '12' digits,
        '{"a":0.1234567890123456789}'::json nested`,
      ),
      script('passed', 'return ${step_given}.map((row) => ({ ...row }))'),
      script(
        'dated',
        `const [row] = \${step_given};
        console.log(typeof row.id, typeof row.fine, row.local_time === \${step_given.local_time}, row.instant === \${step_given.instant});
        console.log(new Date(row.on_day).getDate(), new Date(row.local_time).getHours());
        for (const key of ['on_day', 'local_time', 'instant']) row[key] = new Date(row[key]);
        return row`,
      ),
      script(
        'made',
        `const later = new Date('2027-01-04 09:30:00.123456');
        later.setDate(5);
        const cleared = new Date('2027-01-04 09:30:07.000456');
        cleared.setHours(0, 0, 0, 0);
        return { parts: new Date(2027, 0, 4, 9, 30), number: new Date(Date.UTC(2027, 0, 4)), zoned: new Date('2027-01-04T00:00:00Z'), later, cleared }`,
      ),
      ...['given', 'passed', 'dated', 'made'].map((name) => write(`write_${name}`, name, `${name}.csv`)),
      sql('types', "select string_agg(split_part(column_type, '(', 1), ' ') from (describe from ${step_passed})"),
      say('said', '${step_types}'),
    ]);
    desk.env = { TZ: zone };
    const logs = logsOf(await desk.succeed());
    expect(desk.text('given.csv')).toContain('9007199254740993,0.1234567890123456789,12345678901234567.25,');
    expect([desk.text('passed.csv'), desk.text('dated.csv')]).toEqual(Array(2).fill(desk.text('given.csv')));
    expect(logs.dated).toEqual(['bigint string true true', '11 2']);
    expect(logs.said).toEqual([
      `BIGINT DECIMAL DECIMAL DOUBLE DOUBLE VARCHAR DATE TIME TIMESTAMP ${'TIMESTAMP WITH TIME ZONE '.repeat(2)}${'VARCHAR '.repeat(5)}JSON`,
    ]);
    expect(desk.text('made.csv').split('\n')[1]).toBe(
      `2027-01-04 09:30:00,2027-01-04,${midnightInUtc},2027-01-05 09:30:00.123456,2027-01-04`,
    );
  });
});

describe('etl.globals', () => {
  test('a script declares, changes and types variables, and the steps that read them wait for it', async () => {
    const desk = await deskWith({
      Variables: [
        variable('seen', 1),
        variable('ids', '1, 2', { type: 'list' }),
        variable('since', '2027-01-04', { type: 'date' }),
        variable('limit', 5, { type: 'number' }),
        variable('untouched', 'before'),
      ],
      Steps: [
        sql(
          'read',
          "select ${seen} seen, ${ids} ids, ${since} + 1 since, ${limit} + 1 n, ${day} + 1 as day, ${a} || etl.globals['b'] ab, ${tree}.inner.n deep",
        ),
        script(
          'set',
          `console.log(etl.globals.day);
          etl.globals['seen'] += 2;
          etl.globals.ids.push(9007199254740993n);
          etl.globals.since = '2027-02-01';
          etl.globals.limit = '10';
          etl.globals.day = new Date('2027-03-01');
          [etl.globals.a, etl.globals.b] = ['x', 'y'];
          etl.globals.tree = { inner: { n: 1 } };`,
        ),
        script('deeper', 'etl.globals.tree.inner.n++'),
        script('all', 'console.log(Object.keys(etl.globals).sort().join())', { depends_on: 'read' }),
      ],
    });
    const logs = logsOf(await desk.succeed());
    expect(logs).toEqual({ set: ['undefined'], all: ['a,b,day,ids,limit,seen,since,tree,untouched'] });
    expect(await desk.show('read', 'csv')).toBe(
      'seen,ids,since,n,day,ab,deep\n3,"[1,2,9007199254740993]",2027-02-02,11,2027-03-02,xy,2\n',
    );
  });

  test('an attempt that fails sets none', async () => {
    const desk = await deskWith({
      Variables: [variable('n', 1), variable('limit', 5, { type: 'number' })],
      Steps: [
        script('set', "console.log(++etl.globals.n); etl.globals.limit = 'many'", { retries: 1, retry_delay: '0s' }),
      ],
    });
    const ended = await desk.run();
    expect(logsOf(ended).set).toEqual(['2', containing('Trying again'), '2']);
    expect(errorsOf(ended).set).toContain('"many" is not a number');
  });
});

describe('faults', () => {
  test('each is named with its line, or with its row and key', async () => {
    const cases = {
      thrown: ["const a = ${step_lines.text};\n`{!job.text}`;\nthrow new Error('no rate')", 'line 3: no rate.'],
      nested: ['function f(row) {\n  return row.a.b;\n}\nf({})', "line 2: TypeError: cannot read property 'b'"],
      not_a_number: ['return [{ a: 1 }, { a: 0 / 0 }]', 'the result[1].a is NaN'],
      endless_number: ['etl.globals.n = 1 / 0', 'etl.globals.n is Infinity'],
      rounded: ["return [{ id: Number('12345678901234567890') }]", 'the result[0].id is 12345678901234567000, which'],
      no_date: ["return [{ d: new Date('soon') }]", 'the result[0].d is an invalid Date'],
      null_date: ['return [{ d: new Date(null) }]', 'the result[0].d is a Date made from null'],
      vague_date: ['return { d: new Date(1e12) }', 'the result.d is a Date made from a number'],
      half: ["return [{ s: '😀'.slice(0, 1) }]", 'the result[0].s holds half of an emoji'],
      circle: ['const a = {}; a.a = a; console.log(a); return a', 'holds itself'],
      map: ['return new Map()', 'the result is a Map'],
      promise: ['Promise.resolve().then(() => console.log(1))', 'leaves work to a promise'],
      replaced: ['const e = globalThis["e" + "tl"]; e.globals = { a: 1 }', 'etl.globals cannot be replaced'],
      module: ["require('fs')", "'require' is not defined. A script has no modules"],
    };
    const desk = await deskWith({
      Variables: [variable('text', 'a\nb')],
      Steps: goingOn([
        sql('lines', 'select ${text} as text'),
        ...Object.entries(cases).map(([name, [code]]) => script(name, code)),
      ]),
    });
    desk.env = { TZ: 'Asia/Tokyo' };
    expect(errorsOf(await desk.run())).toEqual(
      Object.fromEntries(Object.entries(cases).map(([name, [, error]]) => [name, containing(error)])),
    );
  });

  test('a syntax error is found before anything runs', async () => {
    const { code, problems } = await (await deskWith([script('bad', 'const a = 1;\nreturn ‘a’')])).run();
    expect([code, problems]).toEqual([2, [expect.stringMatching(/^Steps!C2: .*line 2.*Retype the curled quote/)]]);
  });

  test('after an endless loop, too much memory and too deep a recursion, scripts still run', async () => {
    const desk = await deskWith(
      goingOn([
        script('endless', 'for (;;) try { for (;;); } catch {}', { timeout: '1s' }),
        script('hog', 'const all = [];\nfor (;;) all.push(new ArrayBuffer(1e8))'),
        script('deep', 'const f = () => f() + 1;\nf()'),
        script('large', 'return ${step_many}.length'),
        sql('many', 'select true a, true b, true c, true d, true e from range(1000001)'),
        script('after', 'console.log("fine")', { depends_on: 'endless, hog, deep' }),
      ]),
    );
    const ended = await desk.run();
    expect(errorsOf(ended)).toEqual({
      endless: containing('longer than its timeout of 1 s'),
      hog: containing('more than its 512 MB'),
      deep: containing('call each other too deeply'),
      large: containing('at most 5,000,000 values'),
    });
    expect(logsOf(ended).after).toEqual(['fine']);
  });

  test('other steps go on beside an endless loop, and Ctrl-C ends it', async () => {
    needsPosix('signals');
    const desk = await deskWith([
      script('endless', 'console.log("looping"); for (;;);'),
      script('other', 'return [{ n: 1 }]'),
      write('file', 'other', 'other.csv'),
    ]);
    const { child, output, ended } = desk.start('book.xlsx');
    await vi.waitFor(() => expect(output.stdout + output.stderr).toMatch(/^(?=.*looping)(?=.*wrote 1 row)/s), 30_000);
    child.kill('SIGINT');
    await ended;
    const { run } = await desk.json('history', 'book.xlsx');
    expect([run.status, statuses(run).endless]).toEqual(['cancelled', 'cancelled']);
  });
});

describe('the sandbox', () => {
  test('has nothing of the machine, and nothing of another step or round', async () => {
    const traces = {
      variable: ['typeof left', 'left = 1'],
      hidden: ['typeof left', "Object.defineProperty(globalThis, 'left', { value: 1 })"],
      added: ['typeof [].left', 'Array.prototype.left = 1'],
      changed: ['typeof Math.round(1)', "Math.round = () => 'left'"],
      replaced: ['typeof parseInt', 'parseInt = 1'],
      rows: ['typeof ${step_rounds}[0].left', '${step_rounds}[0].left = 1'],
    };
    const desk = await deskWith([
      script('machine', 'console.log(typeof require, typeof process, typeof fetch, typeof setTimeout, typeof Intl)'),
      sql('rounds', 'from range(3)'),
      step('each', 'for_each', { from: '${step_rounds}' }),
      ...Object.entries(traces).map(([name, [look, leave]]) =>
        script(name, `console.log(${look}); ${leave}`, { inside: 'each' }),
      ),
    ]);
    const thrice = (type) => Array(3).fill(type);
    expect(logsOf(await desk.succeed())).toEqual({
      machine: [Array(5).fill('undefined').join(' ')],
      variable: thrice('undefined'),
      hidden: thrice('undefined'),
      added: thrice('undefined'),
      changed: thrice('number'),
      replaced: thrice('function'),
      rows: thrice('undefined'),
    });
  });

  test('its log has levels and limits, and shows no secret, even where a line is cut', async () => {
    const desk = await deskWith(
      goingOn([
        script('levels', 'console.warn("w", new Set([1n]), [NaN]); console.error(new Error("e")); console.debug("d")'),
        script(
          'long',
          "const text = '.'.repeat(9992) + {!env.API_TOKEN} + '.'.repeat(99); console.log(text); throw text",
        ),
        script('many', 'for (let n = 0; n < 20000; n++) console.log(n)'),
      ]),
    );
    desk.env = { API_TOKEN: 'hunter2-hunter2-hunter2' };
    const ended = await desk.run();
    const levels = ended.run.log.filter((line) => line.step === 'levels');
    expect(levels.map(({ level, message }) => `${level} ${message}`)).toEqual([
      'warning w [1] ["NaN"]',
      'error Error: e',
      'debug d',
    ]);
    expect(ended.stdout + ended.stderr).not.toContain('hunter');
    expect(logsOf(ended).long[0]).toHaveLength(10_000);
    expect(logsOf(ended).many.slice(-2)).toEqual([containing('logs too much'), containing('The last was: 9999')]);
  });
});
