import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { deskOf, needs, supply } from '../jobs/support';
import { sql, step } from '../support/desk';
import { needsPosix } from '../support/posix';
import { setClock } from '../support/tamper';
import { history } from './support';

const DAY = 86_400_000;
const rows = sql('rows', 'select 1 as n');

const hasResult = async (desk, { job, id }) =>
  (await desk.command('show', 'book.xlsx', job, 'rows', '--run', id)).code === 0;

test('old results go, but not those that a later run reads, resumes or waits with', async () => {
  needsPosix('owner files');
  const desk = await deskOf(
    {
      plain: [rows],
      failing: [rows, needs('in.csv', { depends_on: 'rows' })],
      waiting: [rows, step('out', 'write_sheet', { from: '${step_rows}', to: 'Report' })],
      other: {},
    },
    [],
    { '~$book.xlsx': '' },
  );
  const old = (await desk.run('--job', 'plain')).run;
  const { runs } = await desk.run('--job', 'plain', '--job', 'failing', '--job', 'waiting');
  // The resumed run has no results of its own, only those of the first.
  await desk.run('--job', 'failing', '--resume');
  setClock(desk, Date.now() + 6 * DAY);
  desk.env.RUN_WORKBOOK_KEEP_DAYS = '5';
  await desk.succeed('--job', 'other');
  expect(await Promise.all([old, ...runs].map((run) => hasResult(desk, run)))).toEqual([false, true, true, true]);
  supply(desk, 'in.csv');
  rmSync(desk.path('~$book.xlsx'));
  await desk.succeed('--job', 'failing', '--resume');
  expect(await desk.cells('Report')).toEqual([['n'], [1]]);
});

test('beyond their size the oldest go first, and after 400 days the runs themselves, but for the first', async () => {
  const desk = await deskOf({ job: [sql('rows', 'select md5(range::text) from range(20000)')] });
  const runs = [];
  for (let round = 0; round < 3; round++) runs.push((await desk.succeed()).run);
  setClock(desk, Date.now() + DAY);
  desk.env.RUN_WORKBOOK_KEEP_MB = '1.5';
  await desk.succeed();
  expect(await Promise.all(runs.map((run) => hasResult(desk, run)))).toEqual([false, false, true]);
  setClock(desk, Date.now() + 402 * DAY);
  const { run } = await desk.succeed();
  expect((await history(desk)).runs.map(({ id }) => id)).toEqual([run.id, runs[0].id]);
});
