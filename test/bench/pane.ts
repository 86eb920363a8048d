// npm run bench:pane: times the pane in Chromium, over the stand-in for Excel. vitest only starts and stops its parts.
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { test } from 'vitest';
import { inExcel } from '../pane/support';
import { button, open, row, tab } from '../pane/user';
import { deskWith, sql, variable } from '../support/desk';

const ROUNDS = 7;
const TYPING_MS = 500;

async function report(name, timeOne) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await timeOne(round));
  process.stdout.write(
    `  ${name.padEnd(52)} ${times
      .sort((a, b) => a - b)
      [ROUNDS >> 1].toFixed(0)
      .padStart(5)} ms\n`,
  );
}

/** From `act` until the page has an element that matches and holds the text. */
async function timed(page, act, selector, text) {
  const seen = page.evaluate(
    ([selector, text]) =>
      new Promise((resolve) => {
        const observer = new MutationObserver(() => {
          if (![...document.querySelectorAll(selector)].some((each) => each.textContent.includes(text))) return;
          observer.disconnect();
          resolve(Date.now());
        });
        observer.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
      }),
    [selector, text],
  );
  await page.evaluate(() => {});
  const started = Date.now();
  await act();
  return (await seen) - started;
}

const click = async (locator) => {
  const element = await locator.elementHandle();
  return () => element.evaluate((each) => each.click());
};

const VIEWS = [
  ['Variables', '.row', 'minimum0'],
  ['Schedules', '.row', 'daily0'],
];

test.each([200, 2000])('%i steps, in jobs of 20', async (count) => {
  const steps = Array.from({ length: count }, (_, at) =>
    sql(`s${at % 20}`, at % 20 ? `select n + ${at} as n from \${step_s${(at % 20) - 1}}` : 'select 1 as n', {
      job: `job${Math.floor(at / 20)}`,
    }),
  );
  const jobs = Array.from({ length: count / 20 }, (_, at) => at);
  const { page, excel } = await inExcel(
    await deskWith({
      Steps: steps,
      Variables: jobs.map((at) => variable(`minimum${at}`, at)),
      Schedules: jobs.map((at) => ({ schedule: `daily${at}`, job: `job${at}`, when: 'daily 02:00' })),
    }),
  );
  await tab(page, 'Problems');
  const code = `Steps!${'ABCDEF'[excel.cells('Steps')[0].indexOf('details.code')]}2`;
  await report(`${count} steps: from an edit to its problem`, async (round) => {
    await page.waitForTimeout(TYPING_MS);
    return timed(page, () => excel.type(code, `select \${missing${round}}`), 'body', `missing${round}`);
  });
  await excel.type(code, 'select 1 as n');
  await tab(page, 'Jobs');
  await page.waitForTimeout(2000);
  const untilStatus = (labels) => async (round) => {
    await page.waitForTimeout(1000);
    const [job, withStatus] = [`job${round}`, labels.map((label) => `[aria-label=${label}]`)];
    return timed(page, await click(button(page, `Run ${job}`)), `.row:has(${withStatus})`, job);
  };
  await report(`${count} steps: from Run to the run's own status`, untilStatus(['Queued', 'Running', 'Succeeded']));
  await report(`${count} steps: from Run to "Starting"`, untilStatus(['Starting']));
  for (const [name, selector, text] of VIEWS)
    await report(`${count} steps: opening ${name}`, async () => {
      await page.reload();
      await button(page, 'Run job0').waitFor();
      return timed(page, await click(page.getByRole('tab', { name })), selector, text);
    });
});

test.each([100, 100_000])('%i stored runs', async (count) => {
  const desk = await deskWith([sql('one', 'select 1')]);
  await desk.succeed();
  {
    using store = new DatabaseSync(join(desk.home, 'state.sqlite'));
    const others = store
      .prepare("SELECT name FROM pragma_table_info('runs') WHERE name NOT IN ('number', 'id', 'chain', 'bytes')")
      .all()
      .map(({ name }) => `"${name}"`);
    store.exec(`WITH RECURSIVE copies(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copies WHERE n < ${count})
      INSERT INTO runs (id, chain, ${others}) SELECT printf('%010x', n), n, ${others} FROM copies, runs WHERE number = 1`);
  }
  const { page } = await inExcel(desk);
  await report(`${count} stored runs: opening the history`, async () => {
    await page.reload();
    await button(page, 'Run main').waitFor();
    return timed(page, await click(page.getByRole('tab', { name: 'History' })), '.row', 'By hand');
  });
});

test.each([30, 300])('a job of %i steps, the first with 3,000 times as many rows', async (count) => {
  const desk = await deskWith(
    Array.from({ length: count }, (_, at) =>
      sql(
        `s${at}`,
        at
          ? `select max(n) as n from \${step_s${at - 1}}`
          : `select n, 'x' || n as name from range(${count * 3000}) t(n)`,
      ),
    ),
  );
  await desk.succeed();
  const { page } = await inExcel(desk);
  const opening = (name, prepare, control, selector, text) =>
    report(`${count} steps in one job: ${name}`, async () => {
      await page.reload();
      await button(page, 'Run main').waitFor();
      await prepare();
      return timed(page, await click(control()), selector, text);
    });
  const toJob = () => open(page, 'main');
  await opening(
    'its page',
    () => {},
    () => row(page, 'main').getByRole('button').first(),
    '.row',
    's1',
  );
  await opening('its graph', toJob, () => page.getByRole('tab', { name: 'Graph' }), '.react-flow__node', 's1');
  await opening('its last run', toJob, () => button(page, 'Details'), '.row:has(.track)', 's1');
  await opening('a step', toJob, () => row(page, 's1').getByRole('button').first(), '.cm-content', 'max(n)');
  const toRun = () => toJob().then(() => button(page, 'Details').click());
  await opening('a result', toRun, () => row(page, 's0').getByRole('button').first(), '.grid', 'x1');
});
