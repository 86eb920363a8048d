import { existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { discard } from '../files/folders';
import type { Landing } from '../files/landing';
import type { Sighting } from '../files/sightings';
import { revive, serialize, type Value } from '../model/value';
import type { FileRows } from '../tables/result';
import { type RunRecord, selectRuns } from './run-record';
import { IS_OUTCOME, IS_UNFINISHED, OF_JOB, ofJob, type Scope } from './scope';

/** How far one step got, in one round of the loops around it. */
export interface Entry {
  key: string;
  name: string;
  /** Empty outside loops; else a path, each part of which ends in a slash. */
  round: string;
  /**
   * An effect is `started` until it is known how it ended, and a block is `open` until all inside it have ended.
   * A `part` holds a step's rows from some finished rounds.
   */
  state: 'done' | 'skipped' | 'failed' | 'started' | 'open' | 'part';
  /** Its path is relative to the folder of results. */
  result?: FileRows;
  /** By `slotId`, the values that it left in variables. */
  assigned?: Map<string, Value>;
  /** It also set a secret, which is not stored. */
  setsSecret?: boolean;
  /** Of a loop: how many rounds are finished, and a failure in one of them that it went on after. */
  rounds?: number;
  continued?: string;
  /** Of a run_job step: the run that it started. */
  child?: string;
  sightings?: Sighting[];
  /** Of an append that has started: what tells, after a crash, whether its rows got there. */
  landing?: Landing;
  /** Of any other unrepeatable effect that has started: it has got so far that it may have happened. */
  isInDoubt?: boolean;
}

export interface ProgressChange {
  entries: Entry[];
  /** The rounds whose entries and files are no longer needed, each with all that lie inside it. */
  forget: string[];
  /** How many appends have begun that no kept value accounts for, less those that failed. */
  appends: number;
  /** It must outlast a power cut, which takes longer. */
  isDurable?: boolean;
}

/** What each run has finished, with the files of its results: all that a later run can build on. */
export class Progress {
  constructor(
    private readonly scope: Scope,
    private readonly results: string,
  ) {}

  write(run: string, { entries, forget, appends, isDurable }: ProgressChange): void {
    const { sqlite } = this.scope;
    const work = () => {
      for (const round of forget)
        sqlite.run('DELETE FROM progress WHERE run = ? AND round >= ? AND round < ?', run, round, `${round}~`);
      for (const entry of entries)
        sqlite.put('progress', { run, round: entry.round, key: entry.key, entry: serialize(entry) });
      if (appends !== 0) sqlite.run('UPDATE runs SET appends = appends + ? WHERE id = ?', appends, run);
    };
    if (isDurable) sqlite.durably(work);
    else sqlite.transaction(work);
    for (const round of forget) discard(join(this.results, run, round));
  }

  /** Makes these all that the run has finished. */
  startFrom(run: string, entries: Entry[]): void {
    this.scope.sqlite.run('DELETE FROM progress WHERE run = ?', run);
    this.write(run, { entries, forget: [], appends: 0 });
  }

  entries(run: string): Entry[] {
    return this.scope.sqlite
      .all<{ entry: string }>('SELECT entry FROM progress WHERE run = ? ORDER BY round', run)
      .map(({ entry }) => revive(entry));
  }

  /** A step's entry outside all loops. Of the set_variable rows that share a name, it is the last. */
  entryOf(run: string, name: string): Entry | undefined {
    const sql = `SELECT entry FROM progress WHERE run = ? AND round = '' AND entry ->> 'name' = ?
                 ORDER BY length(key) DESC, key DESC LIMIT 1`;
    const row = this.scope.sqlite.get<{ entry: string }>(sql, run, name);
    return row && revive(row.entry);
  }

  /** The names of the steps that gave a result in the run. */
  withResults(run: string): string[] {
    const sql = `SELECT DISTINCT entry ->> 'name' AS name FROM progress WHERE run = ? AND round = '' AND entry ->> 'result' IS NOT NULL`;
    return this.scope.sqlite.all<{ name: string }>(sql, run).map(({ name }) => name);
  }

  /** The newest real run in which the step gave a result. */
  latestWith(job: string, name: string): string | undefined {
    return this.scope.sqlite.get<{ id: string }>(
      `SELECT id FROM runs JOIN progress ON progress.run = runs.id
       WHERE ${OF_JOB} AND kind <> 'dry' AND round = '' AND entry ->> 'name' = ? AND entry ->> 'result' IS NOT NULL
       ORDER BY number DESC LIMIT 1`,
      ...[...ofJob(this.scope, job), name],
    )?.id;
  }

  /** Makes the folder for a round's results, and gives its relative path. */
  folder(run: string, round: string): string {
    mkdirSync(join(this.results, run, round), { recursive: true, mode: 0o700 });
    return `${run}/${round}`;
  }

  /** Notes how much room the run's results take. */
  measure(run: string): void {
    const folder = join(this.results, run);
    const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
    this.scope.sqlite.updateRun(run, {
      bytes: names.reduce((sum, name) => sum + statSync(join(folder, name)).size, 1),
    });
  }

  locate(path: string): string {
    return join(this.results, path);
  }

  run(id: string): RunRecord | undefined {
    return selectRuns(this.scope, 'id = ?', id)[0];
  }

  /** The job's runs that began and ended, newest first. */
  recentRuns(job: string, limit: number, { includesDry = false } = {}): RunRecord[] {
    const rest = `${OF_JOB} ${includesDry ? '' : "AND kind <> 'dry'"} AND basis IS NOT NULL AND NOT ${IS_UNFINISHED} ORDER BY number DESC LIMIT ?`;
    return selectRuns(this.scope, rest, ...ofJob(this.scope, job), limit);
  }

  lastOutcome(job: string): RunRecord | undefined {
    return selectRuns(
      this.scope,
      `${OF_JOB} AND ${IS_OUTCOME} ORDER BY number DESC LIMIT 1`,
      ...ofJob(this.scope, job),
    )[0];
  }

  /** The partial runs since this one that built on it, oldest first. */
  partialRunsAfter({ id, job, basis }: RunRecord): RunRecord[] {
    const rest = `${OF_JOB} AND kind = 'partial' AND basis ->> 'origin' = ? AND number > (SELECT number FROM runs WHERE id = ?) ORDER BY number`;
    return selectRuns(this.scope, rest, ...ofJob(this.scope, job), basis?.origin ?? '', id);
  }

  /** The run that appended rows and did not get as far as keeping its values, if there is one. */
  owingRun(job: string): RunRecord | undefined {
    return selectRuns(this.scope, `${OF_JOB} AND appends > 0 AND NOT ${IS_UNFINISHED}`, ...ofJob(this.scope, job))[0];
  }

  /** A resumed run answers for the appends of the one that it carries on. */
  takeOver(id: string, earlier: string): void {
    const { sqlite } = this.scope;
    sqlite.run('UPDATE runs SET appends = (SELECT appends FROM runs WHERE id = ?) WHERE id = ?', earlier, id);
    sqlite.updateRun(earlier, { appends: 0 });
  }

  /** The kept values now account for what the run appended. */
  settle(id: string): void {
    this.scope.sqlite.updateRun(id, { appends: 0 });
  }
}
