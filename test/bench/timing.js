import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';

const ROUNDS = Number(process.env.ROUNDS ?? 5);
export const COMMAND = join(import.meta.dirname, '../../dist/run-workbook.cjs');
/** ExcelJS cannot load a large workbook in Node's usual heap. */
const PEER_HEAP = '--max-old-space-size=16000';
const PYTHON = process.env.PYTHON ?? 'python3';

/** SCALE=0.1 makes every input a tenth of its size. */
export const scaled = (count) => Math.round(count * Number(process.env.SCALE ?? 1));

export const counted = (count) => count.toLocaleString('en-US');

export const ours = (...args) => ({ 'run-workbook': [COMMAND, ...args] });

export const nodePeer = (name, ...args) => ({ [name]: [join(import.meta.dirname, 'peers.js'), name, ...args] });

export const succeeds = (program, ...args) => spawnSync(program, args).status === 0;

/** No contender at all if one of the modules is missing. */
export function pythonPeer(name, modules, ...args) {
  if (succeeds(PYTHON, '-c', `import ${modules}`))
    return { [name]: [PYTHON, join(import.meta.dirname, 'peers.py'), ...args] };
  console.log(`\n${name} is skipped: set PYTHON to a Python that has ${modules}.`);
  return {};
}

/** A check for a contender that prints its answer as the last thing on a line. */
export const prints = (answer) => (printed) => assert.match(printed, new RegExp(`(^| )${RegExp.escape(answer)}$`, 'm'));

const folder = mkdtempSync(join(tmpdir(), 'run-workbook-bench-'));
export const at = (name) => join(folder, name);

export async function withFolder(work) {
  console.log(`Node ${process.version}, ${cpus().length} ${process.arch} cores; medians of ${ROUNDS} rounds.`);
  await work().finally(() => rmSync(folder, { recursive: true, force: true }));
}

/** Runs a script in Node, or else any program. Those that can, report their peak memory on descriptor 3. */
export function measure(first, ...rest) {
  const [program, ...args] = /\.c?js$/.test(first)
    ? [
        process.execPath,
        ...(first === COMMAND ? [] : [PEER_HEAP]),
        '-r',
        join(import.meta.dirname, 'peak-memory.cjs'),
        first,
        ...rest,
      ]
    : [first, ...rest];
  const started = performance.now();
  const { status, output } = spawnSync(program, args, {
    cwd: folder,
    env: { ...process.env, RUN_WORKBOOK_HOME: at('home') },
    stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  assert.equal(status, 0, `${args.join(' ')} failed`);
  return {
    seconds: (performance.now() - started) / 1000,
    megabytes: Number(output[3]) / 1024,
    printed: output[1].trim(),
  };
}

export const measureOurs = (...args) => measure(COMMAND, ...args);

export function report(name, seconds, megabytes, more = '') {
  const memory = megabytes ? `${megabytes.toFixed(0)} MB` : '';
  console.log(`  ${name.padEnd(28)} ${seconds.toFixed(2).padStart(6)} s ${memory.padStart(9)}  ${more}`);
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Runs the contenders in turn, round after round. The first is run-workbook. */
export function compare(title, contenders, check, prepare = () => {}) {
  const samples = Object.keys(contenders).map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    Object.values(contenders).forEach((args, index) => {
      prepare();
      samples[index].push(measure(...args));
      if (round === 0) check(samples[index][0].printed);
    });
  }
  console.log(`\n${title}`);
  Object.keys(contenders).forEach((name, index) => {
    const seconds = median(samples[index].map((sample) => sample.seconds));
    const megabytes = Math.max(...samples[index].map((sample) => sample.megabytes));
    const ratio = median(samples[index].map((sample, round) => sample.seconds / samples[0][round].seconds));
    report(name, seconds, megabytes, index ? `${ratio.toFixed(2)}x as long` : '');
  });
}
