import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, readdirSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { COMMAND, Desk, deskWith, ENDLESS, sql, step, variable } from '../support/desk';
import { needsPosix } from '../support/posix';

describe('init', () => {
  test('the starter runs, and fills the sheet Report from a file and a sheet', async () => {
    const desk = new Desk();
    expect((await desk.command('init', 'book.xlsx')).code).toBe(0);
    const { code, stdout, stderr } = await desk.command('book.xlsx');
    expect([code, stderr]).toEqual([0, '']);
    expect(stdout).toMatch(/success +orders +read_file +40 rows +\d+ ms/);
    expect(stdout).not.toContain('\x1b');

    const cents = new Map();
    for (const line of desk.text('book-orders.csv').trim().split('\n').slice(1)) {
      const [region, amount] = [line.split(',')[2], Number(line.split(',').at(-1))];
      if (amount >= 10) cents.set(region, (cents.get(region) ?? 0) + Math.round(amount * 100));
    }
    const [header, ...rows] = await desk.cells('Report');
    expect(header).toEqual(['region', 'orders', 'sales', 'target', 'difference', 'last_order']);
    expect(new Map(rows.map(([region, , sales]) => [region, Math.round(sales * 100)]))).toEqual(cents);
  });

  test('the workbook is pleasant to edit', async () => {
    const desk = new Desk();
    await desk.command('init', 'book.xlsx');
    const workbook = await desk.open();
    for (const sheet of ['Steps', 'Variables', 'Jobs'].map((name) => workbook.getWorksheet(name))) {
      expect(sheet.views[0]).toMatchObject({ state: 'frozen', ySplit: 1 });
      sheet.getRow(1).eachCell((cell) => {
        expect(cell.font.bold).toBe(true);
        expect(cell.dataValidation.prompt).toMatch(/^.{20,255}$/);
      });
    }
    const steps = workbook.getWorksheet('Steps');
    expect(steps.getCell('C50').dataValidation.formulae[0]).toContain('read_sheet,read_file,sql');
    expect(steps.getColumn(6).style).toMatchObject({ numFmt: '@', alignment: { wrapText: true } });
  });

  test("the user's workbook gains blank sheets", async () => {
    const desk = await deskWith({ Data: [{ a: 1 }] });
    expect((await desk.command('init', 'book.xlsx')).stdout).toContain(
      'Added the sheets Steps, Variables, Jobs and Schedules',
    );
    expect([await desk.cells('Data'), (await desk.cells('Steps')).length]).toEqual([[['a'], [1]], 1]);
  });

  test("an example added to the user's workbook runs, and leaves their sheets and tables alone", async () => {
    const desk = new Desk();
    const table = { name: 'Report', ref: 'A1', columns: [{ name: 'a' }], rows: [[1]] };
    const adjust = (workbook) => workbook.addWorksheet('Data').addTable(table);
    await desk.book({ Jobs: [{ a: 1 }], Targets: [{ a: 1 }] }, { adjust });
    expect((await desk.command('init', 'book.xlsx', '--example', 'starter')).code).toBe(0);
    await desk.succeed();
    await desk.succeed();
    expect(await desk.cells('Report')).toHaveLength(5);
    for (const sheet of ['Jobs', 'Targets', 'Data']) expect(await desk.cells(sheet)).toEqual([['a'], [1]]);
  });

  test('it leaves no file behind when the workbook cannot be saved', async () => {
    needsPosix('owner files');
    const desk = await deskWith({ Data: [{ a: 1 }] }, { '~$book.xlsx': '' });
    const { code, stderr } = await desk.command('init', 'book.xlsx', '--example', 'starter');
    expect([code, stderr, readdirSync(desk.folder).length]).toEqual([2, expect.stringContaining('is open'), 2]);
  });

  test('it overwrites nothing', async () => {
    const desk = await deskWith([sql('a', 'select 1')], { 'other-orders.csv': 'mine' });
    const before = desk.bytes();
    for (const name of ['book.xlsx', 'other.xlsx', 'old.xls']) expect((await desk.command('init', name)).code).toBe(2);
    expect([desk.bytes().equals(before), desk.text('other-orders.csv'), readdirSync(desk.folder).length]).toEqual([
      true,
      'mine',
      2,
    ]);
  });
});

describe('run', () => {
  const jobs = [
    sql('a', 'select 1', { job: 'one' }),
    sql('b', 'select 2', { job: 'two' }),
    sql('c', 'select 3', { job: 'off' }),
  ];
  const sheets = { Steps: jobs, Jobs: [{ job: 'off', enabled: false }] };

  test('with several jobs it lists them; --job and --all choose', async () => {
    const desk = await deskWith(sheets);
    expect(await desk.run()).toMatchObject({ code: 2, runs: [], problems: [expect.stringContaining('one and two')] });
    const ran = async (...args) => (await desk.succeed(...args)).runs.map(({ job }) => job).sort();
    expect(await ran('--job', 'two')).toEqual(['two']);
    expect(await ran('--job', 'two', '--job', 'one')).toEqual(['one', 'two']);
    expect(await ran('--all')).toEqual(['one', 'two']);
  });

  test('--json is one document of the documented shape', async () => {
    const desk = await deskWith({
      Steps: [sql('orders', 'from range(412)', { job: 'daily' })],
      Variables: [variable('minimum', 5)],
    });
    desk.env = { TZ: 'Asia/Tokyo' };
    expect((await desk.run('--at', '2027-01-04T09:30')).document).toMatchObject({
      problems: [],
      runs: [
        {
          id: expect.any(String),
          job: 'daily',
          status: 'success',
          trigger: 'MANUAL',
          clock: '2027-01-04T09:30:00+09:00',
          variables: { minimum: 5 },
          steps: [{ name: 'orders', status: 'success', rows: 412, ms: expect.any(Number), error: null }],
        },
      ],
    });
  });

  test.each([
    [['boko.xlsx'], 'there is no file boko.xlsx. Did you mean book.xlsx?'],
    [['book.xlsx', '--job', 'tow'], 'unknown job "tow". Did you mean "two"?'],
    [['book.xlsx', '--job', 'off'], 'Jobs!A2: the job "off" is disabled'],
    [['book.xlsx', '--jbo', 'one'], 'Did you mean --job?'],
    [['book.xlsx', 'one'], 'write --job one'],
    [['run', 'book.xlsx'], 'Write run-workbook book.xlsx.'],
    [['book.xlsx', 'check'], 'Write run-workbook check book.xlsx.'],
    [['book.xlsx', '--var', 'limit', '1000'], 'Write --var limit=1000.'],
    [['chekc', 'book.xlsx'], 'Did you mean "check"?'],
    [['book.xlsx', '--all', '--at', 'noon'], '"noon" is not an ISO 8601 time'],
    [['book.xlsx', '--all', '--var', 'x'], '--var takes NAME=VALUE'],
    [['book.xlsx', '--all', '--env', 'prod'], 'needs the file .env.prod'],
    [['notes.xlsx'], 'notes.xlsx is not an Excel workbook'],
    [['history', 'book.xlsx', 'abc'], 'no run "abc"'],
  ])('an invalid call exits 2 with one message: %j', async (args, message) => {
    const desk = await deskWith(sheets, { 'notes.xlsx': 'plain text' });
    expect(await desk.json(...args)).toMatchObject({ code: 2, runs: [], problems: [expect.stringContaining(message)] });
  });

  test("a user's control characters are shown, not obeyed", async () => {
    const desk = await deskWith([
      sql('q', "select chr(27) || '[2J' as t"),
      step('say', 'log', { code: '${step_q.t}' }),
    ]);
    const printed = (await desk.command('book.xlsx')).stdout + (await desk.show('q', 'table'));
    expect([printed.includes('\x1b'), printed.match(/\\x1b\[2J/g).length]).toEqual([false, 2]);
  });

  test("a failed check gives the step's description", async () => {
    const desk = await deskWith([step('ok', 'check', { code: '1 > 2', description: 'Claims are in budget.' })]);
    expect((await desk.command('book.xlsx')).stderr).toContain('is not true.\nThe rule: Claims are in budget.');
  });

  test('every command has help', async () => {
    const desk = new Desk();
    expect(await desk.command('--help')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/--job[\s\S]*init[\s\S]*Exit codes/),
    });
    for (const name of ['init', 'check', 'history', 'show']) {
      expect(await desk.command(name, '--help')).toMatchObject({
        code: 0,
        stdout: expect.stringContaining(`run-workbook ${name}`),
      });
    }
    expect((await desk.command()).code).toBe(2);
  });

  /** Runs book.xlsx in a terminal. */
  function inTerminal(desk, skip) {
    if (spawnSync('tmux', ['-V']).error) skip('needs tmux');
    const tmux = (...args) =>
      execFileSync('tmux', ['-S', join(desk.root, 'tmux'), ...args], { encoding: 'utf8', cwd: desk.folder });
    tmux('new-session', '-d', '-x', '100', '-e', `RUN_WORKBOOK_HOME=${desk.home}`, 'sh');
    onTestFinished(() => void tmux('kill-server'));
    tmux('send-keys', `"${process.execPath}" "${COMMAND}" book.xlsx`, 'Enter');
    const shows = (pattern) =>
      vi.waitFor(() => expect(tmux('capture-pane', '-p')).toMatch(pattern), { timeout: 30_000 });
    return { tmux, shows };
  }

  test('a terminal says how to carry on after a failure, and a pipe does not', async ({ skip }) => {
    const desk = await deskWith([sql('rows', 'select 0 as n'), sql('bad', 'select 1 // n from ${step_rows}')]);
    expect(await desk.command('book.xlsx')).toMatchObject({ code: 1, stderr: expect.not.stringContaining('--resume') });
    await inTerminal(desk, skip).shows(/Division by zero[\s\S]*add --resume/);
  });

  test('a terminal shows a running step, and takes Ctrl-C', async ({ skip }) => {
    const { tmux, shows } = inTerminal(await deskWith([sql('quick', 'select 1'), sql('endless', ENDLESS)]), skip);
    await shows(/success +quick.*\n +running +endless +sql +\d/);
    tmux('send-keys', 'C-c');
    await shows(/cancelled +endless[\s\S]*main: cancelled/);
    expect(tmux('capture-pane', '-p')).not.toContain('running');
  });
});

describe('check', () => {
  test('it says what the workbook reaches, and runs nothing', async () => {
    const desk = await deskWith([
      step('in', 'read_file', { from: '{!env.INBOX}/*.csv' }),
      step('out', 'write_file', { from: '${step_in}', to: 'out/a.json' }),
      step('sheet', 'write_sheet', { from: '${step_in}', to: 'Report' }),
    ]);
    desk.env = { INBOX: 'in' };
    const { code, document } = await desk.json('check', 'book.xlsx');
    expect(code).toBe(0);
    expect(document).toMatchObject({
      problems: [],
      runs: [],
      reaches: { reads: ['{!env.INBOX}/*.csv'], writes: ['book.xlsx', 'out/a.json'], environment: ['INBOX'] },
    });
    expect((await desk.command('check', 'book.xlsx')).stdout).toContain('book.xlsx: 1 job, 3 steps, no errors.');
    expect((await desk.json('history', 'book.xlsx')).runs).toEqual([]);
  });

  test("paths are spelled out from their job's variables, but for secrets and what a step works out", async () => {
    const desk = await deskWith({
      Steps: [
        step('claims', 'read_file', { job: 'one', from: '${folder}/*.csv' }),
        step('latest', 'set_variable', { code: "'a' || 'b'" }),
        step('out', 'write_file', { from: '${step_claims}', to: '${latest}/${api_token}.csv' }),
        step('orders', 'read_file', { job: 'two', from: '${folder}/orders.csv' }),
      ],
      Variables: [
        variable('root', 'data'),
        variable('folder', '${root}/claims', { job: 'one' }),
        variable('folder', 'shop', { job: 'two' }),
        variable('latest', 'first', { job: 'one' }),
        variable('api_token', 'hush'),
      ],
    });
    expect((await desk.json('check', 'book.xlsx')).document.reaches).toMatchObject({
      reads: ['data/claims/*.csv', 'shop/orders.csv'],
      writes: ['${latest}/${api_token}.csv', 'first/${api_token}.csv'],
    });
  });
});

describe('history and show', () => {
  const counted = { Steps: [sql('q', 'select 6 // ${n} as n')], Variables: [variable('n', 1)] };

  test('runs are listed newest first, and each keeps its log and results', async () => {
    const desk = await deskWith(counted);
    const ids = [];
    for (const n of [1, 2, 0]) ids.unshift((await desk.run('--var', `n=${n}`)).run.id);
    expect((await desk.json('history', 'book.xlsx')).runs.map(({ id, status }) => [id, status])).toEqual([
      [ids[0], 'failed'],
      [ids[1], 'success'],
      [ids[2], 'success'],
    ]);
    expect((await desk.command('history', 'book.xlsx', ids[0].slice(0, 7))).stdout).toMatch(
      /Division by zero[\s\S]*variables set: n=0/,
    );
    expect(await desk.rows('q')).toEqual([{ n: 3 }]);
    expect((await desk.command('show', 'book.xlsx', 'main', 'q', '--run', ids[2], '--format', 'csv')).stdout).toBe(
      'n\n6\n',
    );
    expect((await desk.command('show', 'book.xlsx', 'main', 'q', '--run', ids[0])).stderr).toContain(
      'gave no result in run',
    );
    expect((await desk.command('show', 'book.xlsx', 'mian', 'q')).stderr).toContain('Did you mean "main"?');
  });

  test('show needs the job only for a name that jobs share, and lists the steps when none is named', async () => {
    const desk = await deskWith([
      sql('own', 'select 1 as n', { job: 'one' }),
      sql('shared', 'select 2 as n'),
      sql('shared', 'select 3 as n', { job: 'two' }),
    ]);
    await desk.succeed('--all');
    const shown = async (...names) => {
      const { stdout, stderr } = await desk.command('show', 'book.xlsx', ...names, '--format', 'csv');
      return stdout + stderr;
    };
    expect(await shown('own')).toBe('n\n1\n');
    expect(await shown('shared')).toContain('one and two each have a step "shared"');
    expect(await shown('onw')).toContain('Did you mean "own"?');
    expect(await shown()).toContain('name the step to show: own or shared.');
    expect(await shown('two')).toContain('name the step to show: shared.');
  });

  test('show gives exact digits and ISO dates', async () => {
    const desk = await deskWith([
      sql(
        'q',
        "select 1909198862420847982 id, sum(9000000000000000000) * 9 big, 0.15 d, date '1975-05-11' as day, timestamp '2024-05-09 13:28:27.031153' t, null n, [1, 2] l, interval 1 microsecond i",
      ),
    ]);
    desk.env = { TZ: 'Asia/Shanghai' };
    await desk.succeed();
    expect(await desk.show('q', 'json')).toBe(
      '[\n{"id":1909198862420847982,"big":81000000000000000000,"d":0.15,"day":"1975-05-11","t":"2024-05-09T13:28:27.031153","n":null,"l":[1,2],"i":"00:00:00.000001"}\n]\n',
    );
  });

  test('history follows a renamed workbook; a copy and each --env start fresh', async () => {
    const desk = await deskWith(counted, { '.env.test': '' });
    await desk.succeed();
    copyFileSync(desk.path(), desk.path('copy.xlsx'));
    const runsOf = async (...args) => (await desk.json('history', ...args)).runs.length;
    expect([await runsOf('copy.xlsx'), await runsOf('book.xlsx', '--env', 'test')]).toEqual([0, 0]);
    renameSync(desk.path(), desk.path('renamed.xlsx'));
    expect([await runsOf('copy.xlsx'), await runsOf('renamed.xlsx')]).toEqual([0, 1]);
  });

  test('state is private, has a version, and is left alone if a newer release wrote it', async () => {
    const desk = await deskWith(counted);
    await Promise.all([desk.succeed(), desk.succeed(), desk.succeed()]);
    const path = join(desk.home, 'state.sqlite');
    if (process.platform !== 'win32')
      expect([desk.home, path].map((each) => statSync(each).mode & 0o077)).toEqual([0, 0]);
    expect(readdirSync(join(desk.home, 'scratch'))).toEqual([]);
    const database = new DatabaseSync(path);
    expect(database.prepare('PRAGMA user_version').get().user_version).toBe(1);
    database.exec('PRAGMA user_version = 99');
    database.close();
    expect(await desk.run()).toMatchObject({
      code: 2,
      problems: [expect.stringContaining('written by a newer run-workbook')],
    });
  });
});
