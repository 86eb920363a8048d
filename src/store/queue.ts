import { serialize } from '../model/value';
import type { Presence } from './presence';
import { cancelUncalled, reap } from './reap';
import { type Basis, type Cause, type RunRecord, selectRuns, type Wait } from './run-record';
import { IS_UNFINISHED, OF_JOB, ofJob, type Scope } from './scope';

const NEXT_NUMBER = '(SELECT max(number) + 1 FROM runs)';

export type NewRun = Pick<RunRecord, 'id' | 'job' | 'trigger' | 'kind' | 'clock' | 'zone' | 'chain' | 'cause'> & {
  calledBy: string | undefined;
  triggers: boolean;
  /** It is to run even if this process dies first. */
  outlastsOwner: boolean;
};

/** The runs that have yet to end, shared by all processes. */
export class Queue {
  constructor(
    private readonly scope: Scope,
    private readonly presence: Presence,
  ) {}

  add({ cause, calledBy, triggers, outlastsOwner, ...run }: NewRun): void {
    const { sqlite, workbook, env } = this.scope;
    sqlite.put('runs', {
      ...run,
      workbook,
      env,
      status: 'queued',
      started: new Date().toISOString(),
      owner: this.presence.owner,
      cause: storable(cause),
      called_by: calledBy ?? null,
      schedule: cause.schedule?.name ?? null,
      must_trigger: Number(triggers),
      outlasts_owner: Number(outlastsOwner),
    });
  }

  /**
   * Marks the run as running, if no other run of its job is, in any environment, and none has waited longer.
   * A run that is `waiting` keeps the turn within its own environment, and is given back if nobody is carrying it on.
   */
  takeTurn(id: string, job: string): boolean | RunRecord {
    const { sqlite, workbook, env } = this.scope;
    return sqlite.transaction(() => {
      sqlite.run(`UPDATE runs SET in_line = 1, number = ${NEXT_NUMBER} WHERE id = ? AND NOT in_line`, id);
      const first = () =>
        sqlite.get<{ id: string; owner: string }>(
          `SELECT id, owner FROM runs INDEXED BY unfinished_runs
           WHERE workbook = ? AND job = ? AND ${IS_UNFINISHED} AND in_line AND (status <> 'waiting' OR env = ?)
           ORDER BY status = 'running' DESC, status = 'waiting' DESC, number LIMIT 1`,
          ...[workbook, job, env],
        );
      if (first()?.id !== id) reap(sqlite, this.presence);
      const head = first();
      if (head?.id !== id) return (head?.owner === '' && selectRuns(this.scope, 'id = ?', head.id)[0]) || false;
      sqlite.updateRun(id, { status: 'running' });
      return true;
    });
  }

  /** The history lists runs in the order in which they began. */
  begin(id: string, cause: Cause, basis: Basis): void {
    const sql = `UPDATE runs SET number = ${NEXT_NUMBER}, cause = ?, basis = ?, schedule = ?, bytes = max(bytes, 1) WHERE id = ?`;
    this.scope.sqlite.run(sql, storable(cause), serialize(basis), cause.schedule?.name ?? null, id);
  }

  /** The runs that no process has, those that are waiting first. A called one is left to its caller. */
  leftOver(): RunRecord[] {
    const { workbook, env } = this.scope;
    const rest = `workbook = ? AND +env = ? AND ${IS_UNFINISHED} AND owner = '' AND called_by IS NULL`;
    return selectRuns(this.scope, `${rest} ORDER BY status = 'waiting' DESC, +number`, workbook, env);
  }

  adopt(id: string): void {
    this.presence.forsaken.delete(id);
    this.scope.sqlite.updateRun(id, { owner: this.presence.owner });
  }

  /** Leaves a run that has not begun, or is waiting, to whichever process comes next. */
  release(id: string): void {
    this.scope.sqlite.run(
      `UPDATE runs SET owner = '', outlasts_owner = 1, in_line = basis IS NOT NULL,
       status = iif(basis IS NULL, 'queued', 'waiting') WHERE id = ?`,
      id,
    );
  }

  park(id: string, wait: Wait): void {
    this.scope.sqlite.updateRun(id, { owner: '', in_line: 1, wait: serialize(wait) });
  }

  /** This process is done with the run. If its end could not be stored, as on a full disk, it counts as interrupted. */
  letGo(id: string): void {
    const sql = `SELECT 1 FROM runs WHERE id = ? AND ${IS_UNFINISHED} AND owner = ?`;
    if (this.scope.sqlite.get(sql, id, this.presence.owner)) this.presence.forsaken.add(id);
  }

  has(id: string): boolean {
    return this.scope.sqlite.get(`SELECT 1 FROM runs WHERE id = ? AND status = 'queued'`, id) !== undefined;
  }

  cancel(id: string, reason: string | null = null): void {
    this.scope.sqlite.updateRun(id, { status: 'cancelled', must_trigger: 0, error: reason });
    this.cancelUncalled();
  }

  cancelUncalled(): void {
    cancelUncalled(this.scope.sqlite);
  }

  /** Whichever process has the run stops it. */
  askToCancel(id: string): void {
    const { sqlite } = this.scope;
    sqlite.transaction(() => {
      sqlite.updateRun(id, { cancel_asked: 1 });
      if (sqlite.get(`SELECT 1 FROM runs WHERE id = ? AND ${IS_UNFINISHED} AND owner = ''`, id)) this.cancel(id);
    });
  }

  isCancelAsked(id: string): boolean {
    return this.scope.sqlite.get('SELECT 1 FROM runs WHERE id = ? AND cancel_asked', id) !== undefined;
  }

  /** The jobs that a living process is running, or is about to, and not dry; and those with a run that is waiting. */
  busyJobs(): string[] {
    return this.unfinishedJobs("kind <> 'dry' AND (owner <> '' OR status = 'waiting')");
  }

  jobsThatAre(status: 'running' | 'waiting'): string[] {
    return this.unfinishedJobs(`kind <> 'dry' AND status = '${status}'`);
  }

  /** The jobs with a run queued or running whose dependents will hear how it ends. */
  triggeringJobs(): string[] {
    return this.unfinishedJobs('+must_trigger');
  }

  /** The runs that ended without their dependents hearing of it. */
  untriggered(): RunRecord[] {
    const { workbook, env } = this.scope;
    return selectRuns(
      this.scope,
      `workbook = ? AND env = ? AND must_trigger AND NOT ${IS_UNFINISHED} ORDER BY +number`,
      workbook,
      env,
    );
  }

  /** A run stays among the untriggered for as long as a dependent may yet fire on it by itself. */
  markTriggered(id: string, isOpen = false): void {
    this.scope.sqlite.updateRun(id, { must_trigger: Number(isOpen) });
  }

  hasRunInChain(chain: string, job: string): boolean {
    return this.scope.sqlite.get('SELECT 1 FROM runs WHERE chain = ? AND job = ?', chain, job) !== undefined;
  }

  /** A run that failed before it could begin counts too. */
  latestOutcome(job: string): RunRecord | undefined {
    const [latest] = selectRuns(
      this.scope,
      `${OF_JOB} AND kind IN ('full', 'resumed') AND NOT ${IS_UNFINISHED} AND (basis IS NOT NULL OR status = 'failed')
       ORDER BY number DESC LIMIT 1`,
      ...ofJob(this.scope, job),
    );
    return latest;
  }

  /** The job's latest backfill for the date that `clock` has. */
  backfillOf(job: string, clock: string): RunRecord | undefined {
    const rest = `${OF_JOB} AND kind = 'backfill' AND NOT ${IS_UNFINISHED} AND substr(clock, 1, 10) = ? ORDER BY number DESC LIMIT 1`;
    return selectRuns(this.scope, rest, ...ofJob(this.scope, job), clock.slice(0, 10))[0];
  }

  /** The dependent has fired on this run already. */
  isUsed(run: string, dependent: string): boolean {
    const sql = 'SELECT 1 FROM used_outcomes WHERE run = ? AND dependent = ?';
    return this.scope.sqlite.get(sql, run, dependent) !== undefined;
  }

  markUsed(run: string, dependent: string): void {
    this.scope.sqlite.put('used_outcomes', { run, dependent });
  }

  private unfinishedJobs(condition: string): string[] {
    const { sqlite, workbook, env } = this.scope;
    const sql = `SELECT job FROM runs WHERE workbook = ? AND +env = ? AND ${IS_UNFINISHED} AND ${condition}`;
    return sqlite.all<{ job: string }>(sql, workbook, env).map(({ job }) => job);
  }
}

function storable(cause: Cause): string {
  const overrides = new Map([...cause.overrides].filter(([name]) => !cause.withheld.includes(name)));
  return serialize({ ...cause, overrides });
}
