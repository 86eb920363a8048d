import { DateTime } from 'luxon';
import { openProject } from '../../engine/project';
import type { Job } from '../../model/definitions';
import { duration, type LogEntry, RUN_STATUSES, type RunReport } from '../../model/events';
import { parseChoice, parseCount, splitList } from '../../model/keywords';
import { Fault, unknown } from '../../model/problems';
import { EXIT, type Outcome } from '../outcome';
import { logLine, missedLine, runErrors, runHeading, runSummary, statusText, stepLines } from '../terminal/lines';
import { harmless, paint, table } from '../terminal/text';
import { withStore } from '../with-store';

export interface HistoryOptions {
  env?: string;
  limit: string;
  job?: string[];
  schedule?: string;
  status?: string[];
  folder?: string[];
  tag?: string[];
  json?: boolean;
}

const local = (time: string, zone: string, format: string): string => DateTime.fromISO(time, { zone }).toFormat(format);

const folded = (text: string): string => text.trim().normalize().toLowerCase();

/** A job's folder, and each that this lies in. */
function foldersOf({ folder = '' }: Pick<Job, 'folder'>): string[] {
  const parts = folder.split(/[/\\]/).map(folded).filter(Boolean);
  return parts.map((_, at) => parts.slice(0, at + 1).join('/'));
}

/** The jobs that meet every kind of filter given; undefined if none is. */
function jobsWanted(
  all: Job[],
  { job, folder, tag }: HistoryOptions,
  hasRuns: (job: string) => boolean,
): string[] | undefined {
  const having = (kind: string, wanted: string[] | undefined, marksOf: (job: Job) => string[]) =>
    wanted?.flatMap((mark) => {
      const jobs = all.filter((each) => marksOf(each).includes(mark));
      if (jobs.length === 0) throw new Fault(unknown(kind, mark, all.flatMap(marksOf)));
      return jobs.map(({ name }) => name);
    });
  const chosen = [
    // A job that has been renamed or removed still has its runs.
    job
      ?.flatMap(splitList)
      .flatMap((name) => (hasRuns(name) ? name : (having('job', [name.normalize()], (each) => [each.name]) ?? []))),
    having(
      'folder',
      folder?.map((path) => foldersOf({ folder: path }).at(-1) ?? ''),
      foldersOf,
    ),
    having('tag', tag?.flatMap(splitList).map(folded), ({ tags }) => tags.map(folded)),
  ].filter((names) => names !== undefined);
  return chosen[0]?.filter((name) => chosen.every((names) => names.includes(name)));
}

function listText(runs: RunReport[], isFiltered: boolean): string {
  if (runs.length === 0) return isFiltered ? 'No runs match.' : 'No runs yet.';
  const rows = runs.map(({ id, job, status, trigger, kind, started, zone, ms, schedule, clock }) => [
    id,
    job,
    statusText(status),
    trigger.toLowerCase() + (kind === 'full' ? '' : `, ${kind}`),
    local(started, zone, 'yyyy-MM-dd HH:mm:ss'),
    duration(ms),
    schedule === null ? '' : `${harmless(schedule)}, ${local(clock, zone, 'yyyy-MM-dd HH:mm:ss')}`,
  ]);
  const header = ['run', 'job', 'status', 'trigger', 'started', 'took'];
  return table(
    runs.some(({ schedule }) => schedule) ? [...header, 'schedule'] : header,
    rows,
    (column) => column === 5,
  );
}

function runText(run: RunReport, log: LogEntry[]): string {
  const entries = log.map((entry) => paint('dim', local(entry.time, run.zone, 'HH:mm:ss.SSS')) + logLine(entry));
  return [
    runHeading(run),
    ...run.steps.map(stepLines(run.steps)),
    runSummary(run),
    ...runErrors(run).map(harmless),
    '',
    ...entries,
  ].join('\n');
}

export function history(file: string, id: string | undefined, options: HistoryOptions): Promise<Outcome> {
  const { env, limit, schedule, json } = options;
  return withStore(async (store) => {
    const { definitions, state } = await openProject(file, env, store);
    const { history } = state;
    if (id === undefined) {
      const jobs = jobsWanted(
        [...definitions.jobs.values()],
        options,
        (job) => history.runs(1, { jobs: [job] }).length > 0,
      );
      const statuses = options.status?.flatMap(splitList).map((status) => parseChoice('status', status, RUN_STATUSES));
      const runs = history.runs(parseCount(limit), { jobs, statuses, schedule });
      const missed = statuses ? [] : state.slots.missed(parseCount(limit), { jobs, schedule });
      const notes = [
        ...runs.flatMap(({ id, status, error }) =>
          status === 'waiting' ? `${paint('bold', id)} is waiting: ${harmless(error ?? '')}` : [],
        ),
        ...missed.map(missedLine),
      ];
      if (!json)
        console.log([listText(runs, Boolean(jobs ?? statuses ?? schedule)), notes.join('\n')].join('\n\n').trimEnd());
      return { exit: EXIT.success, runs, missed };
    }
    const run = history.run(id);
    const log = history.log(run.id);
    if (!json) console.log(runText(run, log));
    return { exit: EXIT.success, runs: [{ ...run, log }] };
  });
}
