// npm run bench:pane: times the pane in Chromium, over the stand-in for Excel. vitest only starts and stops its parts.
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { test } from 'vitest';
import { inExcel } from '../pane/support';
import { button, tab } from '../pane/user';
import { deskWith, sql } from '../support/desk';

const ROUNDS = 7;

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

test.each([200, 2000])('%i steps, in jobs of 20', async (count) => {
  const steps = Array.from({ length: count }, (_, at) =>
    sql(`s${at % 20}`, at % 20 ? `select n + ${at} as n from \${step_s${(at % 20) - 1}}` : 'select 1 as n', {
      job: `job${Math.floor(at / 20)}`,
    }),
  );
  const { page, excel } = await inExcel(await deskWith(steps));
  await tab(page, 'Problems');
  const code = `Steps!${'ABCDEF'[excel.cells('Steps')[0].indexOf('details.code')]}2`;
  await report(`${count} steps: from an edit to its problem`, (round) =>
    timed(page, () => excel.type(code, `select \${missing${round}}`), 'body', `missing${round}`),
  );
  await excel.type(code, 'select 1 as n');
  await tab(page, 'Jobs');
  await report(`${count} steps: from Run to the first status`, async (round) => {
    await page.waitForTimeout(1000);
    const withStatus = '.row:has([aria-label=Queued], [aria-label=Running], [aria-label=Succeeded])';
    return timed(page, await click(button(page, `Run job${round}`)), withStatus, `job${round}`);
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
