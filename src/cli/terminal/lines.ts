import type { LogEntry, MissedSlots, RunReport, RunStatus, StepReport, StepStatus } from '../../model/events';
import { duration, isOver, missedInWords } from '../../model/events';
import { count, listOf, type Problem } from '../../model/problems';
import { harmless, pad, paint, type Style, widest } from './text';

const STYLES: Partial<Record<RunStatus | StepStatus, Style>> = {
  success: 'green',
  failed: 'red',
  interrupted: 'red',
  cancelled: 'yellow',
  running: 'cyan',
  waiting: 'yellow',
};

export const statusText = (status: RunStatus | StepStatus, width = 0): string =>
  paint(STYLES[status] ?? 'dim', pad(status.replace('_', ' '), width));

/** A function that lays out any of these steps in columns that line up. */
export function stepLines(steps: StepReport[]): (step: StepReport) => string {
  const [nameWidth, typeWidth] = [widest(steps.map(({ name }) => name)), widest(steps.map(({ type }) => type))];
  return ({ name, type, status, rows, rounds, ms }) => {
    const [amount, noun] = rounds === undefined ? [rows, 'row'] : [rounds, 'round'];
    const size = amount === null ? '' : count(amount, noun) + (amount === 1 ? ' ' : '');
    const time = status === 'skipped' ? '' : duration(ms);
    return `  ${statusText(status, 9)} ${pad(name, nameWidth)}  ${paint('dim', pad(type, typeWidth))} ${pad(size, 14, true)} ${pad(time, 8, true)}`.trimEnd();
  };
}

export function logLine({ level, step, message }: LogEntry): string {
  const text = harmless(`${step ? `${step}: ` : ''}${message}`).replaceAll('\n', '\n    ');
  return level === 'warning' || level === 'error'
    ? `  ${paint(level === 'error' ? 'red' : 'yellow', level)} ${text}`
    : `  ${paint('dim', text)}`;
}

export function runHeading({ job, id, kind, clock, schedule }: RunReport): string {
  const under = schedule === null ? '' : `, schedule ${harmless(schedule)}`;
  return `${paint('bold', job)} ${paint('dim', `${kind === 'full' ? '' : `${kind} `}run ${id}, clock ${clock}${under}`)}`;
}

export const missedLine = (missed: MissedSlots): string =>
  `${paint('bold', harmless(missed.schedule))}: ${harmless(missedInWords(missed))}`;

export function runSummary({ job, status, kind, ms, steps }: RunReport): string {
  const failed = steps.filter((step) => step.status === 'failed').length;
  const despite = status === 'success' && failed > 0 ? `, after ${count(failed, 'failed step')} set to continue` : '';
  return `${paint('bold', job)}: ${statusText(status)}${ms === null ? '' : ` in ${duration(ms)}`}${despite}${kind === 'dry' ? '; nothing was changed' : ''}`;
}

/** The last word on several runs, lest a handler's success hide the failure before it. */
export function chainSummary(runs: RunReport[]): string {
  const parts = (['success', 'failed', 'interrupted', 'cancelled', 'waiting', 'queued'] as const).flatMap((status) => {
    const jobs = runs.filter((run) => run.status === status).map(({ job }) => job);
    if (jobs.length === 0) return [];
    if (status === 'success') return `${jobs.length} ${paint('green', 'succeeded')}`;
    return `${jobs.length} ${statusText(status)} (${listOf([...new Set(jobs)], 'and')})`;
  });
  return `${count(runs.length, 'run')}: ${parts.join(', ')}`;
}

/** Each step's error, and the run's own if it is none of those. */
export const runErrors = (run: RunReport): string[] => [
  ...new Set([...run.steps, run].flatMap(({ error }) => error ?? [])),
];

/** Why a run has failed, or what it waits for. */
export const reasonLine = (run: RunReport, message: string): string =>
  isOver(run) ? errorLine(message) : `${paint('yellow', 'waiting', process.stderr)} ${harmless(message)}`;

export const errorLine = (message: string): string => `${paint('red', 'error', process.stderr)} ${harmless(message)}`;

export function problemLine({ cell, severity, message }: Problem): string {
  const text = `${cell ? `${cell}: ` : ''}${message}`;
  return severity === 'error' ? errorLine(text) : `${paint('yellow', 'warning', process.stderr)} ${harmless(text)}`;
}
