import type { RunListener, StepReport } from '../../model/events';
import { logLine, reasonLine, runErrors, runHeading, runSummary, stepLines } from './lines';
import { isTerminal, paint } from './text';

interface Screen {
  print(line: string): void;
  /** Shows lines below all that was printed, until the next call replaces them. */
  hold(lines: () => string[]): void;
}

const REDRAW_MS = 100;

async function liveScreen(stream: NodeJS.WriteStream): Promise<Screen> {
  const { createLogUpdate } = await import('log-update');
  const update = createLogUpdate(stream, { showCursor: true });
  let held: () => string[] = () => [];
  const redraw = () =>
    held().length > 0
      ? update(
          held()
            .slice(0, Math.max(1, stream.rows - 2))
            .join('\n'),
        )
      : update.clear();
  setInterval(redraw, REDRAW_MS).unref();
  return {
    print(line) {
      update.clear();
      stream.write(`${line}\n`);
    },
    hold(lines) {
      held = lines;
    },
  };
}

/** Shows runs as they go: a line for each step that ends and, on a terminal, a ticking one for each that is running. */
export async function showProgress(stream: NodeJS.WriteStream): Promise<RunListener> {
  const screen: Screen = isTerminal(stream)
    ? await liveScreen(stream)
    : { print: (line) => stream.write(`${line}\n`), hold() {} };
  const runs = new Map<string, { job: string; line: (step: StepReport) => string }>();
  const running = new Map<string, { runId: string; since: number; line(ms: number): string }>();
  /** The run that the last lines belong to: null if none does, undefined before there are any. */
  let lastPrinted: string | null | undefined;
  const nameOf = (runId: string) => paint('bold', runs.get(runId)?.job ?? '');
  screen.hold(() =>
    [...runs.keys()].flatMap((id) => {
      const lines = [...running.values()].flatMap(({ runId, since, line }) =>
        runId === id ? line(Date.now() - since) : [],
      );
      const needsName = runs.size > 1 || lastPrinted !== id;
      return lines.length > 0 && needsName ? ['', nameOf(id), ...lines] : lines;
    }),
  );
  const printHeading = (runId: string | null, heading: string) => {
    screen.print(lastPrinted === undefined ? heading : `\n${heading}`);
    lastPrinted = runId;
  };
  // Runs that go on together take turns under their jobs' names.
  const print = (runId: string, line: string) => {
    if (lastPrinted !== runId) printHeading(runId, `${nameOf(runId)} ${paint('dim', `run ${runId}, continued`)}`);
    screen.print(line);
  };
  return (event) => {
    switch (event.type) {
      case 'run_queued':
        printHeading(null, `${paint('bold', event.job)} waits for another run of it to end.`);
        break;
      case 'run_started':
        runs.set(event.run.id, { job: event.run.job, line: stepLines(event.run.steps) });
        printHeading(event.run.id, runHeading(event.run));
        break;
      case 'log':
        if (event.entry.level !== 'debug') print(event.runId, logLine(event.entry));
        break;
      case 'step_changed': {
        const { runId, position, step } = event;
        const line = runs.get(runId)?.line as (step: StepReport) => string;
        const key = `${runId} ${position}`;
        if (step.status === 'running')
          running.set(key, {
            runId,
            since: running.get(key)?.since ?? Date.now(),
            line: (ms) => line({ ...step, ms }),
          });
        else {
          running.delete(key);
          print(runId, line(step));
        }
        break;
      }
      case 'run_finished': {
        const { run } = event;
        for (const step of run.steps.filter(({ status }) => status === 'not_run' && runs.has(run.id)))
          print(run.id, runs.get(run.id)?.line(step) ?? '');
        if (lastPrinted === run.id) screen.print(runSummary(run));
        else printHeading(null, runSummary(run));
        lastPrinted = null;
        runs.delete(run.id);
        for (const error of runErrors(run)) console.error(reasonLine(run, error));
      }
    }
  };
}
