import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { api } from '../connectors/support/web';
import { serve } from '../support/companion';
import { Desk, sql, step } from '../support/desk';
import { ROOT } from './pages';

const isWindows = process.platform === 'win32';

/** Without what npm tells its own scripts, which would steer the inner npm. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache))/i.test(name)),
);

const npm = (cwd, ...args) => promisify(execFile)(process.execPath, [process.env.npm_execpath, ...args], { cwd, env });

const SOURCES = {
  async 'npm pack'(desk) {
    // The tests have built it, and others are using that build.
    await npm(ROOT, 'pack', '--ignore-scripts', '--pack-destination', desk.root);
    return join(
      desk.root,
      readdirSync(desk.root).find((name) => name.endsWith('.tgz')),
    );
  },
  'a git URL': () => `git+${pathToFileURL(ROOT)}`,
};

test.for(Object.keys(SOURCES).flatMap((source) => ['globally', 'locally'].map((place) => [source, place])))(
  'installed from %s, %s, the command runs every example, and serves the pane',
  { tags: 'long', timeout: 600_000 },
  async ([source, place], { skip }) => {
    skip(!process.env.npm_execpath, 'run it through npm: npm run test:long');
    skip(source !== 'npm pack' && !process.env.INSTALL_FROM_GIT, 'takes minutes: set INSTALL_FROM_GIT=yes');
    const desk = new Desk();
    const [prefix, isGlobal] = [join(desk.root, 'installed'), place === 'globally'];
    await npm(
      desk.root,
      'install',
      `--global=${isGlobal}`,
      '--prefix',
      prefix,
      '--prefer-offline',
      '--no-audit',
      await SOURCES[source](desk),
    );
    const installed = join(prefix, isGlobal && !isWindows ? 'lib' : '', 'node_modules/run-workbook');
    expect(
      readdirSync(installed)
        .filter((name) => name !== 'node_modules')
        .sort(),
    ).toEqual(['LICENSE', 'README.md', 'dist', 'package.json']);
    desk.program = isWindows
      ? join(installed, 'dist/run-workbook.cjs')
      : join(prefix, isGlobal ? 'bin' : 'node_modules/.bin', 'run-workbook');
    desk.env = { NODE_COMPILE_CACHE: join(desk.root, 'cache') };

    for (const example of ['starter', 'month-end', 'pipeline', 'loop', 'incremental', 'database', 'mailout']) {
      await desk.command('init', `${example}.xlsx`, '--example', example);
      expect((await desk.command(`${example}.xlsx`, '--all')).code, example).toBe(0);
    }
    const release = { id: 1, tag_name: 'v1', prerelease: false, published_at: '2026-12-01T10:00:00Z' };
    const { base } = await api({ repos: () => [release] });
    await desk.command('init', 'api.xlsx', '--example', 'api');
    expect((await desk.command('api.xlsx', '--var', `api=${base}`)).code).toBe(0);
    await desk.book({
      Steps: [sql('one', 'select 1 as n'), step('script', 'javascript', { code: 'return ${step_one}' })],
    });
    const companion = await serve(desk, 'book.xlsx');
    expect((await companion.call('runs?wait', {})).body.status).toBe('success');
    expect((await fetch(`${companion.address}/pane.js`)).status).toBe(200);
  },
);
