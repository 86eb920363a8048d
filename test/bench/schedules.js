// npm run bench:schedules [-- RUNS]: measures one companion with 1,000 schedules in 50 workbooks.
import assert from 'node:assert/strict';
import { fork, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, renameSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import ExcelJS from 'exceljs';

const RUNS = Number(process.argv[2] ?? 10_000);
const [WORKBOOKS, EACH] = [50, 20];
const IDLE_SECONDS = 60;
const COMMAND = join(import.meta.dirname, '../../dist/run-workbook.cjs');
const folder = mkdtempSync(join(tmpdir(), 'run-workbook-bench-'));
const options = { cwd: folder, env: { ...process.env, TZ: 'UTC', RUN_WORKBOOK_HOME: join(folder, 'home') } };
const files = Array.from({ length: WORKBOOKS }, (_, at) => `book${at}.xlsx`);

/** Each schedule has a job of its own, with a query and a message. `when` is given its number among the thousand. */
async function save(name, when) {
  for (const [book, file] of files.entries()) {
    const workbook = new ExcelJS.Workbook();
    const steps = workbook.addWorksheet('Steps');
    const schedules = workbook.addWorksheet('Schedules');
    steps.addRow(['job', 'step_name', 'step', 'details.code']);
    schedules.addRow(['schedule', 'job', 'when', 'overlap']);
    for (let job = 0; job < EACH; job++) {
      steps.addRow([`job${job}`, 'total', 'sql', 'select sum(range) as n from range(1000)']);
      steps.addRow([null, 'say', 'log', '${step_total.n}']);
      schedules.addRow([`${name}${job}`, `job${job}`, when(job * WORKBOOKS + book), 'skip']);
    }
    await workbook.xlsx.writeFile(join(folder, 'draft'));
    renameSync(join(folder, 'draft'), join(folder, file));
  }
}

const cronAt = (time) => new Date(time).toISOString().replace(/.*T(..):(..):(..).*/, '$3 $2 $1 * * *');
const rest = () => save('rest', () => cronAt(Date.now() + 12 * 3_600_000));

/** How long after its slot each run began, in order. */
function delays(name) {
  const runs = files.flatMap((file) => {
    const args = [COMMAND, 'history', file, '--json', '--limit', '100000'];
    return JSON.parse(spawnSync(process.execPath, args, { ...options, maxBuffer: 2 ** 28 }).stdout).runs;
  });
  const own = runs.filter(({ schedule }) => schedule.startsWith(name));
  assert.equal(own.length, WORKBOOKS * EACH);
  return own.map(({ started, clock }) => Date.parse(started) - Date.parse(clock)).sort((a, b) => a - b);
}

await rest();
const companion = fork(COMMAND, ['serve', '--port', '0', ...files], {
  ...options,
  execArgv: ['-r', join(import.meta.dirname, 'usage.cjs')],
  stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
});
let ended = 0;
createInterface(companion.stdout).on('line', (line) => {
  assert.doesNotMatch(line, /failed/);
  if (/ success /.test(line)) ended++;
});

async function usage() {
  companion.send('usage');
  return (await once(companion, 'message'))[0];
}

/** Of the process that the companion has started for its runs, if there is one. */
function helperMegabytes() {
  const lines = spawnSync('ps', ['-A', '-o', 'ppid=,rss='], { encoding: 'utf8' }).stdout.trim().split('\n');
  const own = lines.map((line) => line.trim().split(/ +/).map(Number)).filter(([parent]) => parent === companion.pid);
  return own.reduce((sum, [, kilobytes]) => sum + kilobytes / 1024, 0);
}

async function until(runs) {
  while (ended < runs) await sleep(100);
}

async function idle(title) {
  await sleep(20_000);
  const before = await usage();
  await sleep(IDLE_SECONDS * 1000);
  const after = await usage();
  const share = (100 * (after.cpuMs - before.cpuMs)) / (after.time - before.time);
  console.log(`${title}: ${share.toFixed(2)}% of a core, ${(after.megabytes + helperMegabytes()).toFixed(0)} MB`);
}

async function fire(title, name, seconds) {
  const [first, target] = [Date.now() + 8000, ended + WORKBOOKS * EACH];
  await save(name, (number) => cronAt(first + (number % seconds) * 1000));
  await until(target);
  const all = delays(name);
  console.log(`${title}: began after ${all[all.length >> 1]} ms (median), ${all.at(-1)} ms (worst)`);
}

try {
  console.log(
    `Node ${process.version}, ${cpus().length} ${process.arch} cores; ${WORKBOOKS * EACH} schedules in ${WORKBOOKS} workbooks.`,
  );
  await idle('Idle, before any run');
  await fire('All within one minute', 'spread', 60);
  await fire('All in the same second', 'burst', 1);
  await save('busy', (number) => `${number % 20}/20 * * * * *`);
  const [start, sizes] = [ended, []];
  for (let fifth = 1; fifth <= 5; fifth++) {
    await until(start + (RUNS * fifth) / 5);
    sizes.push(`${(RUNS * fifth) / 5}: ${(await usage()).megabytes.toFixed(0)} + ${helperMegabytes().toFixed(0)} MB`);
  }
  console.log(`Memory of the companion and its helper, after so many more runs: ${sizes.join(', ')}`);
  await rest();
  await sleep(20_000);
  await idle('Idle, after them');
} finally {
  companion.kill();
  await once(companion, 'close');
  rmSync(folder, { recursive: true, force: true });
}
