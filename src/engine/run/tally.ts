import { descendantsOf, type Step } from '../../model/definitions';
import type { StepReport, StepStatus } from '../../model/events';
import { count } from '../../model/problems';
import type { Frame } from './frame';
import type { Reporter } from './reporter';

export type StepNews = Partial<StepReport> & Pick<StepReport, 'status'>;

/** Of a step's statuses in several rounds, the one that comes first here stands for all. */
const PRECEDENCE: StepStatus[] = ['failed', 'waiting', 'cancelled', 'success', 'reused', 'skipped'];

const sum = (a: number | null | undefined, b: number | null | undefined) => (a == null ? b : a + (b ?? 0));

/** Reports steps. One inside a loop is reported once, for all its rounds, when the outermost loop ends. */
export class Tally {
  private readonly totals = new Map<Step, StepNews & { failures: number }>();

  constructor(private readonly reporter: Reporter) {}

  report(step: Step, frame: Frame, news: StepNews): void {
    if (frame.parent) {
      if (news.status !== 'running') this.add(step, news);
      return;
    }
    for (const inner of news.status === 'running' ? [] : descendantsOf(step)) this.publish(inner);
    this.reporter.step(step.position, { ...news, ms: news.ms == null ? null : Math.round(news.ms) });
  }

  private add(step: Step, news: StepNews): void {
    const total = this.totals.get(step) ?? { status: news.status, failures: 0 };
    this.totals.set(step, total);
    if (PRECEDENCE.indexOf(news.status) < PRECEDENCE.indexOf(total.status)) total.status = news.status;
    total.rows = sum(total.rows, news.rows);
    total.ms = sum(total.ms, news.ms);
    total.rounds = sum(total.rounds, news.rounds) ?? undefined;
    total.error ??= news.error;
    if (news.status === 'failed') total.failures++;
    if (!news.changes) return;
    total.changes ??= { add: 0, change: 0, remove: 0 };
    for (const kind of ['add', 'change', 'remove'] as const) total.changes[kind] += news.changes[kind];
  }

  private publish(step: Step): void {
    const total = this.totals.get(step);
    if (!total) return;
    this.totals.delete(step);
    const { failures, error, rows = null, ms, ...rest } = total;
    const others = failures > 1 ? ` It failed in ${count(failures - 1, 'more round')}.` : '';
    this.reporter.step(step.position, {
      ...rest,
      rows,
      ms: ms == null ? null : Math.round(ms),
      error: error && error + others,
    });
  }
}
