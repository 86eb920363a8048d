import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { outcomes, say } from '../jobs/support';
import { history, scheduled, sheetsWith } from '../schedules/support';
import { lacksChromium } from '../support/browser';
import { serve } from '../support/companion';
import { sql, step, variable } from '../support/desk';
import { setClock } from '../support/tamper';
import { inBrowser, inExcel } from './support';
import { choose, field, open, press, row, sees, seesNo, soon, tab, titles } from './user';

const CHANGED = 'Some variables are added/updated/removed. May need to update the schedule.';
const JOBS = { sales: [say('${minimum}')] };

describe.skipIf(lacksChromium)('schedules in the pane', { tags: 'long' }, () => {
  test('one is made, paused, run and backfilled in the open workbook, which says that it is not saved', async () => {
    const desk = await scheduled(JOBS, [], [variable('minimum', 5)]);
    const { page, excel } = await inExcel(desk);
    await tab(page, 'Schedules');
    await press(page, 'New schedule');
    await field(page, 'When').fill('weekdys 8:30');
    await sees(page, 'Did you mean "weekdays"?');
    await field(page, 'When').fill('weekdays 8:30');
    await field(page, 'Time zone').fill('Asia/Tokyo');
    await sees(page.getByRole('status', { name: 'What that means' }), /^Every weekday at 08:30 (\w{3}.*?08:30 ?){3}$/);
    await sees(page, 'Current value: 5');
    await field(page, 'minimum').fill('50');
    await press(page, 'Save');
    await sees(row(page, 'sales'), /Every weekday at 08:30 Next: .*08:30 · Asia\/Tokyo minimum = 50/);
    await sees(page, /Schedules run the saved file, which differs.*The companion runs these/);
    const filled = () => excel.cells('Schedules').map((cells) => cells.filter((cell) => cell !== null));
    expect([filled()[0].at(-1), filled()[1]]).toEqual(['var.minimum', ['sales', 'weekdays 8:30', 'Asia/Tokyo', '50']]);

    await page.getByRole('switch', { name: 'sales is on' }).click();
    await sees(row(page, 'sales'), 'Paused');
    await open(page, 'sales');
    await press(page, 'Run now');
    await sees(page, /Succeeded.*By schedule sales.*Asia\/Tokyo.*minimum 50/);
    await press(page, 'Back');
    await choose(page, 'More about sales', 'Backfill');
    await field(page, 'First day').fill('2027-01-01');
    await field(page, 'Last day').fill('2027-01-04');
    await press(page, 'Run 2 slots');
    await sees(
      page.getByRole('list', { name: 'Recent runs' }),
      /4 Jan.*08:30 Succeeded · backfill.*1 Jan.*08:30 Succeeded · backfill/,
    );

    await desk.book({ ...sheetsWith(JOBS, [], [variable('minimum', 5)]), Schedules: excel.cells('Schedules') });
    await seesNo(page, 'Schedules run the saved file');
  });

  test('on a file, the warning comes with a changed variable and goes with a save, and the history has what was missed', async () => {
    const sheets = (minimum) =>
      sheetsWith(
        JOBS,
        [{ schedule: 'often', job: 'sales', when: 'hourly', 'var.minimum': 50 }],
        [variable('minimum', minimum)],
      );
    const desk = await scheduled({}, []);
    await desk.book(sheets(5));
    await desk.json('due', 'book.xlsx', '--at', new Date(Date.now() - 3 * 3_600_000).toISOString());
    const page = await inBrowser(await serve(desk, 'book.xlsx'));
    await sees(row(page, 'sales'), /Succeeded.*Next: /);
    await tab(page, 'History');
    await titles(page).toEqual(['sales', 'often']);
    await sees(row(page, 'often'), /Missed 2 slots from .* as nothing was running schedules then/);
    await desk.book(sheets(10));
    await tab(page, 'Schedules');
    await sees(row(page, 'often'), CHANGED);
    await open(page, 'often');
    await press(page, 'Edit');
    await sees(page, 'Current value: 10');
    await press(page, 'Save');
    await sees(page, 'Next times');
    await seesNo(page, CHANGED);
    await press(page, 'Edit');
    await field(page, 'Name').fill('renamed');
    await press(page, 'Save');
    await titles(page).toEqual(['renamed']);
  });

  test('a slot and a command write through the pane, and rows that are closed unsaved are written again', async () => {
    const steps = [
      step('source', 'read_file', { from: 'source.csv' }),
      sql('new', 'from ${step_source} where id > ${mark}'),
      step('report', 'write_sheet', { from: '${step_new}', to: 'Report', details: 'if_empty: keep' }),
      step('back', 'read_sheet', { from: 'Report', depends_on: 'report' }),
      step('mark', 'set_variable', { code: 'select max(id) from ${step_back}' }),
    ];
    const desk = await scheduled(
      { load: steps },
      [{ job: 'load', when: 'hourly' }],
      [variable('mark', 0, { keep: 'success' })],
      { 'source.csv': 'id\n1\n', '~$book.xlsx': '' },
    );
    const before = desk.bytes();
    setClock(desk, '2027-01-04T08:30Z');
    const { page, excel, companion } = await inExcel(desk);
    await tab(page, 'Schedules');
    await sees(page, 'The companion does not run these schedules yet');
    await press(page, 'Run them here');
    await soon(async () => (await companion.call('schedules')).body.schedules[0].looked).toBeTruthy();
    setClock(desk, '2027-01-04T09:00Z');
    await soon(() => companion.output.stdout).toMatch(/load +success/);
    expect(excel.cells('Report')).toEqual([['id'], [1]]);

    desk.write('source.csv', 'id\n1\n2\n');
    const { code, run } = await desk.run();
    expect([code, run.status, excel.cells('Report'), desk.bytes().equals(before)]).toEqual([
      0,
      'success',
      [['id'], [2]],
      true,
    ]);

    await companion.stop();
    rmSync(desk.path('~$book.xlsx'));
    const { log } = await desk.succeed();
    expect([await desk.cells('Report'), log]).toEqual([
      [['id'], [2]],
      expect.arrayContaining([expect.stringContaining('was closed without saving the 1 row')]),
    ]);
    expect([(await desk.succeed()).log.join(), new Set(outcomes(await history(desk)))]).toEqual([
      expect.not.stringContaining('without saving'),
      new Set(['load success']),
    ]);
  });
});
