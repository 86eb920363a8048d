import { describe, expect, test } from 'vitest';
import { lacksChromium } from '../support/browser';
import { deskWith, sql, step, variable } from '../support/desk';
import { inExcel } from './support';
import { field, hasStatus, open, press, previewed, row, sees, seesNo, soon, tab, titles } from './user';

const deskWithJob = () =>
  deskWith({
    Steps: [
      sql('orders', `select 'North' as region, 5 as "unit price"`),
      sql('totals', 'from ${step_orders} where "unit price" >= ${minimum}'),
      step('save', 'write_sheet', { from: '${step_totals}', to: 'Out', depends_on: 'orders' }),
      step('last_id', 'set_variable', { code: '${last_id} + 1' }),
    ],
    Variables: [
      variable('minimum', 1),
      variable('last_id', 0, { keep: 'success' }),
      variable('api_token', 'hush', { variable_scope: 'global' }),
    ],
    Schedules: [{ schedule: 'nightly', job: 'main', when: 'daily 02:00', 'var.minimum': 3 }],
  });

const code = (page) => page.locator('.cm-content');

describe.skipIf(lacksChromium)('editing in the pane', { tags: 'long' }, () => {
  test('of a long sheet only the typed rows are read at once, and the rest soon after or for a run', async () => {
    const steps = Array.from({ length: 400 }, (_, at) => ({
      ...sql(`s${at}`, 'select 1 as n'),
      job: at ? 'long' : 'short',
    }));
    const desk = await deskWith(steps);
    const { page, excel } = await inExcel(desk);
    const typeUnannounced = (cell, text) => {
      excel.book.enter(...excel.place(cell), () => text);
      excel.book.events.length = 0;
    };
    await tab(page, 'Problems');
    await excel.type('Steps!C300', 'select ${first}');
    await sees(page, '"first"');
    const answer = page.waitForRequest((request) => /second/.test(request.postData() ?? ''));
    typeUnannounced('Steps!C200', 'select ${sorted}');
    await excel.type('Steps!C301', 'select ${second}');
    expect((await answer).postData()).not.toContain('first');
    await sees(page, /"sorted".*"first".*"second"/);

    await tab(page, 'Jobs');
    typeUnannounced('Steps!C2', 'select 2 as n');
    const { promise: seen, resolve } = Promise.withResolvers();
    await page.route(/\/runs\??$/, (route) => seen.then(() => route.continue()));
    await press(page, 'Run short');
    await hasStatus(page, 'short', 'Starting');
    resolve(null);
    await hasStatus(page, 'short', 'Succeeded');
    expect(await desk.rows('s0', 'short')).toEqual([{ n: 2 }]);
  });

  test('problems follow the cells, a click selects the cell, and a selected row opens its step', async () => {
    const { page, excel } = await inExcel(await deskWithJob());
    await tab(page, 'Problems');
    await seesNo(page, /error/);
    await excel.type('Steps!C3', 'select ${minimun}');
    await sees(row(page, 'Steps!C3'), 'Unknown variable "minimun". Did you mean "minimum"?');
    await open(page, 'Steps!C3');
    await soon(() => excel.selection).toBe('Steps!C3');
    await excel.type('Steps!C3', 'select ${minimum}');
    await seesNo(page, 'minimun');

    await tab(page, 'History');
    await excel.select('Steps!A2');
    await sees(code(page), `select 'North'`);
    await code(page).fill('select 2');
    await excel.select('Steps!B4');
    await soon(() => field(page, 'Name').inputValue()).toBe('save');
    await excel.select('Steps!B2');
    await sees(page, /not saved.*select 2/);
  });

  test("a step's connection is tried as it stands in the form, and a typed secret stays out of that", async () => {
    const desk = await deskWith(
      [
        sql('orders', 'select 1', { 'details.connection': 'sqlite:shop.db' }),
        step('call', 'http', { from: 'https://example.com', details: 'headers: Authorization: Bearer hush' }),
      ],
      { 'shop.db': '' },
    );
    const { page } = await inExcel(desk);
    await open(page, 'main');
    await open(page, 'orders');
    await press(page, 'Test connection');
    await sees(page, 'Connected to shop.db, which is SQLite 3.');
    await field(page, 'Connection').fill('sqlite:shpo.db');
    await seesNo(page, 'Connected to');
    await press(page, 'Test connection');
    await sees(page, 'There is no file shpo.db. Did you mean shop.db?');
    await press(page, 'Back');
    await open(page, 'call');
    await sees(page, 'Authorization: ********');
  });

  test('the editor completes, inserts at the cursor, tries a draft, and saves its row', async () => {
    const { page, excel } = await inExcel(await deskWithJob());
    const complete = async (typed, offered) => {
      await page.keyboard.type(typed);
      await page.getByRole('option', { name: offered }).first().click();
    };
    await open(page, 'main');
    await open(page, 'totals');
    await press(page, 'Debug run');
    await previewed(page).toEqual([['North', '5']]);
    expect(await page.getByRole('button', { name: /^Insert (orders|totals|save)$/ }).allInnerTexts()).toEqual([
      'orders',
    ]);
    const before = excel.cells('Steps');

    await code(page).fill('');
    await complete('select uni', 'unit price');
    await complete(' * ${mini', '${minimum}');
    await page.keyboard.type(' * 3 as cost from  o');
    for (const key of ['Escape', 'ArrowLeft', 'ArrowLeft']) await page.keyboard.press(key);
    await press(page, 'Insert orders');
    const draft = 'select "unit price" * ${minimum} * 3 as cost from ${step_orders} o';
    await sees(code(page), draft);
    await page.keyboard.press('Control+Enter');
    await previewed(page).toEqual([['15']]);
    expect([excel.cells('Steps'), excel.sheetNames.includes('Out')]).toEqual([before, false]);

    await page.keyboard.press('Control+s');
    await seesNo(page, 'not saved');
    before[2][2] = draft;
    expect(excel.cells('Steps')).toEqual(before);

    await code(page).fill('from ${step_order}');
    await sees(page, /Did you mean "(step_)?orders"/);
    excel.protect('Steps');
    await press(page, 'Save');
    await sees(page.getByRole('alert'), /protected/);
    await press(page, 'Discard');
    await sees(code(page), draft);
  });

  test('a new step is not scolded for an empty field, and a setting that a failure advises comes into view', async () => {
    const desk = await deskWith([step('old', 'read_file', { from: 'bank.csv' })], { 'bank.csv': 'day\n03/12/2026\n' });
    const { page } = await inExcel(desk);
    await open(page, 'main');
    await press(page, 'Add step');
    await field(page, 'Type').selectOption('read_file');
    await field(page, 'Description').fill('The statement');
    const checked = page.waitForResponse(/drafts\/check/);
    await field(page, 'Name').fill('bank');
    expect(await (await checked).text()).toContain('needs the setting');
    await press(page, 'More settings');
    await sees(page, 'Date order');
    await seesNo(page, 'needs the setting');
    await press(page, 'More settings');
    await seesNo(page, 'Date order');

    await field(page, 'File').fill('bank.csv');
    await press(page, 'Debug run');
    const debug = page.getByRole('region', { name: 'Debug run' });
    await sees(debug, /nothing changed The dates in column "day"/);
    await field(page, 'Date order').selectOption('dmy');
    await press(page, 'Debug run');
    await previewed(page).toEqual([['2026-12-03']]);
    await press(page, 'Discard');

    await press(page, 'Back');
    await press(page, 'Run');
    await hasStatus(page, 'old', 'Failed');
    await open(page, 'old');
    await sees(page, 'In the last run, the dates');
    await field(page, 'Date order').selectOption('dmy');
    await press(page, 'Save');
    await seesNo(page, 'not saved');
    await seesNo(page, 'In the last run');
  });

  test("a loop's failure shows once, under its step's description, and a new step is offered the loop", async () => {
    const desk = await deskWith([
      sql('rows', 'select 900 as amount'),
      step('each', 'for_each', { from: '${step_rows}' }),
      step('ok', 'check', { code: '{!row.amount} < 500', inside: 'each', description: 'No claim is over the limit' }),
    ]);
    const { page } = await inExcel(desk);
    await open(page, 'main');
    await press(page, 'Run');
    await hasStatus(page, 'each', 'Failed');
    await sees(row(page, 'ok'), /No claim is over the limit.*not true/);
    await seesNo(row(page, 'each'), 'not true');
    await press(page, 'Add step');
    expect(await field(page, 'Inside').selectOption('each')).toEqual(['each']);
  });

  test('renaming a step or a variable updates every reference', async () => {
    const { page, excel } = await inExcel(await deskWithJob());
    await open(page, 'main');
    await open(page, 'orders');
    await field(page, 'Name').fill('totals');
    await press(page, 'Save');
    await sees(page, /already/);
    await field(page, 'Name').fill('sales');
    await press(page, 'Save');
    await seesNo(page, 'not saved');

    await tab(page, 'Variables');
    await open(page, 'minimum');
    await field(page, 'Name').fill('floor');
    await press(page, 'Save');
    await titles(page).toContain('floor');
    expect(['Steps!A2', 'Steps!C3', 'Schedules!D1'].map((cell) => excel.cell(cell).value)).toEqual([
      'sales',
      'from ${step_sales} where "unit price" >= ${floor}',
      'var.floor',
    ]);
    expect(excel.cells('Steps').flat()).not.toContain('orders');
  });

  test('variables show their cell, current value and last use, can be set and reset, and hide secrets', async () => {
    const { page, excel } = await inExcel(await deskWithJob());
    await press(page, 'Run main');
    await press(page.getByRole('dialog'), 'Run');
    await hasStatus(page, 'main', 'Succeeded');
    await tab(page, 'Variables');
    await sees(page, /Global api_token Hidden.*Every job minimum 1 Last used/);
    await sees(row(page, 'last_id'), /kept 1 In the cell: 0 Last used .* as 0/);
    await open(page, 'api_token');
    await sees(page, 'Current value: Hidden');
    expect(await page.content()).not.toContain('hush');
    expect(await field(page, 'Value in the cell').inputValue()).not.toContain('hush');
    await press(page, 'Back');

    await open(page, 'last_id');
    await field(page, 'Current value').fill('40');
    await press(page, 'Keep this value');
    await press(page, 'Back');
    await sees(row(page, 'last_id'), /kept 40/);
    await open(page, 'last_id');
    await press(page, 'Reset');
    await sees(page, 'The next run starts from the cell.');
    await field(page, 'Value in the cell').fill('7');
    await press(page, 'Save');
    await sees(row(page, 'last_id'), /^last_id 7/);
    expect(excel.cell('Variables!C3').value).toBe(7);
  });
});
