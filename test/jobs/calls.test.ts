import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ENDLESS, sql, statuses, step, variable } from '../support/desk';
import { needsPosix } from '../support/posix';
import {
  append,
  begin,
  call,
  deskOf,
  gate,
  jobsRun,
  linesOf,
  needs,
  outcomes,
  runOf,
  said,
  say,
  supply,
} from './support';

const appendsThenNeeds = [sql('n', 'select 1 as n'), append('n', 'out.csv'), needs('in.csv', { depends_on: 'load' })];

describe('run_job', () => {
  test('gives typed values and its clock, and the called job triggers its dependents', async () => {
    const desk = await deskOf(
      {
        parent: [
          call('child', { details: 'var.n: 20\nvar.text: $${n} {!system.JOB_NAME}' }),
          step('rows', 'read_result', { from: 'child/sum' }),
          say('${step_rows.n} ${step_call.run}'),
        ],
        child: [sql('sum', 'select ${n} + 1 as n'), say('${text} {!system.TODAY} {!system.UPSTREAM_JOB}')],
        next: { after: 'AFTER_SUCCESS(child)' },
      },
      [variable('n', 1, { job: 'child' }), variable('text', 'a', { job: 'child' })],
    );
    const ended = await desk.succeed('--at', '2020-01-01', '--var', 'n=5');
    expect(jobsRun(ended)).toEqual(['child', 'next', 'parent']);
    expect(said(ended, 'child')).toBe('${n} parent 2020-01-01 parent');
    expect(said(ended, 'parent')).toBe(`21 ${runOf(ended, 'child').id}`);
    expect(runOf(ended, 'child').calledBy).toBe(runOf(ended, 'parent').id);
  });

  test('fails with its job, and its step decides the exit code', async () => {
    const desk = await deskOf({
      strict: [call('child', { retries: 1, retry_delay: '0s' })],
      lenient: [call('child', { on_error: 'continue' })],
      child: [needs('in.csv')],
    });
    const strict = await desk.run('--job', 'strict');
    expect([strict.code, outcomes(strict)]).toEqual([1, ['child failed', 'child failed', 'strict failed']]);
    expect(strict.run.error).toMatch(/^Steps!D2: step "call": the job "child" failed in run \w+: Steps!D4: /);
    expect((await desk.run('--job', 'lenient')).code).toBe(0);
  });

  test('a timeout and Ctrl-C reach the called job', async () => {
    needsPosix('signals');
    const desk = await deskOf({
      timed: [call('child', { timeout: '200ms' })],
      patient: [call('child')],
      child: [say('begun'), sql('endless', ENDLESS)],
    });
    const timed = await desk.run('--job', 'timed');
    expect(outcomes(timed)).toEqual(['child failed', 'timed failed']);
    expect(timed.run.error).toContain('timeout of 0.2 s');
    const patient = begin(desk, '--job', 'patient');
    await patient.until('begun');
    await patient.signal('SIGINT');
    expect(outcomes(await patient.done())).toEqual(['child cancelled', 'patient cancelled']);
  });

  test('a dry run is dry all the way down', async () => {
    const desk = await deskOf({
      parent: [call('child')],
      child: [sql('n', 'select 1 as n'), append('n', 'out.csv')],
      next: { after: 'AFTER_SUCCESS(child)' },
    });
    const { runs } = await desk.succeed('--dry-run');
    expect(runs.map(({ job, kind }) => `${job} ${kind}`)).toEqual(['parent dry', 'child dry']);
    expect(existsSync(desk.path('out.csv'))).toBe(false);
  });
});

describe('a called job appends its rows once', () => {
  test('when it is retried, and when its caller is resumed', async () => {
    const desk = await deskOf({ parent: [call('child', { retries: 1, retry_delay: '0s' })], child: appendsThenNeeds });
    expect((await desk.run()).runs.map(({ kind }) => kind)).toEqual(['full', 'full', 'resumed']);
    supply(desk, 'in.csv');
    const resumed = await desk.succeed('--resume');
    expect(statuses(runOf(resumed, 'child'))).toEqual({ n: 'reused', load: 'reused', needs: 'success' });
    expect(linesOf(desk, 'out.csv')).toEqual(['1']);
  });

  test('when the process was killed while it ran', async () => {
    const child = [sql('n', 'select 1 as n'), append('n', 'out.csv'), gate('in.csv', { depends_on: 'load' })];
    const desk = await deskOf({ parent: [call('child')], child });
    const killed = begin(desk);
    await killed.until('Trying again');
    await killed.signal('SIGKILL');
    supply(desk, 'in.csv');
    expect(outcomes(await desk.succeed('--resume'))).toEqual(['child success', 'parent success']);
    expect(linesOf(desk, 'out.csv')).toEqual(['1']);
  });

  test('when it was resumed by itself before its caller', async () => {
    const desk = await deskOf({ parent: [call('child')], child: appendsThenNeeds });
    await desk.run();
    supply(desk, 'in.csv');
    await desk.succeed('--job', 'child', '--resume');
    expect(jobsRun(await desk.succeed('--resume'))).toEqual(['parent']);
    expect(linesOf(desk, 'out.csv')).toEqual(['1']);
  });

  test('when a run of its own has moved its watermark on since it failed', async () => {
    const child = [
      sql('new', 'from range(3) where range > ${mark}'),
      needs('in.csv', { depends_on: 'new' }),
      append('new', 'out.csv', { depends_on: 'needs' }),
      step('mark', 'set_variable', { code: 'select max(range) from ${step_load}' }),
    ];
    const desk = await deskOf({ parent: [call('child')], child }, [
      variable('mark', 0, { job: 'child', keep: 'success' }),
    ]);
    await desk.run();
    supply(desk, 'in.csv');
    await desk.succeed('--job', 'child');
    await desk.succeed('--resume');
    expect(linesOf(desk, 'out.csv')).toEqual(['1', '2']);
  });

  test('when it has been called for other rows since it failed', async () => {
    const desk = await deskOf(
      {
        parent: [
          call('child', { step_name: 'first', details: 'var.n: 1', on_error: 'continue' }),
          call('child', { step_name: 'second', details: 'var.n: 2' }),
        ],
        child: [sql('row', 'select ${n} as n'), append('row', 'out.csv'), needs('${n}.csv', { depends_on: 'load' })],
      },
      [variable('n', 0, { job: 'child' })],
    );
    await desk.run();
    for (const file of ['1.csv', '2.csv']) supply(desk, file);
    await desk.succeed('--resume');
    expect(linesOf(desk, 'out.csv')).toEqual(['1', '2']);
  });
});
