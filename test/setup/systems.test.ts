import { once } from 'node:events';
import { mkdirSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { matcherOf } from '../../src/files/find';
import { flawOnWindows } from '../../src/files/names';
import { listen } from '../connectors/support/servers';
import { due, scheduled, soon } from '../schedules/support';
import { serve } from '../support/companion';
import { deskWith, sql, step, variable } from '../support/desk';
import { needsPosix } from '../support/posix';
import { append, errorsOf, goingOn, write } from '../support/steps';
import { tamper } from '../support/tamper';

const ROWS = sql('rows', 'select 1 as n');

describe('names', () => {
  test.each([
    ['C:\\out\\sales 09:30.csv', 'no : in a name'],
    ['\\\\server\\share\\a|b\\sales.csv', 'no | in a name'],
    ['C:\\out\\a\nb.csv', 'line break'],
    ['C:\\Acme Inc.\\sales.csv', 'end of "Acme Inc."'],
    ['C:\\out\\Aux.csv.gz', 'device'],
  ])('Windows cannot have %j', (path, flaw) => {
    expect(flawOnWindows(path)).toContain(flaw);
  });

  test.each(['D:\\sales.csv', '\\\\server\\c$\\.hidden\\console.csv', '\\\\?\\C:\\com10 & José.csv'])(
    'Windows can have %j',
    (path) => expect(flawOnWindows(path)).toBeUndefined(),
  );

  test('on Windows a write or a move to such a name fails, and makes nothing', async () => {
    const move = step('move', 'move_file', { from: 'a.csv', to: 'done./a.csv' });
    const desk = await deskWith(goingOn([ROWS, write('out', 'rows', 'new/09:30.csv'), move]), { 'a.csv': '' });
    tamper(desk, { windowsLock: 'none' });
    expect([errorsOf(await desk.run()), readdirSync(desk.folder)]).toEqual([
      { out: expect.stringContaining('no : in a name'), move: expect.stringContaining('end of "done."') },
      ['a.csv', 'book.xlsx'],
    ]);
  });

  test('elsewhere a drive or a share is not taken for a folder', async ({ skip }) => {
    skip(process.platform === 'win32', 'Windows has drives');
    const read = step('share', 'read_file', { from: '\\\\server\\share\\*.csv' });
    const desk = await deskWith(goingOn([ROWS, write('drive', 'rows', 'C:\\out\\a.csv'), read]));
    const refusal = expect.stringContaining('is a Windows path');
    expect([errorsOf(await desk.run()), readdirSync(desk.folder)]).toEqual([
      { drive: refusal, share: refusal },
      ['book.xlsx'],
    ]);
  });

  test('a pattern matches an accent in either of its forms', async () => {
    const [whole, apart] = ['NFC', 'NFD'].map((form) => 'März'.normalize(form));
    const desk = await deskWith([step('all', 'read_file', { from: `in/${whole}*.csv` })], {
      [`in/${whole} 1.csv`]: 'n\n1\n',
      [`in/${apart} 2.csv`]: 'n\n2\n',
    });
    expect((await desk.succeed()).steps.all.rows).toBe(2);
    expect(matcherOf(`sftp://host/${whole}*`)(`sftp://host/${apart} 2.csv`)).toBe(true);
  });

  test('a renamed workbook keeps its history though its old name still finds it, as after a change of capitals', async () => {
    needsPosix('links');
    const desk = await deskWith([ROWS]);
    await desk.succeed();
    renameSync(desk.path(), desk.path('new.xlsx'));
    symlinkSync('new.xlsx', desk.path());
    expect((await desk.json('history', 'new.xlsx')).runs).toHaveLength(1);
  });
});

test('a virus scanner fails no write, move or command, and what it held is removed later', async () => {
  const sheet = step('sheet', 'write_sheet', { from: '${step_rows}', to: 'Report' });
  const move = step('move', 'move_file', { from: 'all.csv', to: 'done/' });
  const desk = await deskWith([ROWS, append('add', 'rows', 'all.csv'), sheet, move], { 'all.csv': 'n\n0\n' });
  const scratch = join(desk.home, 'scratch');
  mkdirSync(join(scratch, '0123456789ab'), { recursive: true });
  tamper(desk, { scanner: true });
  await desk.succeed();
  expect([desk.text('done/all.csv'), await desk.cells('Report')]).toEqual(['n\n0\n1\n', [['n'], [1]]]);
  expect(readdirSync(scratch)).toHaveLength(2);
  tamper(desk, {});
  await desk.json('history', 'book.xlsx');
  expect(readdirSync(scratch)).toEqual([]);
});

describe("a step's program", () => {
  const run = (script, more = {}) => step('run', 'command', { code: `"${process.execPath}" ${script}`, ...more });

  test('on Windows it gets one value for names that differ only in case', async () => {
    const desk = await deskWith(
      {
        Steps: [run('tell.cjs', { details: 'format: json\nenv: region=named' })],
        Variables: [variable('REGION', 'variable'), variable('path', 'variable')],
      },
      {
        'tell.cjs': `const entries = Object.entries(process.env).filter(([name]) => /^(path|region)$/i.test(name));
          console.log(JSON.stringify(entries.map(([, value]) => ({ value }))));`,
      },
    );
    tamper(desk, { windowsLock: 'none' });
    await desk.succeed();
    expect((await desk.rows('run')).map(({ value }) => value).sort()).toEqual([process.env.PATH, 'named'].sort());
  });

  /** `started` gives the program's connection, which lasts just as long as the program. */
  async function lingering(desk) {
    const server = createServer();
    const port = await listen(server);
    desk.write('linger.cjs', `require('node:net').connect(${port}, '127.0.0.1').resume()`);
    onTestFinished(() => void server.close());
    const started = once(server, 'connection').then(([connection]) => {
      onTestFinished(() => void connection.destroy());
      return connection.resume();
    });
    return { started };
  }

  test('it ends when the terminal is closed, and the run is cancelled', async () => {
    needsPosix('signals');
    const desk = await deskWith([run('linger.cjs')]);
    const { started } = await lingering(desk);
    const { child, ended } = desk.start('book.xlsx');
    const connection = await started;
    child.kill('SIGHUP');
    await ended;
    await soon(() => connection.closed).toBe(true);
    expect((await desk.json('history', 'book.xlsx')).run.status).toBe('cancelled');
  });

  test('that of a scheduled run ends when the companion is killed', async () => {
    needsPosix('signals');
    const desk = await scheduled({ job: [run('linger.cjs')] }, [{ job: 'job', when: 'every second' }]);
    const { started } = await lingering(desk);
    const companion = await serve(desk, 'book.xlsx');
    const connection = await started;
    await companion.stop('SIGKILL');
    await soon(() => connection.closed).toBe(true);
  });

  test('it ends at a second Ctrl-C, which waits for nothing', async () => {
    needsPosix('signals');
    const desk = await scheduled({ job: [run('linger.cjs')] }, [{ job: 'job', when: 'hourly' }]);
    await due(desk, '04 08:30');
    const { started } = await lingering(desk);
    const { child, ended } = desk.start('due', 'book.xlsx', '--at', '2027-01-04T09:00');
    const connection = await started;
    const pressing = setInterval(() => child.kill('SIGINT'), 100);
    expect((await ended.finally(() => clearInterval(pressing))).signal).toBe('SIGINT');
    await soon(() => connection.closed).toBe(true);
  });
});
