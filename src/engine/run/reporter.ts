import type { LogEntry, LogLevel, RunEvent, RunListener, RunReport, RunStatus, StepReport } from '../../model/events';
import { count, messageOf } from '../../model/problems';
import type { Secrets } from '../../model/secrets';
import type { Json } from '../../model/value';

/** The history keeps this many of one step's messages of one level. */
const MOST_RECORDED = 1000;

/** Turns what happens in a run into events. It is the one place where text leaves the engine, so it masks secrets. */
export class Reporter {
  private readonly startedAt: number;
  private readonly logged = new Map<string, { total: number; last: LogEntry }>();
  /** Why something could not be recorded, if it could not. Nothing new starts after that. */
  failure: unknown;

  constructor(
    readonly run: RunReport,
    private readonly secrets: Secrets,
    private readonly record: RunListener,
    private readonly listener: RunListener,
  ) {
    // The time that a run has spent waiting does not count.
    this.startedAt = performance.now() - (run.ms ?? 0);
    run.ms = null;
  }

  /** A run that cannot be recorded does not start. */
  start(): void {
    const event: RunEvent = { type: 'run_started', run: structuredClone(this.run) };
    this.record(event);
    this.listener(event);
    const values = Object.entries(this.run.variables).map(
      ([name, value]) => `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
    );
    this.log(values.length > 0 ? 'info' : 'debug', null, `variables set: ${values.join(', ') || 'none'}`);
  }

  step(position: number, change: Partial<StepReport>): void {
    const before = this.run.steps[position] as StepReport;
    // A run that goes on after waiting has done those steps itself.
    const isOwn = before.status === 'success' && change.status === 'reused';
    const step = {
      ...before,
      ...(isOwn ? {} : change),
      error: change.error ? this.secrets.mask(change.error) : null,
    };
    if (step.status === 'running') step.startMs ??= Math.round(performance.now() - this.startedAt);
    this.run.steps[position] = step;
    const event: RunEvent = { type: 'step_changed', runId: this.run.id, position, step };
    this.tryToRecord(event);
    this.listener(event);
  }

  log(level: LogLevel, step: string | null, message: string): void {
    const entry = { time: new Date().toISOString(), level, step, message: this.secrets.mask(message) };
    const total = (this.logged.get(`${level} ${step}`)?.total ?? 0) + 1;
    this.logged.set(`${level} ${step}`, { total, last: entry });
    const event: RunEvent = { type: 'log', runId: this.run.id, entry };
    if (total <= MOST_RECORDED) this.tryToRecord(event);
    this.listener(event);
  }

  finish(status: RunStatus, error: string | undefined, variables: Record<string, Json>): RunReport {
    const { run } = this;
    for (const { total, last } of this.logged.values()) {
      const message = `the history leaves out ${count(total - MOST_RECORDED, 'further message')}. The last was: ${last.message}`;
      if (total > MOST_RECORDED) this.tryToRecord({ type: 'log', runId: run.id, entry: { ...last, message } });
    }
    Object.assign(run, {
      status,
      variables,
      ms: Math.round(performance.now() - this.startedAt),
      error: error ? this.secrets.mask(error) : null,
    });
    this.tryToRecord({ type: 'run_finished', run });
    if (this.failure && (status === 'success' || status === 'waiting'))
      Object.assign(run, { status: 'failed', error: messageOf(this.failure) });
    this.listener({ type: 'run_finished', run });
    return run;
  }

  private tryToRecord(event: RunEvent): void {
    try {
      this.record(event);
    } catch (error) {
      this.failure ??= error;
    }
  }
}
