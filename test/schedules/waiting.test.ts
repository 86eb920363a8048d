import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { append, call, deskOf, linesOf, outcomes, say, sheetsOf } from '../jobs/support';
import { sql, statuses, step, variable } from '../support/desk';
import { needsPosix } from '../support/posix';
import { forEach } from '../support/steps';
import { setClock, tamper } from '../support/tamper';
import { clocks, due, history, missed, scheduled } from './support';

const OWNER = '~$book.xlsx';
const report = (from = 'rows', more = {}) =>
  step('report', 'write_sheet', { from: `\${step_${from}}`, to: 'Report', ...more });
const close = (desk, owner = OWNER) => rmSync(desk.path(owner));

const LOAD = [
  step('source', 'read_file', { from: 'source.csv' }),
  sql('rows', 'from ${step_source} where id > ${mark}'),
  append('rows', 'all.csv'),
  report('rows', { retries: 3, on_error: 'continue', details: 'if_empty: keep' }),
  step('mark', 'set_variable', { code: 'select max(id) from ${step_rows}' }),
];
const MARK = [variable('mark', 0, { keep: 'success', job: 'load' })];

test('a write to an open workbook waits with its rows, keeps and triggers nothing, and goes on as the same run', async () => {
  needsPosix('owner files');
  const desk = await deskOf({ load: LOAD, next: { after: 'AFTER_FINISH(load)' } }, MARK, {
    'source.csv': 'id\n1\n',
    [OWNER]: '',
  });
  const before = desk.bytes();
  const first = await desk.run();
  expect([first.code, outcomes(first), statuses(first.run).report, desk.bytes().equals(before)]).toEqual([
    3,
    ['load waiting'],
    'waiting',
    true,
  ]);
  expect(first.stderr).toMatch(
    /book.xlsx is open \(since \d{4}-.*a crash has left ~\$book.xlsx beside it: delete that/,
  );

  desk.write('source.csv', 'id\n1\n2\n');
  const second = await desk.run();
  expect([second.code, outcomes(second)]).toEqual([3, ['load queued', 'load waiting']]);
  expect((await desk.run('--resume')).code).toBe(3);
  expect((await desk.run('--to', 'rows')).runs.at(-1).error).toMatch(/of the job is waiting/);
  const stuck = await desk.json('due', 'book.xlsx');
  expect([stuck.code, stuck.stderr]).toEqual([3, expect.stringContaining('~$book.xlsx')]);

  close(desk);
  const ended = await desk.json('due', 'book.xlsx');
  expect([ended.code, outcomes(ended), ended.run.id]).toEqual([
    0,
    ['load success', 'load success', 'next success', 'next success'],
    first.run.id,
  ]);
  expect([new Set(Object.values(statuses(ended.run))), ended.steps.report.rows]).toEqual([new Set(['success']), 1]);
  expect([linesOf(desk, 'all.csv'), await desk.cells('Report')]).toEqual([
    ['1', '2'],
    [['id'], [2]],
  ]);
});

test('it keeps what the user saves meanwhile, and takes up an edit of the job where that repeats nothing', async () => {
  needsPosix('owner files');
  const jobs = (value) => ({
    plain: [sql('rows', `select ${value} as n`), report()],
    adding: [sql('rows', `select ${value} as n`), append('rows', 'all.csv'), report('rows', { 'details.to': 'Other' })],
  });
  const desk = await deskOf(jobs(1), [], { '.~lock.book.xlsx#': '' });
  expect(outcomes(await desk.run('--all'))).toEqual(['adding waiting', 'plain waiting']);
  await desk.book({ ...sheetsOf(jobs(2)), Notes: [['mine']] });
  close(desk, '.~lock.book.xlsx#');
  const { runs } = await desk.json('due', 'book.xlsx');
  expect(Object.fromEntries(runs.map(({ job, error }) => [job, error]))).toEqual({
    plain: null,
    adding: expect.stringContaining('the step "rows" has changed'),
  });
  expect([await desk.cells('Report'), await desk.cells('Notes'), linesOf(desk, 'all.csv')]).toEqual([
    [['n'], [2]],
    [['mine']],
    ['1'],
  ]);
});

test('a loop and a called job wait together, and no round is repeated', async () => {
  needsPosix('owner files');
  const desk = await deskOf(
    {
      main: [
        sql('all', 'from range(1, 4) t(n)'),
        forEach('each', 'all'),
        call('part', { inside: 'each', details: 'var.n: {!row.n}' }),
      ],
      part: [
        sql('rows', 'select ${n} as n'),
        append('rows', 'all.csv'),
        step('out', 'write_file', { from: '${step_rows}', to: '{!job.n}.xlsx' }),
      ],
    },
    [variable('n', 0, { job: 'part' })],
    { '~$2.xlsx': '', '~$3.xlsx': '' },
  );
  expect(outcomes(await desk.run())).toEqual(['main waiting', 'part success', 'part waiting']);
  close(desk, '~$2.xlsx');
  expect((await desk.run('--resume')).code).toBe(3);
  close(desk, '~$3.xlsx');
  await desk.succeed('--resume');
  expect([outcomes(await history(desk)), linesOf(desk, 'all.csv'), await desk.cells('Data', '3.xlsx')]).toEqual([
    ['main success', 'part success', 'part success', 'part success'],
    ['1', '2', '3'],
    [['n'], [3]],
  ]);
});

test('slots that come while it waits follow catch_up', async () => {
  needsPosix('owner files');
  const steps = (to) => [sql('rows', 'select 1 as n'), report('rows', { 'details.to': to })];
  const desk = await scheduled(
    { all: steps('A'), latest: steps('B') },
    ['all', 'latest'].map((job) => ({ job, when: 'hourly', catch_up: job })),
    [],
    { [OWNER]: '' },
  );
  await due(desk, '04 08:30');
  for (const hour of ['09', '10', '11']) expect((await due(desk, `04 ${hour}:00`)).code).toBe(3);
  close(desk);
  const ran = await due(desk, '04 11:30');
  expect([ran.code, clocks(ran, 'all'), clocks(ran, 'latest'), missed(await history(desk))]).toEqual([
    0,
    ['04 09:00', '04 10:00', '04 11:00'],
    ['04 09:00', '04 11:00'],
    ['latest: 1 from 04 10:00 to 04 10:00, the job could not start yet, and a later slot took its place'],
  ]);
});

test('after a week it gives up, tells the handler, and can still be resumed', async () => {
  needsPosix('owner files');
  const desk = await deskOf({ load: LOAD, alert: { after: 'AFTER_FAIL(load)' } }, MARK, {
    'source.csv': 'id\n1\n',
    [OWNER]: '',
  });
  await desk.run();
  setClock(desk, Date.now() + 8 * 86_400_000);
  const ended = await desk.json('due', 'book.xlsx');
  expect([outcomes(ended), ended.run.error]).toEqual([
    ['alert success', 'load failed'],
    expect.stringMatching(/~\$book.xlsx.*waited 7 days/),
  ]);
  close(desk);
  await desk.succeed('--resume');
  expect([linesOf(desk, 'all.csv'), await desk.cells('Report')]).toEqual([['1'], [['id'], [1]]]);
});

test("a run is not carried on with another process's environment, and one that was given a secret fails at once", async () => {
  needsPosix('owner files');
  const desk = await deskOf(
    { job: [sql('rows', 'select 1 as n'), report('rows', { 'details.to': '{!env.SHEET}' }), say('${token}')] },
    [variable('token', '')],
    { [OWNER]: '', '.env': 'SHEET=Usual' },
  );
  expect(outcomes(await desk.run('--var', 'token=hunter2'))).toEqual(['job failed']);
  desk.env = { SHEET: 'Special' };
  await desk.run();
  close(desk);
  desk.env = {};
  expect((await desk.json('due', 'book.xlsx')).code).toBe(3);
  desk.env = { SHEET: 'Special' };
  expect([(await desk.json('due', 'book.xlsx')).code, await desk.cells('Special')]).toEqual([0, [['n'], [1]]]);
});

test.each(['book.xlsx', 'all.csv'])(
  'on Windows the lock on %s counts, and an owner file does not',
  async (windowsLock) => {
    const desk = await deskOf({ load: LOAD }, MARK, { 'source.csv': 'id\n1\n', [OWNER]: '' });
    tamper(desk, { windowsLock });
    const { code, run } = await desk.run();
    expect([code, run.error]).toEqual([3, expect.stringContaining(`${windowsLock} is open in another program`)]);
    tamper(desk, { windowsLock: 'none' });
    expect([(await desk.json('due', 'book.xlsx')).code, linesOf(desk, 'all.csv'), await desk.cells('Report')]).toEqual([
      0,
      ['1'],
      [['id'], [1]],
    ]);
  },
);
