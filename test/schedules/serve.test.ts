import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { gate, outcomes, say, supply } from '../jobs/support';
import { serve } from '../support/companion';
import { ENDLESS, sql, step } from '../support/desk';
import { needsPosix } from '../support/posix';
import { script } from '../support/steps';
import { setClock } from '../support/tamper';
import { history, missed, runsAt, scheduled, sheetsWith, short, soon } from './support';

/** Once the companion has looked at the workbook's schedules as they are now. */
const counting = (companion, book = 'book.xlsx') =>
  soon(async () =>
    (await (await companion.send(`workbooks/${book}/schedules`)).json()).schedules.every(({ looked }) => looked),
  ).toBe(true);

const ran = (companion, book?) =>
  soon(async () => (await runsAt(companion, book)).map(({ job, clock, status }) => `${job} ${short(clock)} ${status}`));

test('it survives sleep, a clock that is put back, a save, a broken save and a restart', async () => {
  const sheets = (job) => sheetsWith({ [job]: {} }, [{ schedule: 'often', job, when: 'hourly' }]);
  const desk = await scheduled({}, []);
  await desk.book(sheets('one'));
  setClock(desk, '2027-01-04T08:30Z');
  const companion = await serve(desk, 'book.xlsx');
  await counting(companion);
  setClock(desk, '2027-01-04T11:10Z');
  await ran(companion).toEqual(['one 04 11:00 success']);

  setClock(desk, '2027-01-04T10:50Z');
  await soon(async () => (await companion.call('schedules')).body.schedules[0].looked).toContain('T10:50');
  desk.write('book.xlsx', 'half a file');
  await soon(() => companion.output.stderr).toContain('book.xlsx');
  setClock(desk, '2027-01-04T13:00Z');
  await desk.book(sheets('two'));
  await ran(companion).toEqual(['one 04 11:00 success', 'two 04 13:00 success']);
  expect((await companion.stop()).code).toBe(0);

  setClock(desk, '2027-01-04T14:20Z');
  const again = await serve(desk);
  await ran(again).toHaveLength(3);
  expect(missed(await history(desk)).sort()).toEqual([
    expect.stringMatching(/^often: 1 from 04 12:00 to 04 12:00, it could not run then \(.*book\.xlsx/),
    'often: 2 from 04 09:00 to 04 10:00, nothing was running schedules then, and catch_up is latest',
    expect.stringMatching(/^often: it cannot run: .*book\.xlsx/),
  ]);
  expect((await desk.command('serve', '--forget', 'book.xlsx')).stdout).toContain('no longer runs');
  expect((await again.call('schedules')).body).toMatchObject({ isServed: false, schedules: [{ looked: null }] });
});

test('runaway jobs and a broken workbook hold up no other, and a second serve hands its workbook over', async () => {
  const spin = [1, 2, 3, 4].map((n) => script(`js${n}`, 'for (;;);'));
  const runaways = { query: [1, 2, 3, 4].map((n) => sql(`q${n}`, ENDLESS)), spin };
  const desk = await scheduled(
    runaways,
    Object.keys(runaways).map((job) => ({ job, when: 'every second' })),
    [],
    { 'bad.xlsx': 'no' },
  );
  const companion = await serve(desk, 'bad.xlsx', 'book.xlsx');
  expect(companion.output.stderr).toMatch(/bad\.xlsx.*left out/);
  await soon(async () => outcomes({ runs: await runsAt(companion) })).toEqual(
    expect.arrayContaining(['query running', 'spin running']),
  );
  await desk.book(
    sheetsWith({ good: [sql('rows', 'select 1'), script('js', 'return 1')] }, [{ job: 'good', when: '* * * * * *' }]),
    { name: 'good.xlsx' },
  );
  expect((await desk.command('serve', 'good.xlsx')).stdout).toContain('running already');
  await soon(async () => (await runsAt(companion, 'good.xlsx'))[0]?.status).toBe('success');
});

test('a job that takes its process down with it leaves the schedules running', async () => {
  needsPosix('programs');
  const desk = await scheduled({ job: [gate('go.csv')], alert: { after: 'AFTER_FAIL(job)' } }, [
    { job: 'job', when: 'every second', overlap: 'skip' },
  ]);
  const companion = await serve(desk, 'book.xlsx');
  await soon(async () => (await runsAt(companion))[0]?.status).toBe('running');
  process.kill(Number(execFileSync('pgrep', ['-P', String(companion.pid)])), 'SIGKILL');
  supply(desk, 'go.csv');
  await soon(async () => outcomes({ runs: await runsAt(companion) })).toEqual(
    expect.arrayContaining(['alert success', 'job interrupted', 'job success']),
  );
  expect(companion.output.stderr).toContain('ended with SIGKILL');
});

test('at SIGTERM a run may finish, one that does not is interrupted, and what they set off runs next time', async () => {
  const desk = await scheduled(
    {
      quick: [gate('go.csv')],
      slow: [gate('never.csv')],
      next: { after: 'AFTER_SUCCESS(quick)' },
      alert: { after: 'AFTER_FAIL(slow)' },
    },
    ['quick', 'slow'].map((job) => ({ job, when: 'hourly' })),
  );
  setClock(desk, '2027-01-04T08:30Z');
  await desk.json('due', 'book.xlsx');
  setClock(desk, '2027-01-04T09:00Z');
  const companion = await serve(desk, 'book.xlsx');
  await ran(companion).toEqual(['quick 04 09:00 running', 'slow 04 09:00 running']);
  const stopping = companion.stop();
  supply(desk, 'go.csv');
  expect((await stopping).code).toBe(0);
  expect(outcomes(await history(desk))).toEqual(['alert queued', 'next queued', 'quick success', 'slow interrupted']);
  expect(outcomes(await desk.json('due', 'book.xlsx'))).toEqual(['alert success', 'next success']);
});

test('it meets files as they arrive, and carries on a waiting run of a workbook that it does not serve', async () => {
  needsPosix('owner files');
  const archive = step('archive', 'move_file', { from: '{!system.TRIGGER_FILE}', to: 'done/' });
  const desk = await scheduled({ job: [say(), archive] }, [{ job: 'job', when: 'file in/*.csv' }], [], {
    '~$other.xlsx': '',
  });
  const companion = await serve(desk, 'book.xlsx');
  supply(desk, 'in/a.csv');
  const steps = [sql('rows', 'select 1 as n'), step('out', 'write_sheet', { from: '${step_rows}', to: 'Report' })];
  await desk.book(sheetsWith({ job: steps }, [{ job: 'job', when: 'every second' }]), { name: 'other.xlsx' });
  expect((await desk.json('other.xlsx')).code).toBe(3);
  rmSync(desk.path('~$other.xlsx'));
  await soon(() => companion.output.stdout).toMatch(/(?=.*other\.xlsx +job +success)(?=.*book\.xlsx +job +success)/s);
  expect([desk.text('done/a.csv'), outcomes(await desk.json('history', 'other.xlsx'))]).toEqual([
    'n\n1\n',
    ['job success'],
  ]);
});
