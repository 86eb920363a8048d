import type { Job, Step } from '../../model/definitions';
import { count, messageOf } from '../../model/problems';
import { homeFolder } from '../../store/home';
import { EXIT, type Outcome } from '../outcome';
import { CHECKS, type Finding } from '../setup/checks';
import { harmless, pad, paint, widest } from '../terminal/text';
import type { EngineOptions } from '../with-engine';

const STYLES = { ok: 'green', fault: 'red', unknown: 'yellow' } as const;
const STATUS_WIDTH = widest(Object.keys(STYLES));

type Check = { name: string } & Finding;

function printCheck({ name, status, message, remedy }: Check, width: number): void {
  console.log(`${paint(STYLES[status], pad(status, STATUS_WIDTH))}  ${pad(name, width)}  ${harmless(message)}`);
  if (remedy) console.log(`${pad('', STATUS_WIDTH)}  ${pad('', width)}  ${harmless(remedy)}`);
}

/** One check that breaks must not hide what the others would find. */
async function findingOf(check: () => Finding | Promise<Finding>): Promise<Finding> {
  try {
    return await check();
  } catch (error) {
    const remedy = 'Check that you may use the file or program named here, then run this command again.';
    return { status: 'fault', message: `cannot be checked: ${messageOf(error)}`, remedy };
  }
}

function verdict(checks: Check[], { json }: EngineOptions): Outcome {
  const faults = checks.filter(({ status }) => status === 'fault').length;
  if (!json) console.log(`\nFound ${faults === 0 ? 'no fault' : count(faults, 'fault')}.`);
  return { exit: faults === 0 ? EXIT.success : EXIT.failed, checks };
}

async function checkSetup(options: EngineOptions): Promise<Outcome> {
  const home = homeFolder();
  const checks: Check[] = [];
  for (const [name, look] of Object.entries(CHECKS)) {
    const check = { name, ...(await findingOf(() => look(home))) };
    if (!options.json) printCheck(check, widest(Object.keys(CHECKS)));
    checks.push(check);
  }
  return verdict(checks, options);
}

/** The engine is loaded only here, as the other checks must run where its libraries do not. */
async function checkConnections(file: string, options: EngineOptions): Promise<Outcome> {
  const [{ withEngine }, { testConnections }] = await Promise.all([
    import('../with-engine'),
    import('../../engine/test-connections'),
  ]);
  return withEngine(file, options, async (engine) => {
    const jobs = [...engine.project.definitions.jobs.values()].filter(({ enabled }) => enabled);
    const steps = jobs.flatMap((job) => job.steps.map((step): [Job, Step] => [job, step]));
    const tests = await testConnections(engine, steps, new AbortController().signal);
    const checks = tests.map(({ cell, ...finding }) => ({ name: cell, ...finding }));
    if (!options.json && checks.length === 0) console.log(`${harmless(file)} has no connection to test.`);
    if (!options.json) for (const check of checks) printCheck(check, widest(checks.map(({ name }) => name)));
    return verdict(checks, options);
  });
}

export const doctor = (file: string | undefined, options: EngineOptions): Promise<Outcome> =>
  file === undefined ? checkSetup(options) : checkConnections(file, options);
