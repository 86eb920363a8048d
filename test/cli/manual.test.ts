import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { deskWith, variable } from '../support/desk';
import { stepReference } from './step-reference';

const root = join(import.meta.dirname, '../..');
const page = (name) => readFileSync(join(root, name), 'utf8');

test('the step reference is as the declarations have it; npm run docs makes it so', async () => {
  await expect(stepReference(page('docs/steps.md'))).toMatchFileSnapshot(join(root, 'docs/steps.md'));
});

test('every link between pages leads to one', () => {
  const pages = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)];
  const links = pages.flatMap((name) =>
    [...page(name).matchAll(/\]\((?!http)([^)#]+)/g)].map(([, target]) => join(dirname(name), target)),
  );
  expect(links.length).toBeGreaterThan(10);
  expect(links.filter((link) => !existsSync(join(root, link)))).toEqual([]);
});

test("the README's sheet runs", async () => {
  const lines = page('README.md')
    .split('\n')
    .filter((line) => line.startsWith('|'));
  const rows = [0, 2, 3, 4].map((index) =>
    lines[index]
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.replaceAll('`', '').trim()),
  );
  const orders = 'region,amount\nNorth,0.1\nNorth,10.1\nNorth,20.2\n';
  const desk = await deskWith(
    { Steps: rows, Variables: [variable('minimum', 5)] },
    { 'exports/orders_2027-01-03.csv': orders },
  );
  await desk.succeed('--at', '2027-01-04');
  expect(await desk.cells('Report')).toEqual([
    ['region', 'sales'],
    ['North', 30.3],
  ]);
});

test("the manual's schedules, and each of its ways to write when, are valid", async () => {
  const rowsUnder = (heading) =>
    page('docs/schedules.md')
      .split('\n\n')
      .find((block) => block.startsWith(heading))
      .split('\n')
      .map((line) =>
        line
          .split('|')
          .slice(1, -1)
          .map((cell) => cell.trim()),
      );
  const [header, , ...rows] = rowsUnder('| schedule ');
  const whens = rowsUnder('| `when` ')
    .slice(2)
    .flatMap(([cell]) => [...cell.matchAll(/`(.+?)`/g)].map(([, when]) => ['', 'sales', when]));
  const desk = await deskWith({
    Steps: [{ job: 'sales', step_name: 'one', step: 'log', 'details.code': 'hi' }],
    Variables: [variable('minimum', 5)],
    Schedules: [header, ...rows, ...whens],
  });
  const { problems, document } = await desk.json('schedules', 'book.xlsx', '--at', '2027-01-04T12:00Z');
  expect([problems, whens.length, document.schedules.slice(0, 2).map(({ next }) => next[0])]).toEqual([
    [],
    16,
    ['2027-01-05T08:30:00+01:00', '2027-01-31T18:00:00+01:00'],
  ]);
});
