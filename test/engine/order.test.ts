import { describe, expect, test, vi } from 'vitest';
import { deskWith, ENDLESS, sql, statuses, step } from '../support/desk';
import { needsPosix } from '../support/posix';

const SLOW = 'select count(*) as n from range(40000000) where hash(range) % 2 < 2';
const write = (name, from, to, more = {}) => step(name, 'write_file', { from: `\${step_${from}}`, to, ...more });

const running = (desk, ...names) =>
  vi.waitFor(
    async () => {
      const { steps } = await desk.json('history', 'book.xlsx');
      expect(names.map((name) => steps[name]?.status)).toEqual(names.map(() => 'running'));
    },
    { timeout: 30_000 },
  );

describe('order', () => {
  test('steps run by dependency, not by row', async () => {
    const desk = await deskWith([
      step('last', 'log', { code: 'last', depends_on: 'middle' }),
      step('middle', 'log', { code: 'middle ${step_first.n}' }),
      sql('first', SLOW),
    ]);
    expect((await desk.succeed()).log.slice(1)).toEqual(['middle 40000000', 'last']);
  });

  test('an effect waits for the effects above it, and a read for a write of its file', async () => {
    const desk = await deskWith([
      sql('slow', SLOW),
      sql('quick', 'select 1 as n'),
      write('above', 'slow', 'a.csv'),
      write('below', 'quick', 'b.csv'),
      step('back', 'read_file', { from: './A*.csv' }),
      step('sheet', 'write_sheet', { from: '${step_slow}', to: 'Out' }),
      step('cells', 'read_sheet', { from: 'Out' }),
    ]);
    const { log } = await desk.succeed();
    expect(log.slice(1, 3)).toEqual(['wrote 1 row to a.csv.', 'wrote 1 row to b.csv.']);
    expect([await desk.rows('back'), await desk.rows('cells')]).toEqual(Array(2).fill([{ n: 40_000_000 }]));
  });

  test('a write waits for a read of its file above it', async () => {
    const desk = await deskWith(
      [
        sql('slow', SLOW),
        step('old', 'read_file', { from: 'a.csv', depends_on: 'slow' }),
        sql('quick', 'select 2 as n'),
        write('new', 'quick', 'a.csv'),
      ],
      { 'a.csv': 'n\n1\n' },
    );
    await desk.succeed();
    expect([await desk.rows('old'), desk.text('a.csv')]).toEqual([[{ n: 1 }], 'n\n2\n']);
  });

  test('row order gives way to a stated dependency', async () => {
    const desk = await deskWith([
      sql('q', 'select 1'),
      write('above', 'q', 'a.csv', { depends_on: 'below' }),
      write('below', 'q', 'b.csv'),
    ]);
    expect((await desk.succeed()).log.slice(1)).toEqual(['wrote 1 row to b.csv.', 'wrote 1 row to a.csv.']);
  });
});

describe('failure', () => {
  test('nothing new starts, and running steps finish', async () => {
    const desk = await deskWith([
      sql('slow', SLOW),
      sql('bad', 'select 1 / 0'),
      sql('user', 'from ${step_bad}'),
      write('later', 'slow', 'a.csv'),
    ]);
    const { code, run, stderr } = await desk.run();
    expect([code, run.status]).toEqual([1, 'failed']);
    expect(statuses(run)).toEqual({ slow: 'success', bad: 'failed', user: 'not_run', later: 'not_run' });
    expect(stderr.match(/^error .*/gm)).toEqual([
      expect.stringMatching(/^error Steps!C3: step "bad": Division by zero.* nullif/),
    ]);
  });

  test("DuckDB's errors speak of the user's own steps and lines", async () => {
    const desk = await deskWith([
      sql('orders', "select 1 as amount, 'x' as code"),
      sql('column', 'select 1,\n  amuont\nfrom ${step_orders}', { on_error: 'continue' }),
      sql('table', 'from orders', { on_error: 'continue', depends_on: 'orders' }),
      sql('type', 'select sum(code) from ${step_orders}', { on_error: 'continue' }),
    ]);
    const { steps } = await desk.run();
    expect(steps.column.error).toMatch(/^Steps!C3: step "column": .*"amuont" not found.*"amount".*\(line 2: amuont\)$/);
    expect(steps.table.error).toMatch(/orders does not exist\..* Write a step's result as \${step_NAME}\.$/);
    expect(steps.type.error).toMatch(/sum\(VARCHAR\)'\. A column is text if/);
    expect(JSON.stringify(steps)).not.toMatch(/#\d|CREATE TABLE/);
  });
});

describe('stopping', () => {
  test('independent steps run together, and Ctrl-C stops their queries', async () => {
    needsPosix('signals');
    const desk = await deskWith([
      ...['a', 'b', 'c', 'd', 'e'].map((name) => sql(name, ENDLESS)),
      write('out', 'a', 'a.csv'),
    ]);
    const { child, ended } = desk.start('book.xlsx', '--json');
    await running(desk, 'a', 'b', 'c');
    child.kill('SIGINT');
    const { code, stdout } = await ended;
    const [run] = JSON.parse(stdout).runs;
    expect([code, run.status]).toEqual([1, 'cancelled']);
    expect(Object.values(statuses(run))).toEqual([...Array(5).fill('cancelled'), 'not_run']);
    expect((await desk.json('history', 'book.xlsx')).run.status).toBe('cancelled');
  });

  test('a step finishes while an endless query is running', async () => {
    needsPosix('signals');
    const desk = await deskWith(
      [sql('endless', ENDLESS), step('file', 'read_file', { from: 'a.csv' }), write('out', 'file', 'b.csv')],
      { 'a.csv': 'n\n1\n' },
    );
    const { child, output, ended } = desk.start('book.xlsx');
    await vi.waitFor(() => expect(output.stdout).toContain('wrote 1 row to b.csv'), { timeout: 30_000 });
    child.kill('SIGTERM');
    expect((await ended).stdout).toMatch(/cancelled +endless/);
  });

  test('a run whose process was killed shows as interrupted', async () => {
    const desk = await deskWith([sql('a', ENDLESS)]);
    const { child, ended } = desk.start('book.xlsx');
    await running(desk, 'a');
    child.kill('SIGKILL');
    await ended;
    expect((await desk.json('history', 'book.xlsx')).run.status).toBe('interrupted');
  });
});

describe('exact numbers', () => {
  test('sums and products neither overflow nor round, in a step or between steps', async () => {
    const desk = await deskWith(
      [
        step('file', 'read_file', { from: 'a.csv' }),
        sql('coarse', 'select sum(tenths) as n from ${step_file}'),
        sql(
          'big',
          'select sum(id) as ids, max(count * count) as squared, max(price * price) as product from ${step_file}',
        ),
        sql('stacked', 'from ${step_coarse} union all select sum(price)::decimal(28,2) from ${step_file}'),
        sql('hidden', 'select sum(tenths) from ${step_file} union all select sum(price) from ${step_file}', {
          on_error: 'continue',
        }),
      ],
      {
        'a.csv':
          'id,count,tenths,price\n9000000000000000001,100000,0.1,123456789012.25\n9000000000000000002,1,0.2,0.01\n',
      },
    );
    const { steps } = await desk.run();
    expect(await desk.show('big', 'csv')).toBe(
      'ids,squared,product\n18000000000000000003,10000000000,15241578753215212330650.0625\n',
    );
    expect(await desk.show('stacked', 'csv')).toBe('n\n0.30\n123456789012.26\n');
    expect(steps.hidden.error).toContain('would round numbers from 2 decimals to 1');
  });
});
