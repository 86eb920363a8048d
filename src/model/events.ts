import { count } from './problems';
import type { Json } from './value';

export const RUN_STATUSES = ['queued', 'running', 'waiting', 'success', 'failed', 'cancelled', 'interrupted'] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];
export type StepStatus = 'running' | 'waiting' | 'success' | 'failed' | 'skipped' | 'reused' | 'cancelled' | 'not_run';

export const TRIGGERS = ['MANUAL', 'SCHEDULE', 'DEPENDENCY'] as const;
/** A debug run tries a step that is not saved yet. */
export type Trigger = (typeof TRIGGERS)[number] | 'DEBUG';

/** Only a full or resumed run keeps values. Those and a backfill trigger other jobs. */
export type RunKind = 'full' | 'resumed' | 'backfill' | 'partial' | 'dry';

export const LOG_LEVELS = ['debug', 'info', 'warning', 'error'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** How many rows a write would add, change and remove. */
export interface Changes {
  add: number;
  change: number;
  remove: number;
}

export interface StepReport {
  name: string;
  type: string;
  status: StepStatus;
  rows: number | null;
  ms: number | null;
  /** Starts with the cell to look at. */
  error: string | null;
  /** When it began, in milliseconds after the run did. Absent inside a loop. */
  startMs?: number;
  /** How many rounds a loop has finished. */
  rounds?: number;
  /** Of a write in a dry run. */
  changes?: Changes;
}

export interface RunReport {
  id: string;
  job: string;
  status: RunStatus;
  trigger: Trigger;
  kind: RunKind;
  /** The run whose run_job step started this one, and answers for how it ends. */
  calledBy: string | null;
  /** The schedule that started it, or the first run of its chain. */
  schedule: string | null;
  clock: string;
  zone: string;
  started: string;
  ms: number | null;
  /** The values that the run started with. */
  variables: Record<string, Json>;
  /** Why it failed, or what it waits for. */
  error: string | null;
  steps: StepReport[];
}

/** Slots of a schedule that did not run. With a count of 0, it marks the moment from which on none did. */
export interface MissedSlots {
  schedule: string;
  job: string;
  first: string;
  last: string;
  /** Null if they were too many to count. */
  count: number | null;
  reason: string;
}

export interface LogEntry {
  time: string;
  level: LogLevel;
  step: string | null;
  message: string;
}

/** All that the engine ever says. The store records these events and the terminal shows them. */
export type RunEvent =
  | { type: 'run_queued'; job: string }
  | { type: 'run_started'; run: RunReport }
  | { type: 'step_changed'; runId: string; position: number; step: StepReport }
  | { type: 'log'; runId: string; entry: LogEntry }
  | { type: 'run_finished'; run: RunReport };

export const isOver = ({ status }: Pick<RunReport, 'status'>): boolean =>
  !['queued', 'running', 'waiting'].includes(status);

/** For a called job, its run_job step decides. */
export const wentWell = (runs: RunReport[]): boolean =>
  runs.every(({ status, calledBy }) => status === 'success' || calledBy);

export const hasFailed = (run: RunReport): boolean => isOver(run) && !wentWell([run]);

export function duration(milliseconds: number | null): string {
  if (milliseconds === null) return '';
  if (milliseconds < 1000) return `${milliseconds} ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${Math.floor(milliseconds / 60_000)} min ${Math.floor(milliseconds / 1000) % 60} s`;
}

export type RunListener = (event: RunEvent) => void;

export function missedInWords({ first, last, count: slots, reason }: MissedSlots): string {
  const [from, to] = [first, last].map((time) => time.slice(0, 19).replace('T', ' ').replace(/:00$/, ''));
  const why = reason.replace(/\.?$/, '.');
  if (slots === 0) return `stopped at ${from}, as ${why}`;
  return `missed ${slots === 1 ? from : `${slots === null ? 'the slots' : count(slots, 'slot')} from ${from} to ${to}`}, as ${why}`;
}
