import { appendFileSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { mailServer } from '../connectors/support/mail';
import { api } from '../connectors/support/web';
import { Desk } from '../support/desk';
import { jobsRun, linesOf, outcomes, runOf } from './support';

async function example(name) {
  const desk = new Desk();
  expect((await desk.command('init', 'book.xlsx', '--example', name)).code).toBe(0);
  return desk;
}

test('pipeline loads its window on any date, and a failure reaches notify', async () => {
  const desk = await example('pipeline');
  // A Monday has the shortest window, last week alone, and a Sunday the longest.
  for (const [at, rows] of [
    ['2027-01-04', 9],
    ['2044-01-03', 17],
  ]) {
    const ended = await desk.succeed('--all', '--at', at);
    expect([ended.problems, jobsRun(ended)]).toEqual([
      [],
      ['clean_up', 'extract', 'extract_targets', 'load', 'transform'],
    ]);
    expect(runOf(ended, 'extract').steps.at(-1).rows).toBe(rows);
  }
  const [header, ...report] = await desk.cells('Report');
  expect(header).toEqual(['region', 'orders', 'sales', 'target']);
  expect(report.reduce((total, [, orders]) => total + orders, 0)).toBe(17);
  expect([readdirSync(desk.path('book-staging')).length, readdirSync(desk.path('book-archive')).length]).toEqual([
    0, 2,
  ]);

  const failed = await desk.run('--all', '--var', 'batch_size=0');
  expect([failed.code, outcomes(failed)]).toEqual([
    1,
    ['extract success', 'extract_targets success', 'notify success', 'transform failed'],
  ]);
  expect(runOf(failed, 'notify').log.at(-1).message).toBe(`transform failed: ${runOf(failed, 'transform').error}`);
});

test('loop works on each row, and logs a running average', async () => {
  const desk = await example('loop');
  const { log, problems } = await desk.succeed();
  const averages = log.flatMap((line) => /^row \d+ average steps \S+/.exec(line) ?? []);
  expect([problems, averages]).toEqual([
    [],
    ['row 100 average steps 31.42', 'row 200 average steps 42.09', 'row 300 average steps 47.22'],
  ]);
  const report = await desk.cells('Report');
  expect([report.length, report[27].slice(0, 2)]).toEqual([301, [27, 111]]);
});

test('incremental loads each event once, through a quiet night and a failed one', async () => {
  const desk = await example('incremental');
  expect([(await desk.succeed()).steps.load.rows, (await desk.succeed()).steps.load.rows]).toEqual([3, 0]);
  appendFileSync(desk.path('book-events.csv'), '4,2026-12-02 08:03:27.031154,');
  const failed = await desk.run();
  expect([failed.code, failed.run.variables]).toEqual([1, { watermark: '2026-12-02 08:03:27.031153' }]);
  appendFileSync(desk.path('book-events.csv'), '9.99\n');
  await desk.succeed();
  expect(linesOf(desk, 'book-loaded.csv').map((line) => line[0])).toEqual(['1', '2', '3', '4']);
});

test('database fetches only what has changed, and a note stays with its order', async () => {
  const desk = await example('database');
  await desk.succeed();
  const workbook = await desk.open();
  workbook.getWorksheet('Orders').getCell('G2').value = 'call back';
  await workbook.xlsx.writeFile(desk.path());
  const { steps, log } = await desk.succeed();
  expect([steps.changed.rows, log.at(-2)]).toEqual([4, 'added 3 rows and changed 1 in Orders!A1:E7 in book.xlsx.']);
  const [, first, ...others] = await desk.cells('Orders');
  expect([first, others.length]).toEqual([
    [1, 'Alder & Sons', 120.5, 'shipped', new Date('2026-12-01T10:00Z'), null, 'call back'],
    5,
  ]);
});

test('api follows the pages of its service', async () => {
  const release = (id, day) => ({
    id,
    tag_name: `v${id}`,
    prerelease: id === 4,
    published_at: `2026-${day}T10:00:00Z`,
  });
  const pages = [
    [release(4, '12-20'), release(3, '12-09')],
    [release(2, '12-01'), release(1, '10-15')],
  ];
  const { base } = await api({
    repos: ({ query: { page = 0 }, path, send }) =>
      send(
        200,
        { 'content-type': 'application/json', ...(!page && { link: `<${path}?page=1>; rel="next"` }) },
        JSON.stringify(pages[page]),
      ),
  });
  const desk = await example('api');
  await desk.succeed('--var', `api=${base}`);
  expect((await desk.cells('Releases')).slice(1)).toEqual([
    [new Date('2026-12-01'), 2, 'v3'],
    [new Date('2026-10-01'), 1, 'v1'],
  ]);
});

test('mailout gives each manager only their own rows, and a resume sends nobody a second mail', async () => {
  const { url, mails, refused } = await mailServer();
  const desk = await example('mailout');
  await desk.succeed();
  expect(readdirSync(desk.path('book-drafts')).length).toBe(4);
  refused.push('chen@example.com');
  expect([(await desk.run('--var', `mail=${url}`)).code, mails.length]).toEqual([1, 2]);
  refused.pop();
  await desk.succeed('--resume', '--var', `mail=${url}`);
  const regions = [];
  for (const { recipients, attachments } of mails) {
    desk.write('got.xlsx', attachments[0].content);
    const [header, ...own] = await desk.cells('Data', 'got.xlsx');
    regions.push(`${recipients} ${[...new Set(own.map((row) => row[header.indexOf('region')]))]}`);
  }
  expect(regions).toEqual([
    'ana@example.com North',
    'bo@example.com South',
    'chen@example.com East',
    'dara@example.com West',
  ]);
});
