import { readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { append, gate, linesOf, needs, outcomes, said, say, supply } from '../jobs/support';
import { sql, step, variable } from '../support/desk';
import { clocks, due, history, missed, scheduled, sheetsWith, soon } from './support';

const CHANGED = 'Some variables are added/updated/removed. May need to update the schedule.';

describe('slots', () => {
  test('a schedule counts from when it is first seen, and no slot runs twice, though the clock goes back', async () => {
    const desk = await scheduled({ job: [say('{!system.NOW}')] }, [
      { job: 'job', when: 'daily 02:00', timezone: 'Asia/Tokyo' },
    ]);
    expect(await due(desk, '04 16:00')).toMatchObject({ code: 0, runs: [] });
    const ran = await due(desk, '04 17:03');
    expect([ran.code, ran.run, said(ran, 'job')]).toMatchObject([
      0,
      { trigger: 'SCHEDULE', schedule: 'job', clock: '2027-01-05T02:00:00+09:00' },
      '2027-01-05 02:00:00',
    ]);
    for (const at of ['04 17:03', '04 16:30', '04 18:00']) expect((await due(desk, at)).runs).toEqual([]);
    expect(missed(await history(desk))).toEqual([]);
  });

  test('after downtime each catches up as it says, and the rest is recorded', async () => {
    const hourly = (job, catch_up?) => ({ job, when: 'hourly', catch_up });
    const desk = await scheduled({ all: {}, latest: {}, none: {}, blank: {} }, [
      hourly('all', 'all'),
      hourly('latest', 'Latest'),
      hourly('none', 'none'),
      hourly('blank'),
    ]);
    await due(desk, '04 08:30');
    const ran = await due(desk, '04 11:30');
    expect(['all', 'latest', 'none', 'blank'].map((job) => clocks(ran, job))).toEqual([
      ['04 09:00', '04 10:00', '04 11:00'],
      ['04 11:00'],
      [],
      ['04 11:00'],
    ]);
    expect(clocks(await due(desk, '04 13:04'), 'none')).toEqual(['04 13:00']);
    expect(missed(await history(desk, '--job', 'none,latest')).sort()).toEqual([
      'latest: 1 from 04 12:00 to 04 12:00, nothing was running schedules then, and catch_up is latest',
      'latest: 2 from 04 09:00 to 04 10:00, nothing was running schedules then, and catch_up is latest',
      'none: 4 from 04 09:00 to 04 12:00, nothing was running schedules then, and catch_up is none',
    ]);
    expect((await desk.command('history', 'book.xlsx')).stdout).toContain(
      'none: missed 4 slots from 2027-01-04 09:00 to 2027-01-04 12:00, as nothing',
    );
  });

  test('a year of seconds is not counted one by one', async () => {
    const desk = await scheduled({ job: {} }, [{ job: 'job', when: 'every second' }]);
    await due(desk, '2026-01-04T00:00');
    const { runs, document } = await due(desk, '04 00:00');
    expect([runs.length, document.missed]).toMatchObject([
      1,
      [{ first: '2026-01-04T00:00:01+00:00', last: '2027-01-03T23:59:59+00:00', count: null }],
    ]);
  });

  test('jobs that read YESTERDAY lose no day, and their join pairs each day, oldest first', async () => {
    const desk = await scheduled(
      {
        a: {},
        b: {},
        join: { after: 'AFTER_SUCCESS(a, b)', steps: [sql('day', 'select ${day} as day'), append('day', 'days.csv')] },
      },
      [
        { job: 'a', when: 'daily 03:00' },
        { job: 'b', when: 'daily 02:00' },
      ],
      [variable('day', '{!system.YESTERDAY}')],
    );
    await due(desk, '01 12:00');
    await due(desk, '04 03:01');
    expect(linesOf(desk, 'days.csv')).toEqual(['2027-01-01', '2027-01-02', '2027-01-03']);
  });

  test('a pause is not caught up on, a rename changes nothing, and an error in a row only delays', async () => {
    const row = { schedule: 'old', job: 'job', when: 'hourly', catch_up: 'all' };
    const desk = await scheduled({ job: {} }, [row]);
    const dueAfter = async (change, at) => {
      await desk.book(sheetsWith({ job: {} }, [{ ...row, ...change }]));
      return due(desk, at);
    };
    await due(desk, '04 08:30');
    expect(clocks(await dueAfter({ schedule: 'new' }, '04 09:30'))).toEqual(['04 09:00']);
    const broken = await dueAfter({ schedule: 'new', when: 'hourli' }, '04 10:30');
    expect([broken.code, broken.problems]).toEqual([
      2,
      [expect.stringMatching(/^Schedules!C2: .*Did you mean "hourly"/)],
    ]);
    expect(clocks(await dueAfter({ schedule: 'new' }, '04 11:30'))).toEqual(['04 10:00', '04 11:00']);
    expect((await dueAfter({ schedule: 'new', enabled: 'no' }, '04 12:30')).runs).toEqual([]);
    expect((await dueAfter({ schedule: 'new' }, '04 15:30')).runs).toEqual([]);
    renameSync(desk.path(), desk.path('moved.xlsx'));
    expect(clocks(await desk.json('due', 'moved.xlsx', '--at', '2027-01-04T16:30'))).toEqual(['04 16:00']);
    expect(missed(await desk.json('history', 'moved.xlsx'))).toEqual([
      'new: it is paused',
      expect.stringMatching(/^new: it cannot run: Schedules!C2/),
    ]);
  });

  test('a job that has become invalid fails for its handler, and a broken workbook stops no other', async () => {
    const desk = await scheduled({ bad: [say('${nope}')], alert: { after: 'AFTER_FAIL(bad)' }, good: {} }, [
      { job: 'bad', when: 'hourly' },
      { job: 'good', when: 'hourly' },
      { job: 'gone', when: 'hourly' },
    ]);
    desk.write('other.xlsx', 'not a workbook');
    await due(desk, '04 08:30');
    const ran = await due(desk, '04 09:00', 'other.xlsx', 'missing.xlsx');
    expect([ran.code, outcomes(ran)]).toEqual([1, ['alert success', 'bad failed', 'good success']]);
    expect(ran.problems.join('\n')).toMatch(/(?=.*other\.xlsx)(?=.*no file missing\.xlsx)(?=.*unknown job "gone")/s);
    expect((await desk.succeed('--job', 'good')).stderr).toContain('Other rows have 2 errors');
  });

  test('four processes at once run each slot once', async () => {
    const steps = [sql('slot', "select '{!system.JOB_NAME} {!system.NOW}' as slot"), append('slot', 'slots.csv')];
    const desk = await scheduled({ a: steps, b: steps, c: { after: 'AFTER_SUCCESS(a)', steps } }, [
      { job: 'a', when: 'hourly', catch_up: 'all' },
      { job: 'b', when: 'every 30 minutes', catch_up: 'all' },
    ]);
    await due(desk, '04 00:10');
    const all = await Promise.all([1, 2, 3, 4].map(() => due(desk, '04 04:00')));
    const lines = linesOf(desk, 'slots.csv');
    expect([
      all.map(({ code }) => code),
      all.flatMap(({ runs }) => runs).length,
      lines.length,
      new Set(lines).size,
    ]).toEqual([[0, 0, 0, 0], 16, 16, 16]);
  });

  test('while the job is still running, one slot queues or none, and the others are recorded', async () => {
    const desk = await scheduled({ queue: [gate('go.csv')], skip: [gate('go.csv')] }, [
      { job: 'queue', when: 'hourly' },
      { job: 'skip', when: 'hourly', overlap: 'skip' },
    ]);
    await due(desk, '04 08:30');
    const start = (at) => desk.start('due', 'book.xlsx', '--at', `2027-01-04T${at}`);
    const first = start('09:00');
    await soon(() => first.output.stdout).toMatch(/(?=.*queue run)(?=.*skip run)/s);
    const second = start('10:00');
    await soon(() => second.output.stdout).toContain('waits for another run');
    expect((await due(desk, '04 11:00')).runs).toEqual([]);
    supply(desk, 'go.csv');
    await Promise.all([first.ended, second.ended]);
    const past = await history(desk);
    expect([clocks(past, 'queue'), clocks(past, 'skip'), missed(past).sort()]).toEqual([
      ['04 10:00', '04 09:00'],
      ['04 09:00'],
      [
        'queue: 1 from 04 11:00 to 04 11:00, the job was still running, and an earlier slot was queued already',
        'skip: 2 from 04 10:00 to 04 11:00, the job was still running, and overlap is skip',
      ],
    ]);
  });
});

describe('values', () => {
  const three = [50, 500, 5000].map((value, at) => ({
    schedule: `s${value}`,
    job: 'job',
    when: `daily 0${at + 1}:00`,
    'var.var1': value,
  }));
  const used = ({ runs }) => runs.map(({ variables }) => variables.var1);

  test('each schedule has its own, which an edit of the variable leaves alone and warns of', async () => {
    const rows = [...three, { schedule: 'plain', job: 'job', when: 'daily 04:00' }];
    const sheets = (value, schedules = rows) =>
      sheetsWith({ job: [say('${var1}')] }, schedules, [variable('var1', value)]);
    const desk = await scheduled({ job: [say('${var1}')] }, rows, [variable('var1', 5)]);
    await due(desk, '04 00:00');
    const first = await due(desk, '04 05:00');
    expect([used(first), first.problems]).toEqual([[50, 500, 5000, 5], []]);

    await desk.book(sheets(10));
    const second = await due(desk, '05 05:00');
    expect([used(second), second.log]).toEqual([
      [50, 500, 5000, 10],
      expect.arrayContaining([`Schedules!A2: ${CHANGED}`]),
    ]);
    expect([
      used(await desk.succeed()),
      used(await desk.succeed('--schedule', 's500')),
      used(await desk.succeed('--schedule', 's500', '--var', 'var1=7')),
    ]).toEqual([[10], [500], [7]]);

    await desk.book(
      sheets(10, [
        { ...rows[0], 'var.var1': 60 },
        { ...rows[1], 'var.gone': 1 },
        { ...rows[2], 'var.var1': 'many' },
      ]),
    );
    const { code, problems } = await desk.json('check', 'book.xlsx');
    expect([code, problems]).toEqual([
      2,
      [
        `Schedules!A3: ${CHANGED}`,
        expect.stringMatching(/^Schedules!E3: this value is not used/),
        expect.stringMatching(/^Schedules!D4: the value given for "var1" does not fit/),
      ],
    ]);
    expect(outcomes(await due(desk, '06 05:00'))).toEqual(['job failed', 'job success', 'job success']);
  });

  test('with keep always, a manual run has the value last used, even by a failed run', async () => {
    const desk = await scheduled({ job: [needs('in.csv')] }, three, [variable('var1', 5, { keep: 'always' })]);
    await due(desk, '04 00:00');
    expect(outcomes(await due(desk, '04 02:30'))).toEqual(['job failed', 'job failed']);
    supply(desk, 'in.csv');
    const manual = await desk.succeed();
    expect([used(manual), manual.problems, used(await due(desk, '04 03:00'))]).toEqual([[500], [], [5000]]);
  });

  test('a schedule with values has its own watermark, which a backfill does not move', async () => {
    const rows = ['eu', 'us'].map((region, at) => ({
      schedule: region,
      job: 'job',
      when: `daily 0${at + 1}:00`,
      'var.region': region,
      'var.day': '-1d',
    }));
    const desk = await scheduled(
      {
        job: [step('n', 'set_variable', { code: '${n} + 1' }), say('${region} ${n} ${day}')],
        next: { after: 'AFTER_SUCCESS(job)', steps: [say('${region}')] },
      },
      rows,
      [
        variable('n', 0, { keep: 'success', job: 'job' }),
        variable('region', 'all'),
        variable('day', 'today', { type: 'date' }),
      ],
    );
    const sayings = ({ runs }) => runs.map(({ log }) => log.find((entry) => entry.step === 'say').message);
    await due(desk, '04 00:00');
    expect(sayings(await due(desk, '04 01:00'))).toEqual(['eu 1 2027-01-03', 'eu']);
    const filled = await desk.json(
      'backfill',
      'book.xlsx',
      '--schedule',
      'eu',
      '--since',
      '2026-12-30',
      '--until',
      '2026-12-31',
    );
    expect([sayings(filled), filled.run.kind]).toEqual([
      ['eu 2 2026-12-29', 'eu', 'eu 2 2026-12-30', 'eu'],
      'backfill',
    ]);
    await desk.json('vars', 'book.xlsx', '--schedule', 'us', '--set', 'n=100');
    expect(sayings(await due(desk, '05 01:00'))).toEqual(['us 101 2027-01-03', 'us', 'eu 2 2027-01-04', 'eu']);
    expect(said(await desk.succeed('--at', '2027-01-05'), 'job')).toBe('all 1 2027-01-05');
  });

  test('a secret in a schedule is used, and neither shown nor stored', async () => {
    const steps = [step('same', 'check', { code: "length('{!job.api_key}') = 12" }), say('${api_key}')];
    const desk = await scheduled(
      { job: steps },
      [{ job: 'job', when: 'hourly', 'var.api_key': 'hunter2-long' }],
      [variable('api_key', '')],
    );
    await due(desk, '04 08:30');
    const [ran, listed] = [await due(desk, '04 09:00'), await desk.json('schedules', 'book.xlsx')];
    const stored = readdirSync(desk.home, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
    expect(ran.run.status).toBe('success');
    expect(
      [
        ran.stdout,
        ran.stderr,
        listed.stdout,
        ...stored.map((each) => readFileSync(join(each.parentPath, each.name), 'latin1')),
      ].join(),
    ).not.toContain('hunter2');
  });
});

test('backfill and --schedule refuse what they cannot do, and a backfill goes on after a failure', async () => {
  const desk = await scheduled({ job: [needs('{!system.TODAY}.csv')], other: {} }, [
    { schedule: 'nightly', job: 'job', when: 'daily 02:00' },
    { schedule: 'inbox', job: 'other', when: 'file in/*.csv' },
  ]);
  const backfill = (name, since, until) =>
    desk.json('backfill', 'book.xlsx', '--schedule', name, '--since', since, '--until', until);
  const refusals = await Promise.all([
    backfill('nighty', '2027-01-01', '2027-01-02'),
    backfill('inbox', '2027-01-01', '2027-01-02'),
    backfill('nightly', '2027-01-02', '2027-01-01'),
    backfill('nightly', '1927-01-01', '2027-01-01'),
    desk.run('--schedule', 'nightly', '--job', 'other'),
  ]);
  expect(refusals.map(({ code, problems }) => `${code} ${problems}`)).toEqual(
    [
      'Did you mean "nightly"',
      'no times to backfill',
      'Swap the two',
      'at most 10,000 slots',
      'does not run "other"',
    ].map((text) => expect.stringMatching(`^2 .*${text}`)),
  );
  supply(desk, '2027-01-02.csv');
  const { code, runs } = await backfill('nightly', '2027-01-01', '2027-01-02');
  expect([code, runs.map(({ status }) => status)]).toEqual([1, ['failed', 'success']]);
});

test('a file schedule runs once for each file that is there, new or replaced, when it has stopped growing', async () => {
  const steps = [
    step('rows', 'read_file', { from: '{!system.TRIGGER_FILE}' }),
    say('{!system.TRIGGER_FILE} ${step_rows.n}'),
  ];
  const files = {
    'in/b10.csv': 'n\n10\n',
    'in/b2.CSV': 'n\n2\n',
    'in/~$b.csv': '',
    'in/note.txt': '',
    'in/slow.csv': 'n\n1',
  };
  const desk = await scheduled({ job: steps }, [{ job: 'job', when: 'file in\\*.csv' }], [], files);
  const met = async () => (await desk.json('due', 'book.xlsx')).runs.map(({ log }) => log.at(-1).message);
  let size = 1;
  const growing = setInterval(() => desk.write('in/slow.csv', `n\n${++size}`), 300);
  expect(await met().finally(() => clearInterval(growing))).toEqual(['in/b2.CSV 2', 'in/b10.csv 10']);
  desk.write('in/slow.csv', 'n\n99\n');
  desk.write('in/b2.CSV', 'n\n3\n');
  expect(await met()).toEqual(['in/b2.CSV 3', 'in/slow.csv 99']);
  expect(said(await desk.succeed('--schedule', 'job'), 'job')).toMatch(/^in\/(b2.CSV 3|slow.csv 99)$/);
  // A folder that is away for a while has not been emptied.
  renameSync(desk.path('in'), desk.path('away'));
  expect(await met()).toEqual([]);
  renameSync(desk.path('away'), desk.path('in'));
  rmSync(desk.path('in/b10.csv'));
  expect(await met()).toEqual([]);
});
