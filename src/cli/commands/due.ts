import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Engine } from '../../engine/engine';
import { readEnvironment, zoneOf } from '../../engine/environment';
import { workbookFile } from '../../engine/project';
import type { LocalFile } from '../../files/find';
import { parseClock } from '../../model/clock';
import type { RunListener, RunReport } from '../../model/events';
import { Fault, messageOf, type Problem, problemOf } from '../../model/problems';
import { SETTLE_MS } from '../../scheduler/inbox';
import type { Roster } from '../../scheduler/roster';
import { type Crew, Station } from '../../scheduler/station';
import type { Store } from '../../store/store';
import { FileWorkbooks } from '../../xlsx/file-workbooks';
import { followIntoPane, sumUp, withLogs } from '../after-runs';
import { EXIT, exitAfter, type Outcome, printProblems } from '../outcome';
import { drainOnSignals } from '../signals';
import { missedLine } from '../terminal/lines';
import { showProgress } from '../terminal/progress';
import { isTerminal } from '../terminal/text';
import { withStore } from '../with-store';

export interface DueOptions {
  at?: string;
  env?: string;
  json?: boolean;
}

/** What all the workbooks of one call share. */
interface Call extends DueOptions {
  store: Store;
  control: Crew['control'];
  show: RunListener;
  stream: NodeJS.WriteStream;
  warn(problems: Problem[]): void;
}

const MOST_MISSED = 1000;

const asProblem = (error: unknown): Problem =>
  problemOf(error instanceof Fault ? error : new Fault(`run-workbook has a bug here: ${messageOf(error)}`));

/** A time without an offset is in the workbook's zone. */
async function clockFor(file: LocalFile, { at, env }: DueOptions): Promise<() => number> {
  if (at === undefined) return Date.now;
  const time = +parseClock(at, zoneOf(await readEnvironment(dirname(file.path), env)));
  return () => time;
}

function problemsOf({ project, environment }: Roster, { store, env }: Call): Problem[] {
  return new Engine(project, environment, store, { env, at: undefined, overrides: new Map() }).checkSchedules();
}

async function runDue(written: string, call: Call) {
  const { store, control, show, stream, warn, env = '' } = call;
  const file = await workbookFile(written);
  const reports = new Map<string, RunReport>();
  const listener: RunListener = (event) => {
    if (event.type === 'run_started' || event.type === 'run_finished') reports.set(event.run.id, event.run);
    show(event);
  };
  const crew: Crew = {
    store,
    control,
    now: await clockFor(file, call),
    workbooks: (own) => new FileWorkbooks(own, store),
    listener: () => listener,
    onTrouble: (_, error) => warn([asProblem(error)]),
  };
  const station = new Station({ path: file.path, env }, crew);
  const roster = await station.open();
  if (!roster) return { runs: [], missed: [] };
  const { state } = roster.project;
  const missedBefore = state.slots.missed(MOST_MISSED).map((each) => JSON.stringify(each));
  store.places.trust(file.path);
  warn(problemsOf(roster, call));
  await station.look(true);
  if (roster.hasGrowingFiles) {
    await sleep(SETTLE_MS + 10, undefined, { signal: control.drain }).catch(() => {});
    await station.lookForFiles();
  }
  await station.finished();
  // A run may have moved its file away, and one of the same name may come.
  if (reports.size > 0) await station.roster?.listFiles(true);

  for (const { id, status } of state.queue.leftOver())
    if (status === 'waiting' && !reports.has(id)) listener({ type: 'run_finished', run: state.history.run(id) });
  const missed = state.slots
    .missed(MOST_MISSED)
    .filter((each) => !missedBefore.includes(JSON.stringify(each)))
    .reverse();
  for (const each of missed) stream.write(`${missedLine(each)}\n`);
  const runs = await followIntoPane([...reports.values()], state, store, stream, control.drain);
  return { runs: call.json ? withLogs(runs, state) : runs, missed };
}

export function due(files: string[], options: DueOptions): Promise<Outcome> {
  return withStore(async (store) => {
    const stream = options.json ? process.stderr : process.stdout;
    const shared = { ...options, store, control: drainOnSignals(), show: await showProgress(stream), stream };
    const problems: Problem[] = [];
    const results = await Promise.all(
      files.map((file) => {
        const warn = (found: Problem[]) => {
          const named = found.map((each) =>
            files.length > 1 ? { ...each, message: `${each.message} (in ${file})` } : each,
          );
          // Cron mails all output, and would repeat a warning each minute. A run logs those of its schedule.
          printProblems(named.filter(({ severity }) => severity === 'error' || isTerminal(process.stderr)));
          problems.push(...named);
        };
        return runDue(file, { ...shared, warn }).catch((error) => warn([asProblem(error)]));
      }),
    );
    const runs = results.flatMap((result) => result?.runs ?? []);
    await sumUp(runs, store, stream);
    const isInvalid = runs.length === 0 && problems.some(({ severity }) => severity === 'error');
    if (runs.length === 0 && !isInvalid && isTerminal(stream)) stream.write('Nothing is due.\n');
    return {
      exit: isInvalid ? EXIT.invalid : exitAfter(runs),
      problems,
      runs,
      missed: results.flatMap((result) => result?.missed ?? []),
    };
  });
}
