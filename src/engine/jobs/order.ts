import { randomBytes } from 'node:crypto';
import { type Clock, clockIn, clockText } from '../../model/clock';
import type { Job } from '../../model/definitions';
import type { RunKind, Trigger } from '../../model/events';
import type { Part } from '../../model/plan/parts';
import type { Cause, RunRecord } from '../../store/run-record';
import type { State } from '../../store/store';
import type { JsonRows } from '../../tables/result';

/** How much of a job is to run. */
export interface Extent {
  part?: Part;
  /** `inDoubt` says what to do about an append that a crash has left in doubt. */
  resume?: { inDoubt?: 'repeat' | 'skip' };
  isDry?: boolean;
  /** By step, rows that stand in for its result. */
  inputs?: ReadonlyMap<string, JsonRows>;
}

/** A run that has been asked for. */
export interface Order extends Extent {
  id: string;
  job: Job;
  trigger: Trigger;
  calledBy?: string;
  /** Of a called job that is resumed: the run that it carries on, which need not be the job's latest. */
  carriesOn?: RunRecord;
  /** The run itself as it was left `waiting`. It goes on under the same id. */
  waited?: RunRecord;
  /** It asks to resume a run that is waiting, and so is no run of its own. */
  isWaiting?: boolean;
  /** Shared by the runs that one request leads to. */
  chain: string;
  /** Undefined is the moment at which it starts, or the clock of the run that it builds on. */
  clock: Clock | undefined;
  cause: Cause;
  /** Its dependents are to follow. */
  triggers: boolean;
}

export const newId = (): string => randomBytes(5).toString('hex');

export function kindOf({ part, resume, isDry, waited, cause }: Order): RunKind {
  if (waited) return waited.kind;
  if (isDry) return 'dry';
  if (part) return 'partial';
  return cause.schedule?.isBackfill ? 'backfill' : resume ? 'resumed' : 'full';
}

/** The order for a run that the store has. */
export function orderOf(run: RunRecord, job: Job): Order {
  const { id, trigger, chain, cause, triggers, calledBy, basis } = run;
  return {
    id,
    job,
    trigger,
    chain,
    cause,
    triggers,
    clock: clockIn(run),
    calledBy: calledBy ?? undefined,
    waited: basis && run,
  };
}

/** `clock` stands for one that the order leaves open. */
export function enqueue({ queue }: State, order: Order, clock: Clock, outlastsOwner = false): Order {
  const { id, job, trigger, calledBy, chain, cause, triggers } = order;
  const when = { clock: clockText(clock), zone: clock.zone.name };
  queue.add({
    id,
    job: job.name,
    trigger,
    kind: kindOf(order),
    calledBy,
    chain,
    cause,
    triggers,
    outlastsOwner,
    ...when,
  });
  return order;
}
