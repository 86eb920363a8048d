import type { Hold } from '../files/held';
import type { RunKind, RunStatus, Trigger } from '../model/events';
import type { Signatures } from '../model/plan/signature';
import type { Entry } from '../model/sheets/rows';
import { revive, type Value } from '../model/value';
import type { JobPast, UpstreamRun } from '../model/variables/system';
import type { Scope } from './scope';
import type { Parameter } from './sqlite';

/** The schedule that a chain of runs is started for. */
export interface Scheduled {
  id: number;
  name: string;
  job: string;
  /** Its cells, by variable. Null is a secret, which is looked up in the sheet each time. */
  values: Map<string, Entry | null>;
  isBackfill?: boolean;
}

/** Why a run is `waiting`. */
export interface Wait extends Hold {
  since: number;
  /** By name, a mark of each value that it took from its process's own environment. */
  environment: Record<string, string>;
}

/** What a run is handed by whoever starts it, and hands on to those that it starts. */
export interface Cause {
  upstream: UpstreamRun | undefined;
  /** By job, the runs before it in its chain. */
  sources: Map<string, string>;
  overrides: Map<string, Value>;
  /** Overrides that are secrets, and so are not stored. */
  withheld: string[];
  /** The steps, as `job/step`, that were given their rows. */
  fed: string[];
  schedule?: Scheduled;
  triggerFile?: string;
}

/** What else a run began with. A run that builds on its results begins with the same. */
export interface Basis {
  /** The run that first had this basis. */
  origin: string;
  past: JobPast;
  /** By `slotId`, each with the mark of its cell then. */
  kept: Map<string, { cell: string; value: Value }>;
  signatures: Signatures;
  /** Of a run of a part: the keys of the top-level steps that take part. */
  steps?: string[];
}

/** A run as the engine needs to know it later. */
export interface RunRecord {
  id: string;
  job: string;
  status: RunStatus;
  trigger: Trigger;
  kind: RunKind;
  clock: string;
  zone: string;
  error: string | null;
  chain: string;
  cause: Cause;
  basis: Basis | undefined;
  calledBy: string | null;
  /** Its dependents have yet to hear how it ended. */
  triggers: boolean;
  /** It has appended rows that no kept value accounts for. */
  isOwing: boolean;
  wait: Wait | undefined;
}

type Stored = Omit<RunRecord, 'cause' | 'basis' | 'wait'> & {
  cause: string;
  basis: string | null;
  wait: string | null;
};

/** `rest` is the query from WHERE on. */
export function selectRuns({ sqlite }: Scope, rest: string, ...parameters: Parameter[]): RunRecord[] {
  return sqlite
    .all<Stored>(
      `SELECT id, job, status, trigger, kind, clock, zone, error, chain, cause, basis, wait, called_by AS calledBy,
       must_trigger AS triggers, appends > 0 AS isOwing FROM runs WHERE ${rest}`,
      ...parameters,
    )
    .map(({ cause, basis, wait, triggers, isOwing, ...row }) => ({
      ...row,
      cause: revive(cause),
      basis: basis ? revive(basis) : undefined,
      wait: wait ? revive(wait) : undefined,
      triggers: Boolean(triggers),
      isOwing: Boolean(isOwing),
    }));
}
