import { setTimeout as sleep } from 'node:timers/promises';
import { resumableRun } from '../engine/jobs/start';
import { isOver, type RunReport } from '../model/events';
import { messageOf } from '../model/problems';
import type { State, Store } from '../store/store';
import { printProblems } from './outcome';
import { chainSummary, errorLine, runErrors, runSummary } from './terminal/lines';

const LOOK_MS = 100;
/** The companion looks for waiting runs every second. */
const PATIENCE_MS = 5000;

/** A run that waits for a workbook with a task pane is carried on by the companion. Gives the runs as they are after that. */
export async function followIntoPane(
  runs: RunReport[],
  { history, progress }: State,
  store: Store,
  stream: NodeJS.WriteStream,
  stop: AbortSignal,
): Promise<RunReport[]> {
  const hasPane = ({ id, status }: RunReport) => {
    const wait = status === 'waiting' ? progress.run(id)?.wait : undefined;
    return wait !== undefined && !wait.mustClose && store.hasPane(wait.path);
  };
  if (!runs.some(hasPane)) return runs;
  stream.write('\nThe workbook has a task pane, so the companion writes through that.\n');
  const unfinished = runs.filter((run) => !isOver(run));
  let now = unfinished;
  for (
    let movedAt = performance.now();
    !now.every(isOver) && performance.now() - movedAt < PATIENCE_MS && !stop.aborted;
  ) {
    await sleep(LOOK_MS);
    store.refresh();
    now = unfinished.flatMap(({ id }) => history.chainOf(id));
    if (now.some(({ status }) => status === 'running')) movedAt = performance.now();
  }
  const all = new Map([...runs, ...now].map((run) => [run.id, run]));
  for (const run of [...all.values()].filter(
    (each) => isOver(each) && !runs.some(({ id, status }) => id === each.id && status === each.status),
  )) {
    stream.write(`${runSummary(run)}\n`);
    for (const error of runErrors(run)) console.error(errorLine(error));
  }
  return [...all.values()];
}

/** Has the last word on the runs, and tidies up. */
export async function sumUp(runs: RunReport[], store: Store, stream: NodeJS.WriteStream): Promise<void> {
  if (runs.length > 1) stream.write(`\n${chainSummary(runs)}\n`);
  if (runs.some(({ status }) => status === 'waiting'))
    console.error(
      'Nothing is lost: once the file is free, the next due, serve or run of this workbook goes on from there.',
    );
  await store
    .prune()
    .catch((error) =>
      printProblems([
        { cell: null, severity: 'warning', message: `old results were not removed: ${messageOf(error)}` },
      ]),
    );
}

/** Only where that would save work: after one job's run, of which some steps have finished. */
export function suggestResuming([run, ...others]: RunReport[], { progress }: State): void {
  if (run?.status !== 'failed' || run.kind !== 'full' || others.length > 0) return;
  if (run.steps.some(({ status }) => status === 'success') && resumableRun(run.job, progress)?.id === run.id)
    console.error('Once that is mended, add --resume to run only what is left.');
}

export const withLogs = (runs: RunReport[], { history }: State): RunReport[] =>
  runs.map((run) => ({ ...run, log: history.log(run.id) }));
