import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { type Clock, clockIn } from '../../model/clock';
import type { Step } from '../../model/definitions';
import { hasEffect } from '../../model/plan/parts';
import type { Plan } from '../../model/plan/plan';
import { type Signatures, signaturesOf } from '../../model/plan/signature';
import { Fault } from '../../model/problems';
import type { Entry, Progress } from '../../store/progress';
import type { Cause, RunRecord } from '../../store/run-record';
import { loopPath } from '../run/frame';
import { fedSteps } from './cause';

/** What a run starts from. */
export interface Start {
  /** The top-level steps that take part. */
  steps: Step[];
  /** The run that it builds on, and what it takes over from that. */
  base: RunRecord | undefined;
  entries: Entry[];
  cause: Cause;
  signatures: Signatures;
}

export function signaturesNow(plan: Plan, cause: Cause): Signatures {
  const markOf = (text: string) => hash('sha256', text, 'base64url').slice(0, 16);
  const scheduled = [...(cause.schedule?.values ?? [])].map(([name, entry]) => [name, entry?.value ?? null] as const);
  const signatures = signaturesOf(plan, new Map([...scheduled, ...cause.overrides]), markOf);
  // Given rows must not pass for the step's own in a later run.
  for (const name of fedSteps(cause, plan.job)) Object.assign(signatures[name] ?? {}, { own: 'given' });
  return signatures;
}

export class Incompatible extends Fault {}

export const incompatible = (reason: string, wayOut: string) =>
  new Incompatible(`A compatible previous execution is required, but ${reason}. ${wayOut}`);

export const isFinished = ({ state }: Entry): boolean => state === 'done' || state === 'skipped';

export const hasClock = (run: RunRecord, clock: Clock | undefined): boolean => !clock || +clockIn(run) === +clock;

export function lostResult(entries: Entry[], progress: Progress): string | undefined {
  const lost = entries.find(({ result }) => result && !existsSync(progress.locate(result.path)));
  return lost && `the result of "${lost.name}" is no longer kept`;
}

/** Leaves out some entries, and with a loop's those of its rounds. */
export function dropping(entries: Entry[], isDropped: (entry: Entry) => boolean): Entry[] {
  const dropped = new Set(entries.filter(isDropped));
  const loops = [...dropped].flatMap(({ round, key, state }) => (state === 'open' ? loopPath(round, key) : []));
  return entries.filter((entry) => !dropped.has(entry) && !loops.some((path) => entry.round.startsWith(path)));
}

/** A secret is not stored, so a step that set one runs again and looks it up afresh. */
export const withoutSecretSetters = (entries: Entry[], steps: Map<string, Step>): Entry[] =>
  dropping(entries, (entry) => Boolean(entry.setsSecret) && !hasEffect(steps.get(entry.key) as Step));
