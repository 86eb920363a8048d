import { existsSync, globSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { api } from '../connectors/support/web';
import { Desk, deskWith, sql, step, variable } from '../support/desk';
import { exampleWith, page, ROOT } from './pages';
import { stepReference } from './step-reference';

test('the step reference is as the declarations have it; npm run docs makes it so', async () => {
  await expect(stepReference(page('docs/steps.md'))).toMatchFileSnapshot(join(ROOT, 'docs/steps.md'));
});

test('every link between pages leads to one, and to a heading that it has', () => {
  const pages = ['README.md', 'CHANGELOG.md', ...globSync('docs/*.md', { cwd: ROOT })];
  const links = pages.flatMap((name) =>
    [...page(name).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].map(([, file, anchor]) => [
      file ? join(dirname(name), file) : name,
      anchor,
    ]),
  );
  const anchorsIn = (name) =>
    [...page(name).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const isBroken = ([file, anchor]) => !existsSync(join(ROOT, file)) || (anchor && !anchorsIn(file).includes(anchor));
  expect(links.length).toBeGreaterThan(10);
  expect(links.filter(isBroken)).toEqual([]);
});

test("the README's sheet runs", async () => {
  const { rows } = exampleWith('README.md', 'step_name');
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
  const [header, ...rows] = exampleWith('docs/schedules.md', 'var.minimum').rows;
  const whens = page('docs/schedules.md')
    .split('\n\n')
    .find((block) => block.startsWith('| `when` '))
    .split('\n')
    .slice(2)
    .flatMap((line) => [...line.split('|')[1].matchAll(/`(.+?)`/g)].map(([, when]) => ['', 'sales', when]));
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

const recordsOf = ({ rows: [header, ...rows] }) =>
  rows.map((row) => Object.fromEntries(header.map((title, at) => [title, row[at]])));

test("the README's commands run", async () => {
  const desk = new Desk();
  const { lines } = exampleWith('README.md', 'run-workbook init sales.xlsx');
  for (const line of lines.filter((each) => /^run-workbook (?!serve|install)/.test(each)))
    expect([line, (await desk.command(...line.replace(/ +#.*/, '').split(' ').slice(1))).code]).toEqual([line, 0]);
});

test('the examples of a loop, a script and a database run', async () => {
  const desk = await deskWith({
    Steps: [
      sql(
        'shop',
        "create table orders as select 'North' as region, 5 as amount, '2027-01-02' as placed union all select 'South', 20, '2027-01-03'",
        { details: 'connection: sqlite:shop.db' },
      ),
      ...recordsOf(exampleWith('docs/databases.md', 'write_table')),
      sql('regions', 'select region from ${step_orders}'),
      ...recordsOf(exampleWith('docs/running.md', '${step_regions}')),
      step('large', 'javascript', { code: exampleWith('docs/javascript.md', 'return large').lines.join('\n') }),
    ],
    Variables: [variable('since', '2027-01-01'), variable('minimum', 10), variable('seen', 0)],
  });
  desk.env = { SHOP_URL: 'sqlite:shop.db' };
  const { steps, log } = await desk.succeed();
  expect([steps.copy.rows, desk.text('out/South.csv')]).toEqual([2, 'region,amount,placed\nSouth,20,2027-01-03\n']);
  expect(log).toContain('large orders: 1');
});

test('the examples of a chain and of a webhook run', async () => {
  const hook = await api({ hook: () => ({}) });
  const say = (job) => step('say', 'log', { job, code: 'done' });
  const desk = await deskWith({
    Jobs: exampleWith('docs/jobs.md', 'AFTER_SUCCESS').rows,
    Steps: [
      ...['extract', 'extract_targets', 'load', 'clean_up'].map(say),
      sql('divide', 'select 1 / 0', { job: 'transform' }),
      step('post', 'http', {
        job: 'notify',
        from: `${hook.base}/hook`,
        'details.body': exampleWith('docs/services.md', 'UPSTREAM_JOB').lines[0],
      }),
    ],
  });
  const { runs } = await desk.run('--all');
  expect(runs.map(({ job }) => job).sort()).toEqual([
    'clean_up',
    'extract',
    'extract_targets',
    'load',
    'notify',
    'transform',
  ]);
  expect(JSON.parse(hook.seen[0].body).text).toMatch(/^transform failed: .*Division by zero/);
});

test('the examples of a connection block and of MongoDB are valid', async () => {
  const desk = await deskWith({
    Variables: [...recordsOf(exampleWith('docs/connections.md', 'variable_scope')), variable('since', '2027-01-01')],
    Steps: [
      sql('block', 'select 1', { details: 'connection: {!global.shop}' }),
      step('find', 'mongodb', {
        code: exampleWith('docs/databases.md', 'db.collection(').lines[0],
        details: 'connection: mongodb://localhost/shop',
      }),
    ],
  });
  desk.env = { DB_PASSWORD: 'unused' };
  expect((await desk.json('check', 'book.xlsx')).problems).toEqual([]);
});
