import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { saveJob, saveWorkbook } from '../data.js';
import { isChosen, made, numbers, timing } from '../shapes.js';
import { at, COMMAND, counted, measureOurs, scaled } from '../timing.js';

const chain = (count) =>
  numbers(count).map((n) => [
    `s${n}`,
    'sql',
    { code: n ? `select n + ${n} as n from \${step_s${n - 1}}` : 'select 1 as n' },
  ]);
const variables = (count) => Object.fromEntries(numbers(count).map((n) => [`v${n}`, n]));
const jobs = (count) => numbers(count).map((n) => ['say', 'log', { code: `\${v${n}}`, job: `job${n}` }]);
const orders = (count) => [made(`n, 'x' || n as name, n / 8 as part`, count)];

const checking = (size, stepsOf, given = () => ({})) => [
  size,
  (count) => saveJob(stepsOf(count), given(count)),
  'check jobs.xlsx',
];

const afterRunning = (stepsOf) => async (count) => {
  await saveJob(stepsOf(count));
  measureOurs('jobs.xlsx');
};

/** Each has its smaller size, what prepares for it, and the command. */
const COMMANDS = {
  'check: queries in a chain': checking(300, chain),
  'check: reads and writes in one job': checking(300, (count) =>
    numbers(count / 2).flatMap((n) => [
      [`r${n}`, 'read_file', { from: `in${n}.csv` }],
      [`w${n}`, 'write_file', { from: `\${step_r${n}}`, to: `out${n}.csv` }],
    ]),
  ),
  'check: steps that set one variable': checking(
    300,
    (count) => numbers(count).map(() => ['v0', 'set_variable', { code: '{!job.v0} + 1' }]),
    () => variables(1),
  ),
  'check: jobs, with as many variables': checking(100, jobs, variables),
  'vars: variables': [1000, (count) => saveJob(chain(1), variables(count)), 'vars jobs.xlsx'],
  'history: steps of one run': [300, afterRunning(chain), 'history jobs.xlsx --json'],
  'show: rows as CSV': [100_000, afterRunning(orders), 'show jobs.xlsx main rows --format csv'],
  'show: the first of so many rows': [100_000, afterRunning(orders), 'show jobs.xlsx main rows'],
  '--only: steps that are passed over': [300, afterRunning(chain), 'jobs.xlsx --only s1'],
  'init: rows already in the workbook': [20_000, (count) => saveWorkbook('own.xlsx', count), 'init own.xlsx'],
};

export async function commands() {
  console.log('\nCommands, at one and at ten times their size, run once');
  for (const [name, [size, prepare, command]] of Object.entries(COMMANDS)) {
    if (!isChosen(name)) continue;
    const timings = [];
    for (const count of [size, size * 10].map(scaled)) {
      rmSync(at('home'), { recursive: true, force: true });
      await prepare(count);
      timings.push(timing(count, measureOurs(...command.split(' '))));
    }
    console.log(`  ${name.padEnd(40)}${timings.join('  ')}`);
  }
}

/** Each is a path below the workbook's, and maybe a body. */
const callsFor = (rows) => ({
  'the workbook': [''],
  variables: ['/variables'],
  schedules: ['/schedules'],
  activity: ['/activity'],
  'a run, until it is over': ['/runs?wait', { job: 'job0' }],
  'the same, with rows given': ['/runs?wait', { job: 'job0', inputs: { s0: numbers(rows / 10).map((n) => ({ n })) } }],
  'the latest runs': ['/runs'],
  "a job's results": ['/results/big'],
  'a page of a result': [`/results/big/rows/page?offset=${rows - 100}`],
  'a sorted page': ['/results/big/rows/page?sort=name'],
  'a result as CSV': ['/results/big/rows?format=csv'],
  'a result as JSON': ['/results/big/rows?format=json'],
});

async function timeCalls(steps, rows) {
  const inJob =
    (job) =>
    ([name, type, cells]) => [name, type, { ...cells, job }];
  await saveJob(
    [...numbers(steps / 20).flatMap((n) => chain(20).map(inJob(`job${n}`))), ...orders(rows).map(inJob('big'))],
    variables(steps / 20),
  );
  measureOurs('jobs.xlsx', '--job', 'big');
  const env = { ...process.env, RUN_WORKBOOK_HOME: at('home') };
  const companion = spawn(process.execPath, [COMMAND, 'serve', '--port', '0', at('jobs.xlsx')], { env });
  let said = '';
  while (!/localhost:\d+/.test(said)) said += await once(companion.stdout, 'data');
  const address = `http://${/localhost:\d+/.exec(said)}/api/workbooks/jobs.xlsx`;
  const headers = { authorization: `Bearer ${readFileSync(at('home/token'), 'utf8')}` };
  const times = new Map();
  try {
    for (const [name, [path, body]] of Object.entries(callsFor(rows))) {
      const tries = [];
      for (const _ of numbers(5)) {
        const started = performance.now();
        const response = await fetch(address + path, {
          headers,
          method: body ? 'POST' : 'GET',
          body: JSON.stringify(body),
        });
        const reply = await response.text();
        tries.push(performance.now() - started);
        assert.ok(response.ok, reply.slice(0, 500));
      }
      times.set(name, tries.sort((a, b) => a - b)[2]);
    }
  } finally {
    companion.kill();
    await once(companion, 'exit');
  }
  return times;
}

export async function api() {
  const [steps, rows] = [200, 100_000].map(scaled);
  console.log(
    `\nAPI calls with ${counted(steps)} steps and ${counted(rows)} rows, and with ten times that; medians of five`,
  );
  const [small, large] = [await timeCalls(steps, rows), await timeCalls(steps * 10, rows * 10)];
  for (const name of small.keys())
    console.log(
      `  ${name.padEnd(40)}${[small, large].map((times) => `${times.get(name).toFixed(0).padStart(7)} ms`).join('')}`,
    );
}
