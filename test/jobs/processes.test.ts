import { expect, test } from 'vitest';
import { sql, step, variable } from '../support/desk';
import { needsPosix } from '../support/posix';
import { append, begin, call, deskOf, gate, jobsRun, linesOf, outcomes, said, say, supply } from './support';

const counter = variable('n', 0, { job: 'count', keep: 'success' });
const increment = step('n', 'set_variable', { code: '${n} + 1' });

test('--all runs independent jobs together', async () => {
  const meet = (mine, theirs) => [sql('n', 'select 1 as n'), append('n', mine), gate(theirs)];
  const desk = await deskOf({ a: meet('a.csv', 'b.csv'), b: meet('b.csv', 'a.csv') });
  expect(await desk.run()).toMatchObject({ code: 2, problems: [expect.stringContaining('several jobs: a and b')] });
  expect(outcomes(await desk.succeed('--all'))).toEqual(['a success', 'b success']);
});

test('processes whose jobs call one job take turns at it, each with the value that the last kept', async () => {
  const callers = Object.fromEntries([...'abcde'].map((name) => [name, [call('count')]]));
  const count = [increment, sql('row', 'select ${n} as n'), append('row', 'out.csv')];
  const desk = await deskOf({ ...callers, count }, [counter]);
  await Promise.all([desk.succeed('--all'), desk.succeed('--all')]);
  expect(linesOf(desk, 'out.csv').join(' ')).toBe('1 2 3 4 5 6 7 8 9 10');
});

test('a second run queues, in any environment, and goes on when the first is killed', async () => {
  needsPosix('signals');
  const desk = await deskOf({ count: [gate('{!env.GATE}'), increment] }, [counter], {
    '.env': 'GATE=never.csv',
    '.env.dev': 'GATE=open.csv',
  });
  supply(desk, 'open.csv');
  const first = begin(desk);
  await first.until('Trying again');
  const [second, third] = [begin(desk, '--env', 'dev'), begin(desk, '--env', 'dev')];
  for (const each of [second, third]) await each.until('waits for another run');
  await third.signal('SIGINT');
  expect(outcomes(await third.done())).toEqual(['count cancelled']);
  await desk.succeed('--env', 'dev', '--dry-run');
  for (const env of [[], ['--env', 'dev']])
    expect((await desk.json('vars', 'book.xlsx', '--set', 'n=5', ...env)).problems[0]).toContain('is running');
  await first.signal('SIGKILL');
  expect(outcomes(await second.done())).toEqual(['count success']);
  expect(outcomes(await desk.json('history', 'book.xlsx'))).toEqual(['count interrupted']);
});

test('a dependent that was queued when its process died is run by the next command, as it would have been', async () => {
  const desk = await deskOf(
    {
      a: {},
      other: {},
      count: { after: 'AFTER_SUCCESS(a)', steps: [gate('go.csv'), say('{!system.TODAY} ${n}')] },
    },
    [counter],
  );
  const holder = begin(desk, '--job', 'count');
  await holder.until('Trying again');
  const chain = begin(desk, '--job', 'a', '--at', '2020-01-01');
  await chain.until('waits for another run');
  await chain.signal('SIGKILL');
  await holder.signal('SIGKILL');
  supply(desk, 'go.csv');
  expect((await desk.json('vars', 'book.xlsx', '--set', 'n=7')).code).toBe(0);
  const next = await desk.succeed('--job', 'other');
  expect([jobsRun(next), said(next, 'count')]).toEqual([['count', 'other'], '2020-01-01 7']);
});

test('a join waits for the upstream run that another process has under way', async () => {
  const desk = await deskOf(
    { a: {}, b: [gate('${file}')], c: { after: 'AFTER_SUCCESS(a, b)', steps: [say('${file}')] } },
    [variable('file', 'old.csv')],
  );
  const at = ['--at', '2027-01-04'];
  supply(desk, 'old.csv');
  await desk.succeed('--job', 'b', ...at);
  const slow = begin(desk, '--job', 'b', '--var', 'file=new.csv', ...at);
  await slow.until('Trying again');
  expect(jobsRun(await desk.succeed('--job', 'a', ...at))).toEqual(['a']);
  supply(desk, 'new.csv');
  const ended = await slow.done();
  expect([jobsRun(ended), said(ended, 'c')]).toEqual([['b', 'c'], 'new.csv']);
});
