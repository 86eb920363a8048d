import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import webpack from 'webpack';
import config from '../../webpack.config.js';
import { COMMAND, NODE_FLAGS } from './command';

const CACHE = join(import.meta.dirname, '../../node_modules/.cache/compiled');

/** Runs the commands that the tests use most. */
function fillCodeCache() {
  rmSync(CACHE, { recursive: true, force: true });
  mkdirSync(CACHE, { recursive: true });
  const cwd = mkdtempSync(join(tmpdir(), 'run-workbook-test-'));
  const env = { RUN_WORKBOOK_HOME: join(cwd, 'home'), FILLS_CODE_CACHE: 'yes', NODE_DISABLE_COMPILE_CACHE: '1' };
  for (const call of [
    'init a.xlsx',
    'a.xlsx --json',
    'show a.xlsx sales totals',
    'due a.xlsx',
    'serve --forget a.xlsx',
  ])
    spawnSync(process.execPath, [...NODE_FLAGS, COMMAND, ...call.split(' ')], { cwd, env });
  rmSync(cwd, { recursive: true });
}

/** The tests drive the built command, so it is built first. */
export default async function build() {
  const stats = await promisify(webpack)(config);
  if (stats.hasErrors()) throw new Error(stats.toString('errors-only'));
  fillCodeCache();
}
