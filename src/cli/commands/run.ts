import type { JobChoice } from '../../engine/choose-jobs';
import { type Engine, type RunFlags, runOptions } from '../../engine/engine';
import type { Order } from '../../engine/jobs/order';
import { concerns, prepare } from '../../engine/prepare';
import type { RunListener, RunReport } from '../../model/events';
import { count, listOf } from '../../model/problems';
import { startDatabaseEarly } from '../../tables/database';
import { followIntoPane, suggestResuming, sumUp, withLogs } from '../after-runs';
import { EXIT, exitAfter, type Outcome, printProblems } from '../outcome';
import { cancelOnSignals } from '../signals';
import { showProgress } from '../terminal/progress';
import { isTerminal } from '../terminal/text';
import { type EngineOptions, withEngine } from '../with-engine';

export type RunCall = RunFlags & EngineOptions & JobChoice;

type Execute = (engine: Engine, orders: Order[], listener: RunListener, cancel: AbortSignal) => Promise<RunReport[]>;

/** Checks the workbook, has `execute` carry out the orders, and shows how that goes. */
export function runWith(file: string, flags: RunCall, execute: Execute): Promise<Outcome> {
  const options = runOptions(flags);
  startDatabaseEarly();
  return withEngine(file, flags, async (engine, store) => {
    const { state } = engine.project;
    const prepared = await prepare(engine, flags, options);
    const { problems, orders } = prepared;
    if (!orders) {
      printProblems(problems);
      console.error('Nothing ran.');
      return { exit: EXIT.invalid, problems };
    }
    printProblems(problems.filter((problem) => concerns(prepared, problem)));
    const elsewhere = problems.filter((problem) => !concerns(prepared, problem) && problem.severity === 'error');
    const others = elsewhere.every(({ job }) => engine.project.definitions.jobs.has(job ?? '')) ? 'jobs' : 'rows';
    if (elsewhere.length > 0)
      console.error(`Other ${others} have ${count(elsewhere.length, 'error')}; run-workbook check lists them.`);

    const [stream, cancel] = [flags.json ? process.stderr : process.stdout, cancelOnSignals()];
    const own = await execute(engine, orders, await showProgress(stream), cancel);
    const runs = await followIntoPane(own, state, store, stream, cancel);
    await sumUp(runs, store, stream);
    if (isTerminal(process.stderr)) suggestResuming(runs, state);
    const leftOut = orders.map(({ job }) => job.name).filter((name) => !runs.some(({ job }) => job === name));
    if (leftOut.length > 0) console.error(`Left out, as a run did not succeed: ${listOf(leftOut, 'and')}.`);
    return { exit: exitAfter(runs), problems, runs: flags.json ? withLogs(runs, state) : [] };
  });
}

export const run = (file: string, flags: RunCall): Promise<Outcome> =>
  runWith(file, flags, (engine, ...rest) => engine.run(...rest));
