import axe from 'axe-core';
import { describe, expect, test } from 'vitest';
import { sheetsWith } from '../schedules/support';
import { lacksChromium } from '../support/browser';
import { deskWith, sql, variable } from '../support/desk';
import { say } from '../support/steps';
import { inExcel, PANE, WIDE } from './support';
import { button, field, hasStatus, open, press, previewed, sees, soon, tab } from './user';

const MARKUP = '<img src=x onerror=alert(1)><b id=made>bold</b>';

const deskWithMarkup = () =>
  deskWith(
    sheetsWith(
      {
        report: {
          folder: MARKUP,
          tags: MARKUP,
          description: MARKUP,
          steps: [
            sql('rows', `select \${note} as "${MARKUP}"`),
            say('tell', '${note}', { depends_on: 'rows' }),
            sql('fail', 'select error(${note})', { depends_on: 'tell' }),
          ],
        },
        broken: { steps: [sql('bad', 'select 1', { timeout: MARKUP })] },
      },
      [
        { schedule: MARKUP, job: 'report', when: 'weekdays 8:30', 'var.note': MARKUP },
        { job: 'report', when: MARKUP },
      ],
      [variable('note', MARKUP, { description: MARKUP, keep: 'always' })],
    ),
  );

/** Goes through every view, and calls `look` at each. */
async function tour(page, look) {
  await press(page, 'Run report');
  await sees(page.getByRole('dialog'), MARKUP);
  await soon(() => button(page.getByRole('dialog'), 'Run').isEnabled()).toBe(true);
  await look('run dialog');
  await press(page.getByRole('dialog'), 'Run');
  await hasStatus(page, 'report', 'Failed');
  await look('jobs');
  await open(page, 'report');
  await hasStatus(page, 'fail', 'Failed');
  await look('steps');
  await tab(page, 'Graph');
  await page.locator('.box').first().waitFor();
  await look('graph');
  await press(page.locator('.graph'), /rows/);
  await press(page, 'Debug run');
  await previewed(page).toEqual([[MARKUP]]);
  await look('editor');
  await press(page, 'See its result');
  await button(page, 'To new sheet').waitFor();
  await look('result');
  await tab(page, 'Schedules');
  await sees(page, 'Run them here');
  await look('schedules');
  await open(page, MARKUP);
  await sees(page, 'Next times');
  await look('schedule');
  await press(page, 'Edit');
  await sees(page, 'Current value');
  await look('schedule form');
  await tab(page, 'Variables');
  await open(page, 'note');
  await look('variable');
  await tab(page, 'History');
  await open(page, 'report');
  await sees(page.getByRole('list', { name: 'Log' }), `tell ${MARKUP}`);
  await look('run');
  await tab(page, 'Problems');
  await sees(page, MARKUP);
  await look('problems');
}

describe.skipIf(lacksChromium)('how the pane looks', { tags: 'long' }, () => {
  test.each([
    ['light, at 320 px', false, PANE],
    ['dark and wide', true, WIDE],
  ])('%s, every view passes axe, fits, and shows markup as text', async (_, isDark, viewport) => {
    const { page } = await inExcel(await deskWithMarkup(), { isDark }, { viewport });
    await page.evaluate(axe.source);
    await tour(page, async (view) => {
      const found = await page.evaluate(async () => {
        await Promise.allSettled(document.getAnimations().map(({ finished }) => finished));
        // Fluent's own hidden focus stops are how it keeps the keyboard inside a group.
        const { violations } = await globalThis.axe.run(
          { exclude: '[data-tabster-dummy]' },
          { resultTypes: ['violations'] },
        );
        const bodies = [document.documentElement, ...document.querySelectorAll('.page-body, nav')];
        return {
          violations: violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
          tooWide: bodies.filter((each) => each.scrollWidth > each.clientWidth).length,
          madeElements: document.querySelectorAll('#made, img[src=x]').length,
          scheme: getComputedStyle(document.documentElement).colorScheme,
        };
      });
      expect
        .soft(found, view)
        .toEqual({ violations: [], tooWide: 0, madeElements: 0, scheme: isDark ? 'dark' : 'light' });
    });
  });

  test("at 320 px the tabs take one line, with or without problems, and so do a step's buttons", async () => {
    const { page, excel } = await inExcel(await deskWith([sql('one', 'select 1')]));
    const lines = (selector) =>
      page.locator(selector).evaluateAll((all) => new Set(all.map((each) => each.getBoundingClientRect().top)).size);
    await open(page, 'main');
    await open(page, 'one');
    await field(page, 'Description').fill('changed');
    await button(page, 'Discard').waitFor();
    expect([await lines('nav [role=tab]'), await lines('.page-foot > button:visible')]).toEqual([1, 1]);
    await excel.type('Steps!B2', 'sq');
    await page.getByRole('tab', { name: 'Problems 1' }).waitFor();
    expect(await lines('nav [role=tab]')).toBe(1);
  });

  test("in the dark, the graph's buttons have the colour of the text", async () => {
    const { page } = await inExcel(await deskWith([sql('one', 'select 1')]), { isDark: true });
    await tab(page, 'Graph');
    const sign = button(page, /zoom in/i).locator('path');
    expect(await sign.evaluate((each) => getComputedStyle(each).fill)).toBe('rgb(255, 255, 255)');
  });

  test('a job is opened, run and edited with the keyboard alone', async () => {
    const { page, excel } = await inExcel(await deskWith([sql('one', 'select 1')]));
    const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
    const tabTo = async (name) => {
      for (let presses = 0; presses < 20 && !name.test(await focused()); presses++) await page.keyboard.press('Tab');
      expect(await focused()).toMatch(name);
    };
    await hasStatus(page, 'main', 'Not run');
    await tabTo(/^main/);
    await page.keyboard.press('Enter');
    await soon(focused).toBe('main');
    await tabTo(/^Run$/);
    await page.keyboard.press('Enter');
    await hasStatus(page, 'one', 'Succeeded');
    await tabTo(/^one\b/);
    await page.keyboard.press('Enter');
    await page.locator('.cm-content').waitFor();
    await tabTo(/^Query$/);
    await page.keyboard.type('0');
    await tabTo(/^Save$/);
    await page.keyboard.press('Enter');
    await soon(() => excel.cell('Steps!C2').value).toBe('select 10');
  });
});
