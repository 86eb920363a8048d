import { describe, expect, test } from 'vitest';
import { lacksChromium } from '../support/browser';
import { serve } from '../support/companion';
import { deskWith, sql, step } from '../support/desk';
import { inBrowser, inExcel } from './support';
import { button, field, hasStatus, open, press, previewed, row, sees, seesNo, soon, tab, titles } from './user';

const DATA = [
  ['zip', 'amount'],
  ['00123', 5],
  ['99501', 7],
];

describe.skipIf(lacksChromium)('a workbook with no definitions', { tags: 'long' }, () => {
  test('takes an example, which runs into the open workbook and leaves the file alone', async () => {
    const desk = await deskWith({ Data: DATA });
    const saved = desk.bytes();
    const { page, excel } = await inExcel(desk, { trusts: false });
    await open(page, 'Starter');
    await press(page, 'Run sales');
    await press(page.getByRole('dialog'), 'Run');
    await hasStatus(page, 'sales', 'Succeeded');
    expect(excel.sheetNames.toSorted()).toEqual([
      'Data',
      'Jobs',
      'Report',
      'Schedules',
      'Steps',
      'Targets',
      'Variables',
    ]);
    expect(
      excel
        .cells('Report')
        .map(([region]) => region)
        .sort(),
    ).toEqual(['East', 'North', 'South', 'West', 'region']);
    expect(desk.bytes().equals(saved)).toBe(true);
  });

  test('gets a first job from the selected table, which reads unsaved cells', async () => {
    const { page, excel } = await inExcel(await deskWith({ Data: DATA }), { trusts: false });
    await excel.select('Data!F9');
    await open(page, 'Start from the selected table');
    await sees(page, 'No data is selected');
    excel.addTable('Orders', 'Data!A1:B3');
    await excel.select('Data!B2');
    await open(page, 'Start from the selected table');
    await excel.type('Data!B3', 70);
    await press(page, /^Run \w+$/);
    await sees(page, 'Succeeded');
    expect(excel.cells(excel.sheetNames.at(-1))).toEqual([...DATA.slice(0, 2), ['99501', 70]]);
  });

  test('gets empty sheets and a new job in a browser, saved to the file for the command line', async () => {
    const desk = await deskWith({ Data: DATA });
    const page = await inBrowser(await serve(desk, 'book.xlsx'));
    await open(page, 'Add empty sheets');
    await sees(page, 'No jobs yet');
    expect(await page.getByRole('tab').last().innerText()).not.toMatch(/\d/);
    await press(page, 'New job');
    await field(page, 'Name').fill('monthly');
    await field(page, 'Folder').fill('Finance');
    await field(page, 'Tags').fill('close');
    await press(page, 'Next: its first step');
    await field(page, 'Name').fill('data');
    await field(page, 'Type').selectOption('read_sheet');
    await page.getByRole('textbox').nth(1).fill('Data');
    await press(page, 'Save');
    await sees(page, 'Finance · Runs by hand');
    expect(page.url()).not.toContain('token');

    await desk.succeed();
    expect((await desk.json('history', 'book.xlsx', '--tag', 'close', '--folder', 'Finance')).runs).toHaveLength(1);
    await hasStatus(page, 'data', 'Succeeded');
    await open(page, 'data');
    await press(page, 'See its result');
    await previewed(page).toEqual([
      ['00123', '5'],
      ['99501', '7'],
    ]);
    await tab(page, 'Jobs');
    await desk.book({ Steps: [sql('x', 'select 1', { job: 'saved_elsewhere' })] });
    await titles(page).toEqual(['saved_elsewhere']);
  });
});

describe.skipIf(lacksChromium)('the pane says what is in the way', { tags: 'long' }, () => {
  const STEPS = [
    step('rows', 'read_file', { from: 'in.csv' }),
    step('save', 'write_sheet', { from: '${step_rows}', to: 'Out' }),
  ];
  const deskWithJob = () => deskWith({ Steps: STEPS, Out: [] }, { 'in.csv': 'n\n1\n' });

  test('an unsaved, a OneDrive and an untrusted workbook', async () => {
    const desk = await deskWithJob();
    const { page, excel } = await inExcel(desk, { url: '', trusts: false });
    const cannotRun = async () => expect(await button(page, 'Run main').isDisabled()).toBe(true);
    await sees(page, 'Save the workbook to run its jobs.');
    await cannotRun();

    excel.url = 'https://contoso.example/Shared%20Documents/book.xlsx';
    await field(page, 'Path on this computer').fill(desk.path('in.csv'));
    await press(page, 'Link');
    await sees(page, 'The open workbook is book.xlsx, and that file is in.csv');
    await cannotRun();
    await field(page, 'Path on this computer').fill(`"${desk.path()}"`);
    await press(page, 'Link');

    await sees(page, /not trusted yet.*Reads in\.csv Writes book\.xlsx/);
    await cannotRun();
    await press(page, 'Trust this workbook');
    await press(page, 'Run main');
    await soon(() => excel.cells('Out')).toEqual([['n'], [1]]);
  });

  test('a protected sheet, a cell being edited, and a companion that goes and comes back', async () => {
    const desk = await deskWithJob();
    const { page, excel, companion } = await inExcel(desk);
    await open(page, 'main');
    excel.protect('Out');
    await press(page, 'Run');
    await sees(row(page, 'save'), /protected/);

    excel.protect('Out', false);
    excel.beginCellEdit();
    await press(page, 'Resume');
    await sees(page, 'A cell is being edited.');
    expect(excel.cells('Out')).toEqual([]);
    excel.endCellEdit();
    await hasStatus(page, 'save', 'Succeeded');
    await seesNo(page, 'A cell is being edited.');

    await companion.stop('SIGKILL');
    await sees(page, 'The companion is not running.');
    await tab(page, 'Graph');
    await sees(page.locator('.graph'), /rows.*save/);
    await serve(desk, '--port', companion.port);
    await seesNo(page, 'The companion is not running.');
    desk.write('in.csv', 'n\n2\n');
    await press(page, 'Run');
    await soon(() => excel.cells('Out')).toEqual([['n'], [2]]);
  });

  test('a browser without the token, and a view that breaks', async () => {
    const companion = await serve(await deskWithJob(), 'book.xlsx');
    const page = await inBrowser({ ...companion, token: 'wrong' });
    await sees(page, 'This page needs your token');
    await field(page, 'Token').fill(companion.token);
    await press(page, 'Continue');
    await titles(page).toEqual(['main']);

    await page.route(/\/variables\?/, (route) => route.fulfill({ json: { variables: [null] } }));
    await tab(page, 'Variables');
    await sees(page, 'This view cannot be shown');
    await tab(page, 'Jobs');
    await titles(page).toEqual(['main']);
  });
});
