import { isOver, type LogEntry, type RunEvent, type RunReport, type RunStatus, type StepReport } from '../model/events';
import { Fault } from '../model/problems';
import type { JobPast } from '../model/variables/system';
import { type RunRecord, selectRuns } from './run-record';
import { IS_OUTCOME, IS_UNFINISHED, OF_JOB, ofJob, type Scope } from './scope';

type RunRow = Omit<RunReport, 'variables' | 'steps'> & { variables: string };

const RUN_COLUMNS =
  'id, job, status, trigger, kind, called_by AS calledBy, schedule, clock, zone, started, ms, variables, error';

export interface RunFilter {
  jobs?: string[];
  statuses?: RunStatus[];
  schedule?: string;
  /** Only runs that began before this one. */
  before?: string;
}

/** The reports and logs of one workbook's runs in one environment. */
export class History {
  constructor(private readonly scope: Scope) {}

  /** The run itself is put there by the queue. */
  record(event: RunEvent): void {
    const { sqlite } = this.scope;
    if (event.type === 'log') sqlite.put('log', { run: event.runId, ...event.entry });
    if (event.type === 'step_changed') this.recordStep(event.runId, event.position, event.step);
    if (event.type !== 'run_started' && event.type !== 'run_finished') return;
    const { id, status, kind, clock, zone, started, ms, variables, error, steps } = event.run;
    sqlite.transaction(() => {
      sqlite.updateRun(id, { status, kind, clock, zone, started, ms, variables: JSON.stringify(variables), error });
      if (event.type === 'run_finished') return;
      sqlite.run('DELETE FROM steps WHERE run = ?', id);
      for (const [position, step] of steps.entries()) this.recordStep(id, position, step);
    });
  }

  /** Newest first. */
  runs(limit: number, { jobs, statuses, schedule, before }: RunFilter = {}): RunReport[] {
    const { sqlite, workbook, env } = this.scope;
    const among = (column: string, at: number) =>
      `(?${at} IS NULL OR ${column} IN (SELECT value FROM json_each(?${at})))`;
    return sqlite
      .all<RunRow>(
        `SELECT ${RUN_COLUMNS} FROM runs WHERE workbook = ?1 AND env = ?2 AND ${among('job', 3)} AND ${among('status', 4)}
         AND (?7 IS NULL OR schedule = ?7) AND number < coalesce((SELECT number FROM runs WHERE id = ?6), 1e18) ORDER BY number DESC LIMIT ?5`,
        ...[
          workbook,
          env,
          JSON.stringify(jobs) ?? null,
          JSON.stringify(statuses) ?? null,
          limit,
          before ?? null,
          schedule ?? null,
        ],
      )
      .map((row) => this.report(row));
  }

  /** By its id, or by the start of it. */
  run(id: string): RunReport {
    const sql = `SELECT ${RUN_COLUMNS} FROM runs WHERE id >= ? AND id < ? AND +workbook = ? LIMIT 2`;
    const [row, another] = this.scope.sqlite.all<RunRow>(sql, id, `${id}~`, this.scope.workbook);
    if (!row) throw new Fault(`this workbook has no run "${id}". run-workbook history lists its runs.`);
    if (another) throw new Fault(`several runs start with "${id}". Give more of the id.`);
    return this.report(row);
  }

  /** In the order in which they began. */
  chainOf(id: string): RunReport[] {
    const sql = `SELECT ${RUN_COLUMNS} FROM runs WHERE chain = (SELECT chain FROM runs WHERE id = ?) ORDER BY +number`;
    return this.scope.sqlite.all<RunRow>(sql, id).map((row) => this.report(row));
  }

  /** The names of the jobs that have runs. It skips from one to the next, however many runs each has. */
  jobs(): string[] {
    const { sqlite, workbook, env } = this.scope;
    const sql = 'SELECT job FROM runs WHERE workbook = ? AND env = ? AND job > ? ORDER BY job LIMIT 1';
    const after = (job: string) => sqlite.get<{ job: string }>(sql, workbook, env, job)?.job;
    const jobs: string[] = [];
    for (let job = after(''); job !== undefined; job = after(job)) jobs.push(job);
    return jobs;
  }

  /** The job's run that is under way, or else its newest. Debug runs never count, and dry and partial ones only if asked for. */
  latest(job: string, isAnyKind = false): RunReport | undefined {
    const counts = `${OF_JOB} AND ${isAnyKind ? "trigger <> 'DEBUG'" : "kind IN ('full', 'resumed')"}`;
    const first = (rest: string) =>
      this.scope.sqlite.get<RunRow>(`SELECT ${RUN_COLUMNS} FROM runs ${rest} LIMIT 1`, ...ofJob(this.scope, job));
    const row =
      first(`INDEXED BY unfinished_runs WHERE ${counts} AND ${IS_UNFINISHED} ORDER BY status = 'queued', number`) ??
      first(`WHERE ${counts} ORDER BY number DESC`);
    return row && this.report(row);
  }

  log(runId: string, skipped = 0): LogEntry[] {
    const sql = 'SELECT time, level, step, message FROM log WHERE run = ? ORDER BY number LIMIT -1 OFFSET ?';
    return this.scope.sqlite.all(sql, runId, skipped);
  }

  past(job: string): JobPast {
    const last = this.outcome(job, 'true', 'DESC');
    return {
      createdAt: this.outcome(job, 'true', 'ASC')?.clock,
      lastRunAt: last?.clock,
      lastSuccessAt: this.lastSuccess(job)?.clock,
      status: last?.status,
    };
  }

  lastSuccess(job: string): Pick<RunReport, 'id' | 'clock'> | undefined {
    return this.outcome(job, "status = 'success'", 'DESC');
  }

  /** The newest of the run itself and those that resumed it. Undefined if it never began, or was dry. */
  lastResumption({ job, basis }: RunRecord): RunRecord | undefined {
    const rest = `${OF_JOB} AND ${IS_OUTCOME} AND basis ->> 'origin' = ? ORDER BY number DESC LIMIT 1`;
    return basis && selectRuns(this.scope, rest, ...ofJob(this.scope, job), basis.origin)[0];
  }

  private outcome(job: string, condition: string, order: 'ASC' | 'DESC'): RunRow | undefined {
    return this.scope.sqlite.get<RunRow>(
      `SELECT id, clock, status FROM runs WHERE ${OF_JOB} AND ${IS_OUTCOME} AND ${condition} ORDER BY number ${order} LIMIT 1`,
      ...ofJob(this.scope, job),
    );
  }

  private recordStep(run: string, position: number, step: StepReport): void {
    this.scope.sqlite.put('steps', { run, position, report: JSON.stringify(step) });
  }

  private report(row: RunRow): RunReport {
    const steps = this.scope.sqlite
      .all<{ report: string }>('SELECT report FROM steps WHERE run = ? ORDER BY position', row.id)
      .map(({ report }): StepReport => JSON.parse(report))
      .map(
        (step): StepReport =>
          /running|waiting/.test(step.status) && isOver(row) ? { ...step, status: 'cancelled' } : step,
      );
    return { ...row, variables: JSON.parse(row.variables), steps };
  }
}
