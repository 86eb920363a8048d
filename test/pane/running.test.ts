import { EventEmitter, once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { gate, needs, sheetsOf, supply } from '../jobs/support';
import { lacksChromium } from '../support/browser';
import { deskWith, ENDLESS, sql, step, variable } from '../support/desk';
import { PAYLOAD_LIMIT } from '../support/excel';
import { say, write } from '../support/steps';
import { inExcel } from './support';
import { choose, field, hasStatus, open, press, previewed, row, sees, seesNo, soon, tab, titles } from './user';

describe.skipIf(lacksChromium)('running from the pane', () => {
  test('jobs are listed by folder, searched, filtered by tag, drawn, and moved', async () => {
    const desk = await deskWith(
      sheetsOf({
        load: { folder: 'Sales', tags: 'daily', after: 'AFTER_SUCCESS(extract)' },
        extract: { folder: 'Sales', tags: 'daily, raw', steps: [say('fetch_orders')] },
        alert: { folder: 'Admin', after: 'AFTER_FAIL(extract | load)' },
      }),
    );
    const { page, excel } = await inExcel(desk);
    await sees(page, /Admin alert Not run yet Runs when extract or load fails Sales load/);
    await page.getByRole('searchbox').fill('FETCH');
    await titles(page).toEqual(['extract']);
    await page.getByRole('searchbox').fill('');
    await press(page, 'daily');
    await titles(page).toEqual(['load', 'extract']);
    await press(page, 'Run extract');
    await hasStatus(page, 'load', 'Succeeded');
    await press(page, 'daily');

    await tab(page, 'Graph');
    await page.getByLabel('load runs when extract succeeds').waitFor({ state: 'attached' });
    await press(page, /alert/);
    await choose(page, 'More about alert', 'Job settings');
    await field(page, 'Folder').fill('Ops/Night');
    await field(page, 'Tags').fill('pager');
    await press(page, 'Save');
    await sees(page, 'Ops / Night');
    expect(excel.cells('Jobs')[3].slice(0, 3)).toEqual(['alert', 'Ops/Night', 'pager']);
  });

  test('Run asks for variables in typed fields, and a dry run only counts', async () => {
    const desk = await deskWith({
      Steps: [
        sql('given', 'select ${id} id, ${day} as day, ${loud} loud, ${kept} kept'),
        write('save', 'given', 'a.csv'),
      ],
      Variables: [
        variable('id', 1),
        variable('day', '2027-01-04', { type: 'date' }),
        variable('loud', false),
        variable('kept', 'as it is'),
        variable('unused', 1),
      ],
    });
    const { page } = await inExcel(desk);
    const dialog = page.getByRole('dialog');
    await open(page, 'main');
    await press(page, 'Dry run');
    await press(dialog, 'Dry run');
    await sees(row(page, 'save'), 'Would add 1 row');
    expect(existsSync(desk.path('a.csv'))).toBe(false);

    await press(page, 'Run');
    await field(dialog, 'id').fill('many');
    expect(await dialog.innerText()).not.toContain('unused');
    await press(dialog, 'Run');
    await sees(dialog, /"many" is not a number/);
    await field(dialog, 'id').fill('12345678901234567891');
    expect(await field(dialog, 'day').getAttribute('type')).toBe('date');
    await field(dialog, 'day').fill('2027-02-03');
    await dialog.getByRole('switch', { name: 'loud' }).click();
    await press(dialog, 'Run');
    await soon(() => existsSync(desk.path('a.csv'))).toBe(true);
    expect(desk.text('a.csv')).toContain('12345678901234567891,2027-02-03,true,as it is');
  });

  test('steps show why they wait and how they fare, and run in part, resume and cancel', async () => {
    const desk = await deskWith([
      sql('base', 'from range(3)'),
      needs('late.csv', { depends_on: 'base' }),
      gate('go.csv', { depends_on: 'needs' }),
      sql('total', 'select sum(range) from ${step_base}'),
      sql('endless', `${ENDLESS} and exists (from \${step_total})`, { depends_on: 'gate' }),
    ]);
    const { page } = await inExcel(desk);
    const runPart = (extent, name) => choose(page, `Actions for ${name}`, `Run ${extent} this step`);
    await open(page, 'main');
    await sees(row(page, 'endless'), 'Uses total (from its code) After gate (stated)');
    await runPart('only', 'total');
    await sees(page, /A compatible previous execution is required.*Run to on "total"/);
    await runPart('to', 'base');
    await sees(row(page, 'base'), /3 rows · [\d.]+ m?s/);
    await runPart('only', 'total');
    await hasStatus(page, 'total', 'Succeeded');
    await hasStatus(page, 'base', 'Reused');

    await press(page, 'Run');
    await sees(row(page, 'needs'), /late\.csv/);
    await hasStatus(page, 'needs', 'Failed');
    supply(desk, 'late.csv');
    await press(page, 'Resume');
    await hasStatus(page, 'gate', 'Running');
    await tab(page, 'Graph');
    await page.getByLabel('total waits for base (from its code)').waitFor({ state: 'attached' });
    supply(desk, 'go.csv');
    await sees(page.locator('.box[data-status=running]'), 'endless');
    await press(page, 'Cancel');
    await sees(page, 'Cancelled · resumed');

    await tab(page, 'List');
    await runPart('from', 'total');
    await sees(page, 'Running · partial run');
    await hasStatus(page, 'endless', 'Running');
  });

  test('a result is paged, sorted, put in a sheet and downloaded', async () => {
    const query = `select range as n, if(range % 50 = 0, null, '0' || range) as code from range(250)`;
    const { page, excel } = await inExcel(await deskWith([sql('rows', query)]));
    await open(page, 'main');
    await press(page, 'Run');
    await hasStatus(page, 'rows', 'Succeeded');
    await choose(page, 'Actions for rows', 'See its result');
    await sees(page.locator('thead'), 'n number 0 – 249 code text · 5 empty 01 – 099');
    await press(page, 'Next page');
    await sees(page, '101–200 of 250 rows');
    await press(page, 'n');
    await press(page, 'n');
    await soon(() => page.locator('tbody tr').first().innerText()).toMatch(/^1\s+249\s+0249$/);

    await press(page, 'To new sheet');
    await sees(page, 'The rows are in the new sheet rows.');
    expect([excel.cells('rows').length, excel.cells('rows')[2]]).toEqual([251, [1, '01']]);
    const [download] = await Promise.all([page.waitForEvent('download'), choose(page, 'Download', 'CSV')]);
    expect(download.suggestedFilename()).toBe('rows.csv');
    expect(readFileSync(await download.path(), 'utf8')).toMatch(/^\ufeffn,code\r?\n0,\r?\n1,01\r?\n/);
  });

  test("a failed check's result says that it is the offenders", async () => {
    const desk = await deskWith([
      sql('rows', 'from range(3)'),
      step('ok', 'check', { from: '${step_rows}', code: 'range < 2' }),
    ]);
    await desk.run();
    const { page } = await inExcel(desk);
    await open(page, 'main');
    await choose(page, 'Actions for ok', 'See its result');
    await previewed(page).toEqual([['2']]);
    await sees(page, 'These are the rows that failed the check.');
  });

  test('History has headless runs, with their timeline, variables, log, errors and results', async () => {
    const desk = await deskWith(
      sheetsOf(
        {
          first: [sql('pick', 'select ${n} as n'), say('tell', 'n is ${n}')],
          second: { after: 'AFTER_SUCCESS(first)', steps: [needs('none.csv')] },
        },
        [variable('n', 1)],
      ),
    );
    const { page, excel } = await inExcel(desk);
    await tab(page, 'History');
    await sees(page, 'No runs yet');
    await desk.run('--var', 'n=7');
    await desk.run('--var', 'n=8', '--alone');
    await titles(page).toEqual(['first', 'second', 'first']);
    await sees(row(page, 'second'), /After another job.*none\.csv/);
    await open(page, 'second');
    await press(page, /^Steps!\w+4$/);
    await soon(() => excel.selection).toMatch(/^Steps!\w+4$/);
    await press(page, 'Back');

    await field(page, 'Status').selectOption('success');
    await titles(page).toEqual(['first', 'first']);
    await open(page, 'first');
    await sees(page, /Trigger By hand.*Steps pick 1 row.*Variables n 7 Log.*tell n is 7/);
    expect(await page.locator('.track').count()).toBe(2);
    await open(page, 'pick');
    await previewed(page).toEqual([['7']]);
  });

  test('100,000 rows go into the open workbook with progress, while the pane answers', { tags: 'long' }, async () => {
    const query = `select lpad(range::varchar, 7, '0') as code, '=1+1' as sum, range as n from range(100000)`;
    const desk = await deskWith([sql('rows', query), step('save', 'write_sheet', { from: '${step_rows}', to: 'Big' })]);
    const { page, excel } = await inExcel(desk);
    const user = new EventEmitter();
    const hasLooked = once(user, 'looked');
    excel.beforeBatch = (request) => request.includes('0060000') && hasLooked;
    await press(page, 'Run main');
    await sees(page, /Writing to Big: [1-9][\d,]+ of 100,000 rows/);
    await tab(page, 'History');
    await hasStatus(page, 'main', 'Running');
    user.emit('looked');
    await hasStatus(page, 'main', 'Succeeded');
    await seesNo(page, 'Writing to');
    const cells = excel.cells('Big');
    expect([cells.length, cells.at(-1)]).toEqual([100_001, ['0099999', '=1+1', 99_999]]);
    expect(excel.largestPayload).toBeLessThan(PAYLOAD_LIMIT);
  });
});
