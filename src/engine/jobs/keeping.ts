import type { RunKind } from '../../model/events';
import type { Plan } from '../../model/plan/plan';
import { Fault, listOf } from '../../model/problems';
import { serialize, textOf, type Value } from '../../model/value';
import { type Catalog, keepOf, type Slot, slotId, slotName } from '../../model/variables/catalog';
import type { Variables } from '../../model/variables/variables';
import { cellMark, type Kept } from '../../store/kept';
import type { Basis } from '../../store/run-record';
import type { Reporter } from '../run/reporter';
import type { Ending } from '../run/run';

export const keptSlots = (catalog: Catalog): Slot[] => catalog.slots().filter((slot) => keepOf(slot) !== 'no');

export const keepsOnSuccess = (catalog: Catalog): boolean => catalog.slots().some((slot) => keepOf(slot) === 'success');

export function loadKept(catalog: Catalog, kept: Kept): Basis['kept'] {
  return new Map(
    keptSlots(catalog).flatMap((slot) => {
      const found = kept.get(catalog.job, slot);
      return found ? [[slotId(slot), { cell: cellMark(slot), value: found.value }]] : [];
    }),
  );
}

/** Those of a basis's values whose cells have not been edited since. */
export function keptValues(catalog: Catalog, kept: Basis['kept']): Map<Slot, Value> {
  return new Map(
    keptSlots(catalog).flatMap((slot) => {
      const found = kept.get(slotId(slot));
      return found?.cell === cellMark(slot) ? [[slot, found.value]] : [];
    }),
  );
}

export interface KeptAtEnd {
  values: Map<Slot, Value>;
  /** The `success` values are among them. */
  isSettled: boolean;
}

/** Decides which of one run's values the next run starts from. */
export class Keeping {
  private readonly slots: Slot[];
  private readonly isWhole: boolean;
  private readonly isOverridden: boolean;

  constructor(
    plan: Plan,
    private readonly variables: Variables,
    private readonly kept: Kept,
    private readonly kind: RunKind,
    /** It carries on a run that has appended rows, so its values must be kept whatever it was given. */
    isOwing: boolean,
    hasInputs: boolean,
  ) {
    const isOverridden = (slot: Slot) => variables.inputs.overrides.has(slotName(slot));
    const used = new Set(plan.job.steps.flatMap((step) => plan.of(step).sets));
    // A variable that several jobs share is kept only by one that changes it.
    this.slots = keptSlots(plan.catalog).filter(
      (slot) =>
        used.has(slot) || variables.isGiven(slot) || (slot.scope === 'job' && slot.start?.job === plan.job.name),
    );
    this.isWhole = kind === 'full' || kind === 'resumed';
    this.isOverridden = !isOwing && (hasInputs || plan.catalog.slots().some(isOverridden));
  }

  /** If it succeeds, it keeps a `success` value. */
  get isCounting(): boolean {
    return this.isWhole && !this.isOverridden && this.slots.some((slot) => keepOf(slot) === 'success');
  }

  /** A full run forgets the values whose cells have been edited, and keeps what a crash must not lose. */
  atStart(): void {
    const { catalog } = this.variables;
    if (this.kind !== 'full') return;
    for (const slot of keptSlots(catalog)) this.kept.dropIfEdited(catalog.job, slot);
    this.keep(this.always());
  }

  keep(values: Map<Slot, Value>): void {
    for (const [slot, value] of values) this.kept.set(this.variables.catalog.job, slot, value);
  }

  /** Works out what to keep, and tells the user what is kept and what is not. */
  atEnd({ status, continued }: Ending, reporter: Reporter): KeptAtEnd {
    if (status === 'waiting') return { values: new Map(), isSettled: false };
    const onSuccess = this.slots.filter((slot) => keepOf(slot) === 'success');
    const obstacle = !this.isWhole
      ? `is ${this.kind === 'backfill' ? 'a backfill' : 'not a full one'}`
      : this.isOverridden
        ? 'was given values'
        : continued && 'went on after a failure';
    const isSettled = status === 'success' && !obstacle;
    const values = new Map([...this.always(), ...this.valuesOf(isSettled ? onSuccess : [])]);
    const shown = [...values].map(([slot, value]) => `${slotName(slot)}=${textOf(value)}`);
    if (shown.length > 0) reporter.log('info', null, `kept for the next run: ${shown.join(', ')}`);
    if (status === 'success' && obstacle && onSuccess.length > 0) {
      const names = listOf(onSuccess.map(slotName), 'and');
      reporter.log(
        'warning',
        null,
        `not kept: ${names}, as this run ${obstacle}. The next run starts from the earlier value.`,
      );
    }
    const secret = this.slots.filter((slot) => this.variables.isHidden(slot, this.lastValue(slot)));
    if (secret.length > 0)
      reporter.log('warning', null, `not kept: ${listOf(secret.map(slotName), 'and')}, as a secret is never stored.`);
    return { values, isSettled };
  }

  /** What is kept however the run ends, even if it is cut off. */
  private always(): Map<Slot, Value> {
    return this.valuesOf(this.isWhole ? this.slots.filter((slot) => keepOf(slot) === 'always') : []);
  }

  private valuesOf(slots: Slot[]): Map<Slot, Value> {
    const values = slots.map((slot) => [slot, this.lastValue(slot)] as const);
    return new Map(
      values.filter(
        ([slot, value]) => value !== null && !this.variables.isHidden(slot, value) && !this.isSuperseded(slot, value),
      ),
    );
  }

  /** This run has left the value as it found it, and someone else has kept another since. */
  private isSuperseded(slot: Slot, value: Value): boolean {
    const now = this.kept.get(this.variables.catalog.job, slot);
    if (!now || this.variables.isGiven(slot) || serialize(now.value) === serialize(value)) return false;
    return serialize(value) === serialize(this.startValue(slot));
  }

  /** An empty value, as the newest of no rows, leaves the one that the run started with. */
  private lastValue(slot: Slot): Value {
    return this.variables.assignedIn([slot]).get(slot) ?? this.startValue(slot);
  }

  private startValue(slot: Slot): Value {
    try {
      return this.variables.startIfKnown(slot) ?? null;
    } catch (error) {
      if (error instanceof Fault) return null;
      throw error;
    }
  }
}
