import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PANE_WORDS, sentence } from '../../src/taskpane/parts/wording';

const OPTION = /(^| )--[a-z]/;

/** The pane makes no call that leads to these, or else the way out really is the command line. */
const LEFT_ALONE = /--job|--at out|--env|--schedule|--in-doubt goes with|run-workbook vars/;

/** The engine's lines of code that name an option, each from its first quote, with `x` for what is filled in. */
const messages = globSync(join(import.meta.dirname, '../../src/engine/**/*.ts'))
  .flatMap((path) => readFileSync(path, 'utf8').split('\n'))
  .filter((line) => !/^\s*(\/?\*|\/\/)/.test(line))
  .map((line) => line.replace(/\$\{[^{}]*\}/g, 'x').replace(/^[^'`]*['`]/, ''))
  .filter((text) => OPTION.test(text));

test("each of the engine's messages that names an option has words for the pane", () => {
  expect(messages.length).toBeGreaterThan(10);
  expect(messages.map(sentence).filter((text) => OPTION.test(text) && !LEFT_ALONE.test(text))).toEqual([]);
});

test('each rewording still fits a message', () => {
  const stale = PANE_WORDS.filter(([pattern]) => !messages.some((text) => pattern.test(text)));
  expect(stale).toEqual([]);
});
