import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sql, step, variable } from '../support/desk';
import { needsPosix } from '../support/posix';
import { begin, deskOf, gate, jobsRun, needs, outcomes, runOf, said, say, supply } from './support';

const followers = {
  won: { after: 'AFTER_SUCCESS(a)' },
  lost: { after: 'AFTER_FAIL(a)' },
  over: { after: 'after finish (a)' },
};
const read = (from, name = 'rows') => step(name, 'read_result', { from });
const logOf = (ended, job) => runOf(ended, job).log.map(({ message }) => message);

describe('what triggers a job', () => {
  test('a failure, which its handlers do not undo, and then a resumed run', async () => {
    const desk = await deskOf({ a: [needs('in.csv')], ...followers });
    const failed = await desk.run();
    expect([failed.code, outcomes(failed)]).toEqual([1, ['a failed', 'lost success', 'over success']]);
    expect(failed.stderr).toMatch(/\n\n3 runs: 2 succeeded, 1 failed \(a\)\n$/);
    supply(desk, 'in.csv');
    expect(jobsRun(await desk.succeed('--resume'))).toEqual(['a', 'over', 'won']);
  });

  test('a success after a continued failure', async () => {
    const desk = await deskOf({ a: [needs('in.csv', { on_error: 'continue' })], ...followers });
    const ended = await desk.run();
    expect([ended.code, jobsRun(ended)]).toEqual([0, ['a', 'over', 'won']]);
  });

  test('not a partial, dry or --alone run, then or later', async () => {
    const desk = await deskOf({ a: {}, other: {}, ...followers });
    for (const flags of [['--to', 'say'], ['--dry-run'], ['--alone']])
      expect(jobsRun(await desk.succeed('--job', 'a', ...flags))).toEqual(['a']);
    expect(jobsRun(await desk.succeed('--job', 'other'))).toEqual(['other']);
  });

  test('not a cancelled run, and an interrupted one at the next command', async () => {
    needsPosix('signals');
    const lost = { ...followers.lost, steps: [say('{!system.UPSTREAM_STATUS}')] };
    const desk = await deskOf({ a: [gate('never.csv')], other: {}, ...followers, lost });
    const cancelled = begin(desk, '--job', 'a');
    await cancelled.until('Trying again');
    await cancelled.signal('SIGINT');
    expect(await cancelled.done()).toMatchObject({ code: 1, runs: [{ job: 'a', status: 'cancelled' }] });
    const killed = begin(desk, '--job', 'a');
    await killed.until('Trying again');
    await killed.signal('SIGKILL');
    const next = await desk.succeed('--job', 'other');
    expect([jobsRun(next), said(next, 'lost')]).toEqual([['lost', 'other', 'over'], 'interrupted']);
    expect(jobsRun(await desk.succeed('--job', 'other'))).toEqual(['other']);
  });

  test('a dependent has the clock, the overrides and the error of its upstream', async () => {
    const text = '{!system.NOW} ${n} {!system.UPSTREAM_JOB} {!system.UPSTREAM_STATUS} [{!system.UPSTREAM_ERROR}]';
    const desk = await deskOf({ a: [needs('in.csv')], b: { after: 'AFTER_FAIL(a)', steps: [say(text)] } }, [
      variable('n', 1, { job: 'b' }),
    ]);
    desk.env.TZ = 'Asia/Tokyo';
    const ended = await desk.run('--at', '2020-02-29T23:30', '--var', 'n=2');
    expect(said(ended, 'b')).toBe(`2020-02-29 23:30:00 2 a failed [${runOf(ended, 'a').error}]`);
    expect(runOf(ended, 'b')).toMatchObject({ trigger: 'DEPENDENCY', clock: '2020-02-29T23:30:00+09:00' });
    expect(said(await desk.succeed('--job', 'b'), 'b')).toMatch(/ 1 {2}none \[]$/);
  });
});

describe('waiting for all or any', () => {
  test('each condition with each way to wait', async () => {
    const conditions = ['SUCCESS', 'FAIL', 'FINISH'].flatMap((condition) => [
      [`all_${condition}`, { after: `AFTER_${condition}(a, b)` }],
      [`any_${condition}`, { after: `AFTER_${condition}(a | b)` }],
    ]);
    const desk = await deskOf({
      a: [needs('a.csv')],
      b: [needs('b.csv')],
      ...Object.fromEntries(conditions),
      mixed: { after: 'AFTER_SUCCESS(a), AFTER_FAIL(b)' },
      stated: { after: 'AFTER_SUCCESS(a, b)', wait: 'WAIT_ANY' },
    });
    const fired = async () => jobsRun(await desk.run('--all', '--at', '2027-01-04')).join(' ');
    expect(await fired()).toBe('a all_FAIL all_FINISH any_FAIL any_FINISH b');
    supply(desk, 'a.csv');
    expect(await fired()).toBe('a all_FINISH any_FAIL any_FINISH any_SUCCESS b mixed stated');
    supply(desk, 'b.csv');
    expect(await fired()).toBe('a all_FINISH all_SUCCESS any_FINISH any_SUCCESS b stated');
  });

  test('across commands, the latest outcome counts, once', async () => {
    const desk = await deskOf({ a: [needs('a.csv')], b: {}, c: { after: 'AFTER_SUCCESS(a, b)' } });
    const run = (job) => desk.run('--job', job, '--at', '2027-01-04');
    supply(desk, 'a.csv');
    expect(logOf(await run('a'), 'a')).toContain('"c" still waits for "b".');
    expect([jobsRun(await run('b')), jobsRun(await run('b'))]).toEqual([['b', 'c'], ['b']]);
    expect(jobsRun(await run('a'))).toEqual(['a', 'c']);
    await run('a');
    rmSync(desk.path('a.csv'));
    await run('a');
    expect(jobsRun(await run('b'))).toEqual(['b']);
  });

  test('outcomes pair on the same date, or within a duration', async () => {
    const after = 'AFTER_SUCCESS(a, b)';
    const desk = await deskOf({ a: {}, b: {}, day: { after }, near: { after, within: '2h' } });
    await desk.succeed('--job', 'a', '--at', '2027-01-04T23:30');
    const overnight = await desk.succeed('--job', 'b', '--at', '2027-01-05T01:30');
    expect(jobsRun(overnight)).toEqual(['b', 'near']);
    expect(logOf(overnight, 'b')).toContain(
      '"day" still waits for "a", whose last run has a clock too far from this one (2027-01-04T23:30:00+00:00). The within column says how far is allowed.',
    );
    expect(jobsRun(await desk.succeed('--job', 'a', '--at', '2027-01-05T23:00'))).toEqual(['a', 'day']);
  });

  test('the join of a diamond runs once, and again after a branch is resumed', async () => {
    const desk = await deskOf({
      top: {},
      left: { after: 'AFTER_SUCCESS(top)' },
      right: { after: 'AFTER_SUCCESS(top)', steps: [needs('in.csv')] },
      all: { after: 'AFTER_SUCCESS(left, right)' },
      any: { after: 'AFTER_FINISH(left | right)' },
    });
    expect(jobsRun(await desk.run('--at', '2020-01-01'))).toEqual(['any', 'left', 'right', 'top']);
    supply(desk, 'in.csv');
    expect(jobsRun(await desk.succeed('--resume'))).toEqual(['all', 'any', 'right']);
    expect(jobsRun(await desk.succeed())).toEqual(['all', 'any', 'left', 'right', 'top']);
  });

  test('a join does not take an old outcome of a job that the same run sets off', async () => {
    const desk = await deskOf({
      c: { after: 'AFTER_SUCCESS(a, b)', steps: [read('b/id'), say('${step_rows.id}')] },
      b: { after: 'AFTER_SUCCESS(a)', steps: [sql('id', "select '{!system.RUN_ID}' as id")] },
      a: {},
    });
    await desk.succeed('--job', 'b', '--at', '2027-01-04');
    const ended = await desk.succeed('--at', '2027-01-04');
    expect([jobsRun(ended), said(ended, 'c')]).toEqual([['a', 'b', 'c'], runOf(ended, 'b').id]);
  });

  test('a join that waited for a run which never came takes the earlier outcome', async () => {
    const desk = await deskOf({
      a: {},
      x: [gate('go.csv')],
      b: { after: 'AFTER_FAIL(x)' },
      c: { after: 'AFTER_SUCCESS(a, b)' },
      d: { after: 'AFTER_SUCCESS(a)' },
    });
    await desk.succeed('--job', 'b', '--at', '2027-01-04');
    const both = begin(desk, '--all', '--at', '2027-01-04');
    await both.until('d: success');
    supply(desk, 'go.csv');
    expect(jobsRun(await both.done())).toEqual(['a', 'c', 'd', 'x']);
  });
});

describe('which jobs a command runs', () => {
  test('of two named jobs, the follower runs once, and not after a failure', async () => {
    const desk = await deskOf({ a: [needs('in.csv')], b: { after: 'AFTER_SUCCESS(a)' }, off: { enabled: 'no' } });
    const both = ['--job', 'b', '--job', 'a'];
    const failed = await desk.run(...both);
    expect(jobsRun(failed)).toEqual(['a']);
    expect(failed.stderr).toContain('Left out, as a run did not succeed: b.');
    supply(desk, 'in.csv');
    for (const flags of [both, [...both, '--alone']])
      expect((await desk.succeed(...flags)).runs.map(({ job }) => job)).toEqual(['a', 'b']);
  });

  test('an error in a job that might follow stops the command', async () => {
    const desk = await deskOf({ a: {}, b: { after: 'AFTER_FAIL(a)', steps: [say('${nothing}')] } });
    expect(await desk.run()).toMatchObject({ code: 2, runs: [] });
    expect(jobsRun(await desk.succeed('--alone'))).toEqual(['a']);
  });

  test('slips in the Jobs sheet name their cells', async () => {
    const desk = await deskOf({
      a: { after: 'AFTER_SUCCESS(b)', steps: [step('call', 'run_job', { from: 'c' })] },
      b: { after: 'AFTER_FINISH(c)' },
      c: {},
      bare: { after: 'c' },
      both: { after: 'AFTER_SUCCESS(a, b | c)' },
      off: { enabled: 'no' },
      stuck: { after: 'AFTER_SUCCESS(off)' },
      any: { after: 'AFTER_FAIL(a | b)', within: '1h' },
    });
    const { code, problems } = await desk.json('check', 'book.xlsx');
    expect([code, problems]).toEqual([
      2,
      [
        expect.stringMatching(/^Jobs!B3: jobs start each other in a circle: (\w) → \w → \w → \1\./),
        expect.stringMatching(/^Jobs!B5: .* Write AFTER_SUCCESS\(c\)/),
        expect.stringMatching(/^Jobs!B6: .* say which in the wait column/),
        'Jobs!B8: the job "off" is disabled, so it will not trigger this one. Enable it, or take it out here.',
        'Jobs!D9: within is not used, as the job does not wait for all of several jobs. Clear it.',
      ],
    ]);
  });
});

describe('read_result', () => {
  test('reads the run that triggered it, else the latest success in this environment', async () => {
    const desk = await deskOf(
      {
        a: [sql('n', 'select ${n} as n'), step('small', 'check', { code: '${step_n.n} < 3' })],
        b: { after: 'AFTER_FINISH(a)' },
        c: { after: 'AFTER_SUCCESS(b)', steps: [read('a/n'), say('${step_rows.n}')] },
      },
      [variable('n', 1)],
      { '.env.dev': '' },
    );
    expect(said(await desk.succeed(), 'c')).toBe('1');
    expect(said(await desk.run('--var', 'n=3'), 'c')).toBe('3');
    expect(said(await desk.succeed('--job', 'c'), 'c')).toBe('1');
    expect((await desk.run('--job', 'c', '--env', 'dev')).run.error).toContain('"a" has not succeeded yet');
  });

  test('never passes off the offenders of a failed check as its rows', async () => {
    const desk = await deskOf({
      a: [
        sql('n', 'from range(3)'),
        step('sound', 'check', { from: '${step_n}', code: 'range > 0', on_error: 'continue' }),
        sql('never', 'select 1', { if: 'false' }),
      ],
      b: { after: 'AFTER_SUCCESS(a)', steps: [read('a/sound')] },
      c: { after: 'AFTER_SUCCESS(a)', steps: [read('a/never')] },
    });
    const ended = await desk.run();
    expect(runOf(ended, 'b').error).toMatch(/"sound" failed in run \w+ of "a"/);
    expect(runOf(ended, 'c')).toMatchObject({ status: 'success', steps: [{ status: 'skipped' }] });
  });
});
