import type { CatchUp, Keep } from '../definitions';
import type { StepRow } from '../edits';
import type { LogEntry, RunReport } from '../events';
import type { Upstream } from '../jobs/after';
import type { Reason } from '../plan/plan';
import type { Problem } from '../problems';
import type { Reach } from '../reach';
import type { Schedule } from '../schedules/schedule';
import type { Json, ScalarType } from '../value';
import type { VariableType } from '../variables/types';

export interface WorkbookInfo {
  id: string;
  name: string;
  /** Null while it is unsaved or unlinked. */
  path: string | null;
  /** Open in Excel, with a pane; else a file given to `serve`. */
  isLive: boolean;
  /** Only a `ready` one runs. An `unlinked` one has a web address, and no known file. */
  standing: 'ready' | 'unsaved' | 'unlinked' | 'untrusted';
}

export interface StepOutline extends StepRow {
  /** Its place among a run's steps. Null if it is disabled or cannot be read. */
  position: number | null;
  /** The rows of the steps that it waits for, and why. */
  needs: { row: number; reason: Reason }[];
}

export const JOB_FIELDS = ['folder', 'tags', 'description', 'after', 'timeout', 'enabled'] as const;

export interface JobOutline {
  name: string;
  cell: string;
  isEnabled: boolean;
  tags: string[];
  /** Its cells in Jobs, as they are written. */
  fields: Record<(typeof JOB_FIELDS)[number], string>;
  upstreams: Upstream[];
  waitsForAny: boolean;
  /** The jobs that its steps run. */
  calls: string[];
  steps: StepOutline[];
}

export interface Overview extends WorkbookInfo {
  hasDefinitions: boolean;
  problems: Problem[];
  reach: Reach;
  /** The names that `.env.NAME` files beside it have. */
  environments: string[];
  jobs: JobOutline[];
}

/** A problem in the row of a step that is not saved yet. */
export type DraftProblem = Problem & { column?: string };

export interface ConnectionTest {
  cell: string;
  /** `unknown` if only a run would tell where it leads. */
  status: 'ok' | 'fault' | 'unknown';
  message: string;
}

export interface ListedVariable {
  /** Null for a global variable. */
  job: string | null;
  name: string;
  /** What the next run starts from. */
  value: Json;
  source: 'cell' | 'kept' | 'step' | 'schedule';
  keep: Keep;
  cell: string | null;
}

export const VARIABLE_FIELDS = [
  'step_name',
  'details.var_key',
  'details.var_value',
  'type',
  'keep',
  'variable_scope',
  'job',
  'description',
] as const;

export type VariableFields = Record<(typeof VARIABLE_FIELDS)[number], string>;

export interface VariableOutline extends ListedVariable {
  type: VariableType | null;
  isSecret: boolean;
  /** Its row as it is written. Null if only a script sets it. */
  fields: VariableFields | null;
  usedBy: { job: string; step: string }[];
  /** The latest run of a job that uses it. */
  lastUse: { run: string; started: string; value?: Json } | null;
}

export interface ListedSchedule {
  schedule: string;
  job: string;
  /** Empty if it waits for files, or is stopped. */
  next: string[];
  /** Null if the cell cannot be read. */
  when: string | null;
  words: string | null;
  timezone: string;
  /** Why it does not run, if it does not. */
  stopped: string | null;
  catchUp: CatchUp;
  overlap: Schedule['overlap'];
  values: Record<string, string>;
  /** How many slots that have come are yet to get their run. */
  behind: number;
  /** When `serve` or `due` last looked at it. Null if it does not count yet. */
  looked: string | null;
}

export const SCHEDULE_FIELDS = ['schedule', 'job', 'when', 'timezone', 'catch_up', 'overlap'] as const;

export interface ScheduleOutline extends ListedSchedule {
  row: number;
  cell: string;
  isEnabled: boolean;
  /** Its cells, as they are written. */
  fields: Record<(typeof SCHEDULE_FIELDS)[number], string>;
}

export interface SchedulesReply {
  schedules: ScheduleOutline[];
  /** Of a schedule that names none. */
  timezone: string;
  /** The saved file, which is what schedules run, has the same definitions. */
  isSaved: boolean;
  /** Whether the companion runs them, in this environment. Null if nobody has said. */
  isServed: boolean | null;
  /** The environments in which it does. */
  servedIn: string[];
}

export interface JobActivity {
  job: string;
  /** The run that is under way, or else the newest. */
  run: RunReport;
  /** The same, without its steps, but a dry or partial run does not hide how the last whole one ended. */
  outcome: RunReport;
  canResume: boolean;
}

export interface RunDetail extends RunReport {
  log: LogEntry[];
  /** The steps whose results can be fetched. */
  results: string[];
}

/** For each of a job's steps that has a result, the latest. A script's names no columns. */
export interface LatestResults {
  results: { step: string; run: string; columns: { name: string; type: string }[] }[];
}

export interface ResultColumn {
  name: string;
  /** As DuckDB names it. */
  type: string;
  kind: ScalarType;
  empty: number;
  min: string | null;
  max: string | null;
}

export interface ResultPage {
  run: string;
  offset: number;
  rowCount: number;
  columns: ResultColumn[];
  rows: (string | null)[][];
}

/** What a workbook's event stream says. Only a pane is sent calls. */
export type WorkbookEvent = { type: 'definitions' | 'runs' | 'saved' } | { type: 'call'; id: number; request: string };

/** The body of every reply that is not a success. */
export interface Refused {
  problems: Problem[];
}
