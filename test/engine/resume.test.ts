import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { deskWith, ENDLESS, sql, statuses, step, variable } from '../support/desk';
import { needsPosix } from '../support/posix';
import { append, forEach, gate, said, say, script } from '../support/steps';
import { tamper } from '../support/tamper';

const failing = (desk, value, ...flags) => {
  desk.env.FAIL = value;
  return desk.run(...flags);
};

describe('after a failure', () => {
  const steps = ({ rows = 'select ${n} as n', last = '${step_rows.n} {!system.TODAY} {!system.RUN_ID}' } = {}) => ({
    Steps: [
      sql('rows', rows),
      append('first', 'rows', 'out.csv'),
      gate('gate', 'yes', { depends_on: 'first' }),
      append('second', 'rows', 'out.csv'),
      say('last', last, { depends_on: 'second' }),
    ],
    Variables: [variable('n', 1)],
  });

  test('it runs what is undone with the same clock and overrides, and then there is nothing to resume', async () => {
    const desk = await deskWith(steps());
    const failed = await failing(desk, 'yes', '--at', '2026-05-01', '--var', 'n=7');
    expect((await desk.run('--resume')).code).toBe(1);
    const ended = await failing(desk, 'no', '--resume');
    expect([ended.code, ended.run.kind, Object.values(statuses(ended.run)).join(' ')]).toEqual([
      0,
      'resumed',
      'reused reused success success success',
    ]);
    expect([said(ended), desk.text('out.csv')]).toEqual([[`7 2026-05-01 ${failed.run.id}`], 'n\n7\n7\n']);
    const again = await desk.run('--resume');
    expect([again.code, again.problems[0]]).toEqual([2, expect.stringContaining('has no failed run to resume')]);
  });

  test('an unfinished step may be changed, and a finished one may not', async () => {
    const desk = await deskWith(steps());
    await failing(desk, 'yes');
    await desk.book(steps({ rows: 'select 2 as n' }));
    expect((await failing(desk, 'no', '--resume')).problems[0]).toMatch(
      /^A compatible previous execution is required, but the step "rows" has changed/,
    );
    await desk.book(steps({ last: 'mended' }));
    expect(said(await desk.succeed('--resume'))).toEqual(['mended']);
  });

  test('what a part of the job has finished since is not repeated', async () => {
    const desk = await deskWith(steps());
    await failing(desk, 'yes');
    await failing(desk, 'no', '--from', 'gate');
    await desk.succeed('--resume');
    expect(desk.text('out.csv')).toBe('n\n1\n1\n');
  });

  test('a secret that a step set is not stored, and is looked up afresh', async () => {
    const desk = await deskWith([
      step('api_key', 'set_variable', { code: "'{!env.KEY}'" }),
      gate('gate', 'yes', { depends_on: 'api_key' }),
      sql('size', 'select length(${api_key}) as n', { depends_on: 'gate' }),
    ]);
    desk.env.KEY = 'first-secret';
    await failing(desk, 'yes');
    desk.env.KEY = 'the-second-secret';
    await failing(desk, 'no', '--resume');
    expect(await desk.rows('size')).toEqual([{ n: 17 }]);
    const stored = readdirSync(desk.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    expect(stored.filter(({ parentPath, name }) => readFileSync(`${parentPath}/${name}`).includes('-secret'))).toEqual(
      [],
    );
  });
});

describe('in a loop', () => {
  test('finished rounds are not repeated, though their files have moved', async () => {
    const desk = await deskWith(
      {
        Steps: [
          sql('files', 'from range(1, 5) t(n)'),
          forEach('each', 'files'),
          step('read', 'read_file', { from: 'in/{!row.n}.csv', inside: 'each' }),
          script(
            'add',
            'etl.globals.total += ${step_read.amount}; console.log({!row.n}); return { total: etl.globals.total }',
            { inside: 'each' },
          ),
          append('load', 'read', 'out.csv', '', { inside: 'each' }),
          gate('gate', '{!row.n}', { inside: 'each', depends_on: 'load, add' }),
          step('archive', 'move_file', { from: 'in/{!row.n}.csv', to: 'done/', inside: 'each' }),
          say('after', 'total ${total}'),
        ],
        Variables: [variable('total', 0)],
      },
      Object.fromEntries([1, 2, 3, 4].map((n) => [`in/${n}.csv`, `amount\n${n}0\n`])),
    );
    expect(said(await failing(desk, '2'))).toEqual(['1', '2']);
    expect(said(await failing(desk, '4', '--resume'))).toEqual(['3', '4']);
    const ended = await failing(desk, 'no', '--resume');
    expect([said(ended), ended.steps.each.rounds, ended.steps.load.rows]).toEqual([['total 100'], 4, 4]);
    expect([desk.text('out.csv'), await desk.show('read', 'csv')]).toEqual(Array(2).fill('amount\n10\n20\n30\n40\n'));
    expect(await desk.show('add', 'csv')).toBe('total\n10\n30\n60\n100\n');
  });

  test('a step that was mended runs again in the round that failed', async () => {
    const steps = (code) => [
      sql('rows', 'from range(1, 4) t(n)'),
      forEach('each', 'rows'),
      sql('value', code, { inside: 'each' }),
      step('sound', 'check', { code: '${step_value.v} > 0', inside: 'each' }),
    ];
    const desk = await deskWith(steps('select 2 - {!row.n} as v'));
    expect((await desk.run()).code).toBe(1);
    await desk.book({ Steps: steps('select 10 * {!row.n} as v') });
    await desk.succeed('--resume');
    expect(await desk.rows('value')).toEqual([{ v: 1 }, { v: 20 }, { v: 30 }]);
  });

  test('parallel rounds that finished after the failed one are not repeated', async () => {
    const desk = await deskWith([
      sql('rows', 'from range(1, 21) t(n)'),
      forEach('each', 'rows', { details: 'parallel: 4' }),
      sql('own', 'select {!row.n} as n', { inside: 'each' }),
      step('first', 'read_file', {
        from: 'late.csv',
        if: '{!row.n} = 1',
        retries: 3,
        retry_delay: '100ms',
        inside: 'each',
      }),
      append('load', 'own', 'out.csv', '', { inside: 'each', depends_on: 'first' }),
    ]);
    expect((await desk.run()).code).toBe(1);
    desk.write('late.csv', 'n\n1\n');
    await desk.succeed('--resume');
    const loaded = desk.text('out.csv').trim().split('\n').slice(1).map(Number);
    expect(loaded.toSorted((a, b) => a - b)).toEqual(Array.from({ length: 20 }, (_, at) => at + 1));
    expect((await desk.rows('load')).map(({ n }) => n)).toEqual(loaded.toSorted((a, b) => a - b));
  });
});

describe('after a crash', () => {
  const kill = async (desk, hasGotThere) => {
    const { child, ended } = desk.start('book.xlsx');
    await expect.poll(hasGotThere, { timeout: 30_000, interval: 5 }).toBe(true);
    child.kill('SIGKILL');
    await ended;
  };

  test('the rounds that had effects are not repeated', async () => {
    const desk = await deskWith([
      sql('rows', 'from range(1, 5) t(n)'),
      forEach('each', 'rows'),
      sql('own', 'select {!row.n} as n', { inside: 'each' }),
      append('load', 'own', 'out.csv', '', { inside: 'each' }),
      step('mark', 'write_file', { from: '${step_own}', to: '{!row.n}.csv', inside: 'each' }),
      sql('hang', ENDLESS, { if: "'{!row.n}' = '{!env.HANG}'", inside: 'each', depends_on: 'mark' }),
    ]);
    desk.env.HANG = '3';
    await kill(desk, () => existsSync(desk.path('3.csv')));
    desk.env.HANG = 'no';
    await desk.succeed('--resume');
    expect([desk.text('out.csv'), await desk.show('own', 'csv')]).toEqual(Array(2).fill('n\n1\n2\n3\n4\n'));
  });

  async function killedAppending(moment) {
    needsPosix('signals');
    const desk = await deskWith([sql('rows', 'select 2 as n'), append('load', 'rows', 'out.csv')], {
      'out.csv': 'n\n1\n',
    });
    tamper(desk, { killAt: { file: 'out.csv', moment } });
    expect((await desk.command('book.xlsx')).signal).toBe('SIGKILL');
    tamper(desk, {});
    return desk;
  }

  test.each([
    ['before', 'success'],
    ['after', 'reused'],
  ])('an append that is cut off just %s its rows land is made once, and leaves no draft', async (moment, status) => {
    const desk = await killedAppending(moment);
    const { steps } = await desk.succeed('--resume');
    expect([steps.load.status, desk.text('out.csv'), readdirSync(desk.folder)]).toEqual([
      status,
      'n\n1\n2\n',
      ['book.xlsx', 'out.csv'],
    ]);
  });

  test.each([
    ['repeat', 'n\n7\n8\n9\n2\n'],
    ['skip', 'n\n7\n8\n9\n'],
  ])(
    'if its file has changed since, it is not repeated unasked, and --in-doubt %s settles it',
    async (choice, text) => {
      const desk = await killedAppending('after');
      desk.write('out.csv', 'n\n7\n8\n9\n');
      const refused = await desk.run('--resume');
      expect([refused.code, refused.problems[0]]).toEqual([
        2,
        expect.stringMatching(/^Steps!A3: run \w+ was cut off while "load" was appending/),
      ]);
      await desk.succeed('--resume', '--in-doubt', choice);
      expect(desk.text('out.csv')).toBe(text);
    },
  );
});
