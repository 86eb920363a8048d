import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { deskWith, ENDLESS, sql, statuses, step, variable } from '../support/desk';
import { needsPosix } from '../support/posix';
import { forEach, said, say, script } from '../support/steps';

describe('for_each', () => {
  test("each round sees its row and its own results, and outside they are all rounds' rows", async () => {
    const desk = await deskWith([
      sql('orders', "from (values ('North', 1.10), ('a/b', 2.25), ('North', 3.05)) t(region, amount)"),
      sql('regions', 'select distinct region as Region from ${step_orders} order by 1'),
      forEach('each', 'regions'),
      sql('own', "select {!row._number} as round, * from ${step_orders} where region = '{!row.region}'", {
        inside: 'each',
      }),
      step('save', 'write_file', { from: '${step_own}', to: 'out/{!row.region}.csv', inside: 'each' }),
      sql('total', 'select count(*) as n, sum(amount) as amount from ${step_own}'),
    ]);
    const { steps } = await desk.succeed();
    expect(readdirSync(desk.path('out'))).toEqual(['North.csv', 'a%2Fb.csv']);
    expect(desk.text('out/North.csv')).toBe('round,region,amount\n1,North,1.10\n1,North,3.05\n');
    expect(await desk.rows('total')).toEqual([{ n: 3, amount: 6.4 }]);
    expect([steps.each.rounds, steps.own.rows, steps.save.rows]).toEqual([2, 3, 3]);
  });

  test('rounds whose columns and types differ are stacked in order, and no value changes', async () => {
    const files = {
      '1.csv': 'id,price\n9007199254740993,1.5\n2,2.5\n',
      '2.csv': 'price,id,note\n0.125,00123,x\n',
      '3.csv': 'id,price\n4,3.5\n',
    };
    const desk = await deskWith(
      [
        sql('files', 'from range(1, 4) t(n)'),
        forEach('each', 'files'),
        step('read', 'read_file', { from: '{!row.n}.csv', inside: 'each' }),
      ],
      files,
    );
    await desk.succeed();
    expect(await desk.show('read', 'csv')).toBe(
      'id,price,note\n9007199254740993,1.500,\n2,2.500,\n00123,0.125,x\n4,3.500,\n',
    );
  });

  test('loops nest, and an inner one sees the outer row', async () => {
    const desk = await deskWith([
      sql('letters', "select unnest(['a', 'b']) as letter"),
      forEach('outer', 'letters'),
      sql('digits', 'from range({!row._number}, 3) t(digit)', { inside: 'outer' }),
      forEach('inner', 'digits', { inside: 'outer' }),
      script('pair', "return { pair: '{!row.letter}{!row.digit}', round: {!row._number} }", { inside: 'inner' }),
      say('tell', '${step_size.n}', { inside: 'outer' }),
      sql('size', 'select count(*) as n from ${step_pair}', { inside: 'outer' }),
    ]);
    expect(said(await desk.succeed())).toEqual(['2', '1']);
    expect(await desk.show('pair', 'csv')).toBe('pair,round\na1,1\na2,2\nb2,1\n');
  });

  test('with no rows nothing inside runs, and what uses that is skipped', async () => {
    const desk = await deskWith([
      sql('none', 'select 1 as n where false'),
      forEach('each', 'none'),
      sql('inner', 'select 1', { inside: 'each' }),
      sql('uses', 'from ${step_inner}'),
    ]);
    expect(statuses((await desk.succeed()).run)).toEqual({
      none: 'success',
      each: 'success',
      inner: 'skipped',
      uses: 'skipped',
    });
  });

  test('parallel rounds run together, and their rows keep the order of the rounds', async () => {
    const desk = await deskWith([
      sql('rows', 'from range(1, 41) t(n)'),
      forEach('each', 'rows', { details: 'parallel: yes' }),
      step('first_waits', 'read_file', {
        from: '3.csv',
        if: '{!row.n} = 1',
        retries: 2000,
        retry_delay: '10ms',
        inside: 'each',
      }),
      sql('own', 'select {!row.n} as n', { inside: 'each', depends_on: 'first_waits' }),
      step('save', 'write_file', {
        from: '${step_own}',
        to: '{!row.n}.csv',
        if: '{!row.n} = 3',
        inside: 'each',
        depends_on: 'own',
      }),
    ]);
    await desk.succeed();
    expect((await desk.rows('own')).map(({ n }) => n)).toEqual(Array.from({ length: 40 }, (_, at) => at + 1));
  });

  test('30,000 rounds leave one line for each step and 1,000 messages in the history', { tags: 'long' }, async () => {
    const desk = await deskWith([
      sql('rows', 'from range(30000) t(n)'),
      forEach('each', 'rows'),
      say('tell', 'at {!row.n}', { inside: 'each', details: 'level: debug' }),
      sql('size', 'select count(distinct message) as n, last(message order by rowid) as last from ${step_tell}'),
    ]);
    const { run, log } = await desk.succeed();
    expect([run.steps.length, log.length, log.at(-1)]).toEqual([
      4,
      1002,
      'the history leaves out 29,000 further messages. The last was: at 29999',
    ]);
    expect(await desk.rows('size')).toEqual([{ n: 30_000, last: 'at 29999' }]);
    expect(readdirSync(`${desk.home}/results/${run.id}`)).toHaveLength(3);
  });

  test.each([
    ['rounds that wait for nothing', say('inner', 'x', { inside: 'each', details: 'level: debug' })],
    ['a query', sql('inner', ENDLESS, { inside: 'each' })],
  ])('Ctrl-C stops a loop of %s', async (_, inner) => {
    needsPosix('signals');
    const desk = await deskWith([sql('rows', 'from range(3000000)'), forEach('each', 'rows'), inner]);
    const { child, output, ended } = desk.start('book.xlsx');
    await expect.poll(() => output.stdout, { timeout: 30_000 }).toMatch(/success +rows/);
    child.kill('SIGINT');
    expect((await ended).code).toBe(1);
    const { run, steps } = await desk.json('history', 'book.xlsx');
    expect([run.status, steps.each.status]).toEqual(['cancelled', 'cancelled']);
  });
});

describe('while and group', () => {
  const counting = (details) => ({
    Steps: [
      step('again', 'while', { code: '${total} < 0.3', details }),
      step('total', 'set_variable', { code: '${total} + 0.1', inside: 'again' }),
      say('tell', 'round {!row._number}: ${total}', { inside: 'again' }),
      say('after', 'ends at ${total}'),
    ],
    Variables: [variable('total', 0)],
  });

  test('while runs until a step inside makes its condition false', async () => {
    const ended = await (await deskWith(counting('max_rounds: 3'))).succeed();
    expect(said(ended)).toEqual(['round 1: 0.1', 'round 2: 0.2', 'round 3: 0.3', 'ends at 0.3']);
  });

  test('reaching the cap fails, and raising it lets a resumed run go on', async () => {
    const desk = await deskWith(counting('max_rounds: 2'));
    expect((await desk.run()).run.error).toBe(
      'Steps!C2: step "again": the condition still holds after 2 rounds. Have a step inside change it, or raise max_rounds.',
    );
    await desk.book(counting('max_rounds: 5'));
    expect(said(await desk.succeed('--resume')).at(-1)).toBe('ends at 0.3');
  });

  test('groups with conditions are branches', async () => {
    const desk = await deskWith({
      Steps: [
        step('large', 'group', { if: '${size} > 10' }),
        say('a', 'large', { inside: 'large' }),
        step('small', 'group', { if: '${size} <= 10' }),
        say('b', 'small', { inside: 'small' }),
        say('after', 'after', { depends_on: 'large, small' }),
      ],
      Variables: [variable('size', 3)],
    });
    expect(said(await desk.succeed())).toEqual(['small', 'after']);
    const other = await desk.succeed('--var', 'size=11');
    expect([said(other), other.steps.small.status, other.steps.b.status]).toEqual([
      ['large', 'after'],
      'skipped',
      'skipped',
    ]);
  });

  test('what cannot work where it stands is found before the run', async () => {
    const desk = await deskWith([
      sql('rows', 'select 1 as n'),
      forEach('each', 'rows', { details: 'parallel: 2' }),
      script('sets', 'etl.globals.x = 1', { inside: 'each' }),
      say('outside', '{!row.n}'),
      say('lost', 'x', { inside: 'eech' }),
      say('wrong', 'x', { inside: 'rows' }),
      step('a', 'group', { inside: 'b' }),
      step('b', 'group', { inside: 'a' }),
    ]);
    const { code, document } = await desk.run();
    expect(code).toBe(2);
    expect(
      document.problems
        .filter(({ severity }) => severity === 'error')
        .map(({ cell, message }) => `${cell}: ${message}`),
    ).toEqual([
      'Steps!A4: the rounds of "each" run together, so they would overwrite each other\'s "x". Clear parallel, or return the value and add up the results after the loop.',
      "Steps!C5: {!row.n} has a value only inside a for_each step. Name that step in this row's inside column.",
      'Steps!F6: unknown step "eech". Did you mean "each"?',
      'Steps!F7: "rows" is a sql step, which has no inside. Name a for_each, while or group step.',
      'Steps!F9: steps are inside each other in a circle: b → a → b. Clear one of the cells.',
    ]);
  });
});
