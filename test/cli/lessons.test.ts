import { appendFileSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Desk, deskWith } from '../support/desk';
import { examplesIn, named, page } from './pages';

/** Types each row over the one of its name, or below the last. */
async function enter(desk, name, [header, ...rows]) {
  const workbook = await desk.open('sales.xlsx');
  const sheet = workbook.getWorksheet(name);
  const columns = header.map((title) => sheet.getRow(1).values.indexOf(title));
  for (const row of rows) {
    const names = sheet.getColumn(columns[0]).values;
    const number = names.includes(row[0]) ? names.indexOf(row[0]) : names.findLastIndex(Boolean) + 1;
    for (const [at, value] of row.entries()) if (value) sheet.getCell(number, columns[at]).value = value;
  }
  await workbook.xlsx.writeFile(desk.path('sales.xlsx'));
}

const timeless = (text) => text.replace(/\d+ ms|[\d.]+ s\b|20\d\d-\d\d-\d\d(?=\.csv)/g, '').replace(/[ \t]+/g, ' ');

test('the tutorial goes as it says', async () => {
  const desk = new Desk();
  const codes = [];
  let [printed, orders] = ['', undefined];
  for (const { lead, kind, rows, lines } of examplesIn(page('docs/tutorial.md'))) {
    if (lead.includes('Take that line out')) desk.write('sales-orders.csv', orders);
    if (kind === 'table') await enter(desk, named(lead, /^(Steps|Schedules)$/), rows);
    if (kind === 'text') for (const line of lines) expect.soft(timeless(printed)).toContain(timeless(line).trim());
    if (kind === 'csv') {
      orders = desk.bytes(named(lead));
      appendFileSync(desk.path(named(lead)), `${lines.join('\n')}\n`);
    }
    if (kind !== 'sh') continue;
    printed = '';
    for (const line of lines) {
      const { code, stdout, stderr } = await desk.command(...line.split(' ').slice(1));
      printed += stdout + stderr;
      codes.push(code);
    }
  }
  expect(codes).toEqual([0, 0, 0, 0, 2, 0, 0, 1, 0, 0, 0]);
});

const recipes = page('docs/recipes.md')
  .split('\n### ')
  .slice(1)
  .map((text) => [text.split('\n')[0], examplesIn(text.split('\n## ')[0])]);

test.each(recipes)('the recipe works: %s', async (_, examples) => {
  const { lead, rows: expected } = examples.at(-1);
  const given = (kind) =>
    Object.fromEntries(
      examples
        .slice(0, -1)
        .filter((each) => each.kind === kind)
        .map((each) => [named(each.lead), each.rows ?? `${each.lines.join('\n')}\n`]),
    );
  const sheets = given('table');
  const desk = await deskWith(sheets, given('csv'));
  for (let runs = lead.includes('However often') ? 2 : 1; runs > 0; runs--)
    expect((await desk.succeed('--at', '2027-01-04')).problems).toEqual([]);
  expect(await desk.cells(named(lead))).toEqual(expected);
  if (!sheets.Jobs) return;
  expect((await desk.run('--at', '2027-01-05')).runs.map(({ status }) => status)).toEqual(['failed', 'success']);
  expect(desk.text(`drafts/${readdirSync(desk.path('drafts'))[0]}`)).toContain('2027-01-04.csv');
});
