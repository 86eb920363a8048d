import { DateTime } from 'luxon';
import { expect, test } from 'vitest';
import { deskOf, needs, said, say, supply } from '../jobs/support';
import { livePort } from '../live/ports';
import { inExcel } from '../pane/support';
import { clocks, due, runsAt, scheduled, soon } from '../schedules/support';
import { lacksChromium } from '../support/browser';
import { serve } from '../support/companion';
import { deskWith, step, variable } from '../support/desk';
import { setClock } from '../support/tamper';
import { sales, write } from '../workbooks/support/jobs';

const formula = (text, result: unknown = 'as last saved') => ({ formula: text, result });
const WEEK_AGO = formula('TEXT(TODAY()-7,"yyyy-mm-dd")');

test("a variable's formula is calculated for the run's clock, and one that cannot be is a problem in its cell", async () => {
  const book = (value) => ({ Steps: [say('${since}')], Variables: [variable('since', value)] });
  const desk = await deskWith(book(WEEK_AGO));
  desk.env.ETL_TZ = 'Pacific/Auckland';
  expect(said(await desk.succeed('--at', '2027-01-04T23:30Z'), 'main')).toBe('2026-12-29');
  await desk.book(book(formula('CUBEVALUE("a")', 5)));
  expect(said(await desk.succeed(), 'main')).toBe('5');
  await desk.book(book(formula('CUBEVALUE(TODAY())', 5)));
  expect(await desk.run()).toMatchObject({
    code: 2,
    problems: [expect.stringMatching(/^Variables!C2: the formula uses CUBEVALUE, .* Change the formula/)],
  });
});

test("each slot that is caught up has its own day, in a variable, a step's cell and a schedule's value", async () => {
  const desk = await scheduled(
    { job: [say(formula('"${since} ${given} "&DAY(TODAY())'))] },
    [
      {
        job: 'job',
        when: 'daily 02:00',
        catch_up: 'all',
        timezone: 'Asia/Tokyo',
        'var.given': formula('WEEKDAY(TODAY())'),
      },
    ],
    [variable('since', WEEK_AGO), variable('given', 0)],
  );
  await due(desk, '04 16:00');
  const { runs } = await due(desk, '06 16:00');
  expect(runs.map((run) => said({ runs: [run] }, 'job'))).toEqual(['2026-12-29 3 5', '2026-12-30 4 6']);
});

test('a run that is resumed days later has the values of its first clock', async () => {
  const desk = await deskOf(
    { main: [say('${since}'), needs('late.csv'), step('again', 'log', { code: '${since}!', depends_on: 'needs' })] },
    [variable('since', WEEK_AGO)],
  );
  expect((await desk.run('--at', '2020-03-08')).code).toBe(1);
  supply(desk, 'late.csv');
  expect((await desk.succeed('--resume')).log).toContain('2020-03-01!');
});

test('a kept value outlasts the day on which its formula gave the first, but not an edit of the formula', async () => {
  const book = (start) => ({
    Steps: [say('${mark}'), step('mark', 'set_variable', { var_value: '${mark}+' })],
    Variables: [variable('mark', start, { keep: 'success' })],
  });
  const desk = await deskWith(book(WEEK_AGO));
  expect(said(await desk.succeed('--at', '2027-01-08'), 'main')).toBe('2027-01-01+');
  expect(said(await desk.succeed('--at', '2027-01-09'), 'main')).toBe('2027-01-01++');
  await desk.book(book(formula('TEXT(TODAY()-1,"yyyy-mm-dd")')));
  expect(said(await desk.succeed('--at', '2027-01-09'), 'main')).toBe('2027-01-08+');
});

test('a job that follows another sees a formula on what that one wrote', async () => {
  const desk = await deskOf(
    { load: write('out', sales(3), 'Report'), tell: { after: 'AFTER_SUCCESS(load)', steps: [say('${total}')] } },
    [variable('total', formula('SUM(INDIRECT("Report!B:B"))', 0), { job: 'tell' })],
  );
  expect(said(await desk.succeed('--job', 'load'), 'tell')).toBe('60');
});

test.skipIf(lacksChromium)(
  "in Excel, a run for another day takes the clock's formulas from the saved file",
  async () => {
    const { workbooks } = await livePort({
      Steps: [say()],
      Variables: [variable('since', WEEK_AGO), variable('two', formula('1+1', 2))],
    });
    const [, { rows }] = await workbooks.at(DateTime.fromISO('2020-03-08')).grids();
    expect([2, 3].map((row) => rows.get(row).get(3).text)).toEqual(['2020-03-01', '2']);
  },
);

test("a companion that runs for days calculates a schedule's cells again each day", async () => {
  const desk = await scheduled({ job: {} }, [
    { job: 'job', when: 'hourly', enabled: formula('DAY(TODAY())=5', false) },
  ]);
  setClock(desk, '2027-01-04T08:30Z');
  const companion = await serve(desk, 'book.xlsx');
  const isCounting = () => soon(async () => (await companion.call('schedules')).body.schedules[0].looked);
  await isCounting().toBeFalsy();
  setClock(desk, '2027-01-05T08:30Z');
  await isCounting().toBeTruthy();
  setClock(desk, '2027-01-05T09:00Z');
  await soon(async () => clocks({ runs: await runsAt(companion) })).toEqual(['05 09:00']);
});

test.skipIf(lacksChromium)(
  'once a job has written through the pane, a formula has the value that Excel shows',
  { tags: 'long' },
  async () => {
    const desk = await deskOf(
      { load: write('out', sales(1), 'Report'), tell: { after: 'AFTER_SUCCESS(load)', steps: [say('${twice}')] } },
      [variable('twice', formula('Z9*2', 0), { job: 'tell' })],
      { '~$book.xlsx': '' },
    );
    const { excel } = await inExcel(desk);
    await excel.type('Variables!Z9', 21);
    // The stand-in works out only the formulas that are typed into it.
    await excel.type('Variables!C2', '=Z9*2');
    await desk.succeed('--job', 'load');
    const { runs } = await desk.json('history', 'book.xlsx', '--job', 'tell');
    expect(runs.map(({ variables }) => variables)).toEqual([{ twice: 42 }]);
  },
);
