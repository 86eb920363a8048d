import { readdirSync, renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Desk, deskWith } from '../support/desk';
import { logsOf } from '../support/steps';
import { needLibreOffice, shownByLibreOffice } from '../workbooks/support/libre-office';
import { all, Parts, withParts } from '../workbooks/support/parts';
import { structuralFaults } from '../workbooks/support/structure';

const LEEDS = 'book-branches/106 Leeds.xlsx';
const CHART = 'xl/charts/chart1.xml';

const init = (desk, name = 'book.xlsx') => desk.command('init', name, '--example', 'month-end');

async function monthEnd() {
  const desk = new Desk();
  expect((await init(desk)).stdout).toContain('Made book.xlsx and 30 workbooks in book-branches.');
  return desk;
}

const sum = (numbers) => Number(numbers.reduce((total, number) => total + number, 0).toFixed(2));

/** What the report should hold, from the files as ExcelJS reads them. An account's first digit gives its line. */
async function expectedReport(desk) {
  const budget = (await desk.cells('Budget')).slice(4);
  const report = [];
  for (const file of readdirSync(desk.path('book-branches'))) {
    const rows = await desk.cells(1, `book-branches/${file}`);
    const amountsOf = (digit) =>
      rows.flatMap((row) => (row.slice(0, 2).some((cell) => RegExp(`^${digit}\\d{3}$`).test(cell)) ? row[2] : []));
    const lines = [4, 5, 6, 7].map((digit) => sum(amountsOf(digit)));
    const profit = sum(lines);
    expect(rows.find(([label]) => /total/i.test(label))[2]).toEqual({
      formula: expect.stringMatching(/^SUM\(C\d:C\d+\)$/),
      result: profit,
    });
    const [, branch, region, planned] = budget.find(([code]) => file.startsWith(code));
    const variance = sum([profit, -planned]);
    report.push([branch, region, ...lines, profit, planned, variance, expect.closeTo(variance / planned, 9)]);
  }
  return report.sort((a, b) => a[8] - b[8]);
}

function expectChartDownTo(desk, row) {
  const parts = new Parts(desk.bytes());
  expect([structuralFaults(parts), parts.tables.Report, all(parts.xml(CHART), 'v')]).toEqual([[], `A22:J${row}`, []]);
  expect(all(parts.xml(CHART), 'f').map(({ textContent }) => textContent)).toEqual([
    'Report!$I$22',
    `Report!$A$23:$A$${row}`,
    `Report!$I$23:$I$${row}`,
  ]);
}

test('the report has the sums of the branch files, and its chart grows and shrinks with it', async () => {
  const desk = await monthEnd();
  expectChartDownTo(desk, 23);
  expect(structuralFaults(new Parts(desk.bytes(LEEDS)))).toEqual([]);
  const { problems, run } = await desk.succeed('--at', '2044-02-29');
  expect([problems, run.log.filter(({ level }) => level !== 'info')]).toEqual([[], []]);
  expect(logsOf({ run }).stacked).toEqual([
    expect.stringMatching(/the header is row 4.* Likewise in 29 more files/),
    expect.stringMatching(/"Total" row is left out.* Likewise in 29 more files/),
    expect.stringContaining('no column "Comment"'),
  ]);
  expect((await desk.cells('Report')).slice(22)).toEqual(await expectedReport(desk));
  expectChartDownTo(desk, 52);
  const report = await expectedReport(desk);
  expect(await desk.rows('summary', run.job)).toEqual(
    expect.arrayContaining([
      { Figure: 'Variance', Value: sum(report.map((row) => row[8])), Branch: null },
      { Figure: 'Worst variance', Value: report[0][8], Branch: report[0][0] },
    ]),
  );

  // Leeds closes. ExcelJS would drop the chart.
  rmSync(desk.path(LEEDS));
  const budget = new Parts(desk.bytes()).sheetPart('Budget');
  desk.write('book.xlsx', withParts(desk.bytes(), { [budget]: (xml) => xml.replace(/<row r="10".*?<\/row>/, '') }));
  await desk.succeed();
  expectChartDownTo(desk, 51);
});

test('a missing, doubled or faulty branch file is named, and the report stays as it was', async () => {
  const desk = await monthEnd();
  await desk.succeed();
  const before = desk.bytes();
  const york = 'book-branches/108 York.xlsx';
  desk.write('book-branches/108 York - Copy.xlsx', desk.bytes(york));
  renameSync(desk.path(LEEDS), desk.path('book-branches/Leeds.xlsx'));
  const misfiled = await desk.run();
  expect([misfiled.code, ...misfiled.steps.one_file_each.error.split('\n  ').slice(1)]).toEqual([
    1,
    'Code=106, Branch=Leeds, problem=no figures, files=',
    'Code=108, Branch=York, problem=more than one file, files=108 York - Copy.xlsx and 108 York.xlsx',
    'Code=, Branch=, problem=not in the budget, files=Leeds.xlsx\nThe rule: Each branch of the budget sends one file, and no other does.',
  ]);

  rmSync(desk.path('book-branches/108 York - Copy.xlsx'));
  rmSync(desk.path('book-branches/Leeds.xlsx'));
  for (const [row, check, shown] of [
    [[6000, null], 'no_blanks', 'file=106 Leeds.xlsx, Code=106, Account=6000, Amount='],
    [[9999, 5], 'known_accounts', 'file=106 Leeds.xlsx, unknown_account=9999'],
  ]) {
    await desk.book({ Sheet1: [['Account', 'Amount'], [4000, 100], row] }, { name: LEEDS });
    expect((await desk.run()).steps[check].error).toContain(shown);
  }
  expect(desk.bytes().equals(before)).toBe(true);
});

test("it touches no workbook or folder of the user's", async () => {
  const desk = await deskWith({ Data: [{ a: 1 }] }, { 'other-branches/mine.xlsx': 'mine' });
  const before = desk.bytes();
  expect(await Promise.all([init(desk), init(desk, 'other.xlsx')])).toMatchObject([
    { code: 2, stderr: expect.stringContaining('makes a workbook of its own') },
    { code: 2, stderr: expect.stringContaining('needs the name other-branches') },
  ]);
  expect([desk.bytes().equals(before), readdirSync(desk.folder, { recursive: true }).length]).toEqual([true, 3]);
});

test("LibreOffice works out the Summary from the report's rows", { tags: 'long' }, async (context) => {
  needLibreOffice(context);
  const desk = await monthEnd();
  await desk.succeed();
  const report = await expectedReport(desk);
  const pounds = (amount) => Math.round(Math.abs(amount)).toLocaleString('en');
  const shown = await shownByLibreOffice(desk, ['book.xlsx']);
  expect(shown('book.xlsx', 'Summary').map((line) => line.replace(/ ?"/g, ''))).toEqual(
    expect.arrayContaining([
      `Total profit,${pounds(sum(report.map((row) => row[6])))},`,
      `Variance,${pounds(sum(report.map((row) => row[8])))},`,
      `Worst variance,(${pounds(report[0][8])}),${report[0][0]}`,
    ]),
  );
});
