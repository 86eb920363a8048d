import { readdirSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { deskWith, sql, step, variable } from '../support/desk';
import { append, forEach, script } from '../support/steps';

const JOBS = 12;

const node = fc.record({
  kind: fc.constantFrom('script', 'script', 'sets', 'query', 'append', 'loop', 'parallel', 'group'),
  uses: fc.uniqueArray(fc.nat(), { maxLength: 2 }),
  waits: fc.uniqueArray(fc.nat(), { maxLength: 2 }),
  isSkipped: fc.nat(11).map((number) => number === 0),
  /** In which of the attempts it fails, and in which round. */
  failsIn: fc.constantFrom(0, 0, 0, 1, 2),
  failsAt: fc.integer({ min: 1, max: 3 }),
  row: fc.nat(),
});

/** A job in shuffled rows. Each node's `head` step logs when it starts, and its `end` step is the last of it to end. */
function jobOf(nodes, job) {
  const earlier = (picks, at) => (at > 0 ? [...new Set(picks.map((pick) => `${job}n${pick % at}`))] : []);
  const needs = new Map();
  const blocks = nodes.map(({ kind, uses, waits, isSkipped, failsIn, failsAt, row }, at) => {
    const name = `${job}n${at}`;
    const [head, isLoop] = [`${name}h`, kind === 'loop' || kind === 'parallel'];
    needs.set(head, [...earlier(uses, at), ...earlier(waits, at)]);
    const sum = [at + 1, ...earlier(uses, at).map((other) => `\${step_${other}}.reduce((a, { v }) => a + v, 0)`)].join(
      ' + ',
    );
    const fail = (round) => `if ({!env.ATTEMPT} == ${failsIn} && ${round}) throw new Error('planned');`;
    const sets = 'etl.globals.total = (etl.globals.total * 3 + 1) % 1000003;';
    const first = script(
      head,
      `console.log('start'); ${fail(!isLoop)} return [1, 2, 3].map((n) => ({ v: n * (${sum}) }))`,
      {
        depends_on: earlier(waits, at).join() || undefined,
        if: isSkipped ? 'false' : undefined,
      },
    );
    const inside = { inside: `${name}b` };
    const body = (tail) =>
      script(name, `${tail} return [{ v: {!row.v} + ${kind === 'loop' ? 'etl.globals.total' : 0} }]`, inside);
    const loop = (details, tail) => [
      forEach(`${name}b`, head, { details }),
      body(tail),
      append(`${name}w`, name, `${name}.csv`, '', inside),
      script(`${name}f`, fail(`{!row._number} == ${failsAt}`), { ...inside, depends_on: `${name}w` }),
    ];
    const rest = {
      script: [script(name, `return \${step_${head}}`)],
      sets: [script(name, `${sets} return [{ v: \${step_${head}}.length + etl.globals.total }]`)],
      query: [sql(name, `select sum(v) as v from \${step_${head}}`)],
      append: [append(name, head, `${name}.csv`)],
      loop: loop(undefined, sets),
      parallel: loop('parallel: 3', ''),
      group: [step(`${name}b`, 'group'), append(name, head, `${name}.csv`, '', inside)],
    }[kind];
    const out = step(`${name}o`, 'write_file', { from: `\${step_${name}}`, to: `${name}.json` });
    return { row, steps: [first, ...rest, out] };
  });
  return {
    needs,
    steps: blocks.toSorted((a, b) => a.row - b.row).flatMap(({ steps }) => steps.map((each) => ({ job, ...each }))),
  };
}

/** Parallel rounds append in any order. */
const filesOf = (desk) =>
  Object.fromEntries(
    readdirSync(desk.folder)
      .filter((name) => name !== 'book.xlsx')
      .map((name) => [name, name.endsWith('.csv') ? desk.text(name).split('\n').sort() : desk.text(name)]),
  );

test('on random graphs with random failures, steps keep their order and run once, and resuming equals a clean run', {
  tags: 'long',
}, async () => {
  const seed = Number(process.env.SEED ?? 1);
  const jobs = (await fc.sample(fc.array(node, { minLength: 3, maxLength: 7 }), { seed, numRuns: JOBS })).map(
    (nodes, at) => jobOf(nodes, `j${at}`),
  );
  const sheets = { Steps: jobs.flatMap(({ steps }) => steps), Variables: [variable('total', 0)] };
  const [clean, broken] = [await deskWith(sheets), await deskWith(sheets)];
  const attempt = (desk, number, ...flags) => {
    desk.env.ATTEMPT = String(number);
    return desk.run('--all', ...flags);
  };
  const whole = await attempt(clean, 9);
  const attempts = [await attempt(broken, 1)];
  for (const number of [2, 9]) if (attempts.at(-1).code === 1) attempts.push(await attempt(broken, number, '--resume'));
  expect([whole.code, attempts[0].code, attempts.at(-1).code]).toEqual([0, 1, 0]);
  expect(filesOf(broken)).toEqual(filesOf(clean));

  for (const { stderr } of [whole, ...attempts]) {
    for (const [head, needs] of jobs.flatMap((job) => [...job.needs])) {
      const started = stderr.indexOf(`  ${head}: start\n`);
      const before = stderr.slice(0, started);
      const unfinished = needs.filter((name) => !new RegExp(`(success|reused|skipped) +${name} `).test(before));
      expect(started < 0 ? [] : unfinished, head).toEqual([]);
    }
  }
  const successes = attempts
    .flatMap(({ runs }) => runs.flatMap(({ steps }) => steps))
    .filter(({ name, status }) => /[ho]$/.test(name) && status === 'success');
  expect(successes.length).toBeGreaterThan(JOBS);
  expect(new Set(successes.map(({ name }) => name)).size).toBe(successes.length);
});
