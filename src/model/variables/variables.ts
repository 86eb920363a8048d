import type { VariableRow } from '../definitions';
import { blaming, type Field } from '../field';
import { Expansion, MOST } from '../limits';
import { Fault, unknown } from '../problems';
import { isSecretName, looksLikeKey, MASK, type Secrets } from '../secrets';
import { isSecret } from '../sheets/read-variables';
import { applyFormat } from '../tokens/formats';
import type { Token } from '../tokens/token';
import { type Json, string, toJson, type Value } from '../value';
import { type Catalog, type Slot, slotName } from './catalog';
import { type RunFacts, systemValue } from './system';
import { convert, typeOfValue, type VariableType } from './types';

export interface RunInputs {
  facts: RunFacts;
  env: Readonly<Record<string, string | undefined>>;
  /** By `name` or `name.key`. They are taken as they are, and never searched for tokens. */
  overrides: ReadonlyMap<string, Value>;
  /** The cells of the schedule that started the run, by the same names. */
  scheduled: ReadonlyMap<string, Field>;
  /** What earlier runs have kept. */
  kept: ReadonlyMap<Slot, Value>;
  secrets: Secrets;
}

/** The value is asked for before the run, and only a step can give it. */
export class NotYetKnown extends Error {}

function memberOf(value: Value, token: Token): Value {
  if (token.member === undefined || value === null) return value;
  if (value.type !== 'block') throw new Fault(`"${token.name}" has no keys. Leave out .${token.member}.`);
  if (!value.entries.has(token.member)) throw new Fault(unknown('key', token.member, value.entries.keys()));
  return value.entries.get(token.member) ?? null;
}

/** The values of one run's variables: how they start, and what its steps have set since. */
export class Variables {
  private readonly started = new Map<Slot, Value>();
  private readonly assigned = new Map<Slot, Value>();
  private readonly resolving: Slot[] = [];
  /** The length of the longest chain of variables that each one's cell starts. */
  private readonly depths = new Map<Slot, number>();
  private readonly expansion = new Expansion();

  constructor(
    readonly catalog: Catalog,
    readonly inputs: RunInputs,
  ) {}

  /** Any token but a result, as it stands now. A variable that no step has set yet is null. */
  current(token: Token): Value {
    return this.evaluate(token, (slot) => this.valueIn(slot));
  }

  valueIn(slot: Slot): Value {
    return (this.assigned.has(slot) ? this.assigned.get(slot) : this.startIfKnown(slot)) ?? null;
  }

  /** What steps have set among these variables. */
  assignedIn(slots: Slot[]): Map<Slot, Value> {
    return new Map(slots.flatMap((slot) => (this.assigned.has(slot) ? [[slot, this.valueIn(slot)] as const] : [])));
  }

  /** Takes a value that has been accepted already. */
  restore(slot: Slot, value: Value): void {
    this.assigned.set(slot, value);
  }

  /** The same before any step has run. */
  atStart(token: Token): Value {
    return this.evaluate(token, (slot) => this.start(slot));
  }

  /** By whoever started the run, or by its schedule. */
  isGiven(slot: Slot): boolean {
    return this.inputs.overrides.has(slotName(slot)) || this.inputs.scheduled.has(slotName(slot));
  }

  /**
   * The row leaves its variable at the starting value. An override beats a constant typed in a cell, and the
   * formula of a variable that has no other starting value; a kept value beats the cell that it started from.
   */
  isOverridden(row: VariableRow): boolean {
    const slot = this.catalog.slotOf(row);
    if (!this.isGiven(slot)) return slot.start === row && this.inputs.kept.has(slot);
    const isConstant = row.origin === 'typed' && !row.value?.tokens.length;
    return isConstant || (slot.start ?? slot.rows[0]) === row;
  }

  /** Sets a set_variable row's variable, and gives the value as it may be shown. */
  assign(row: VariableRow, value: Value): Value {
    const slot = this.catalog.slotOf(row);
    if (this.isOverridden(row)) this.assigned.set(slot, this.start(slot));
    else this.assigned.set(slot, this.accept(slot, value, row.type));
    return this.isHidden(slot, this.valueIn(slot)) ? string(MASK) : this.valueIn(slot);
  }

  /** A value given from outside, in the variable's type. */
  typed(slot: Slot, given: Value, cell?: string): Value {
    const field = slot.start?.value;
    const cellType = field && field.value.type !== 'string' ? typeOfValue(field.value) : undefined;
    try {
      return this.accept(slot, given, this.declaredType(slot) ?? cellType);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      throw new Fault(`the value given for "${slotName(slot)}" does not fit: ${error.message}`, {
        cell: cell ?? (field ?? slot.rows[0])?.cell,
      });
    }
  }

  /** The job's variables for the log and the history: starting values, and what steps gave those that had none. */
  report(): Record<string, Json> {
    const shown = this.catalog.slots().filter((slot) => slot.scope === 'job' || this.isGiven(slot));
    const values = shown.map((slot) => {
      try {
        return { slot, value: this.start(slot) };
      } catch (error) {
        // A variable that every job is given, and that this one does not use, may lack its environment value.
        if (error instanceof Fault || error instanceof NotYetKnown) return { slot, value: this.assigned.get(slot) };
        throw error;
      }
    });
    return Object.fromEntries(
      values.flatMap(({ slot, value }) => (value === undefined ? [] : [[slotName(slot), this.shown(slot, value)]])),
    );
  }

  shown(slot: Slot, value: Value): Json {
    return slot.rows.some(isSecret) ? MASK : this.inputs.secrets.maskJson(toJson(value));
  }

  start(slot: Slot): Value {
    const depth = () => this.depths.get(slot) ?? 1;
    if (this.resolving.length + depth() > MOST.variableDepth)
      throw new Fault(
        `variables refer to each other more than ${MOST.variableDepth} deep. Give one of them a value of its own.`,
        { cell: this.resolving[0]?.start?.value?.cell },
      );
    if (!this.started.has(slot)) this.started.set(slot, this.resolveOnce(slot));
    const user = this.resolving.at(-1);
    if (user) this.depths.set(user, Math.max(this.depths.get(user) ?? 1, depth() + 1));
    return this.started.get(slot) ?? null;
  }

  private resolveOnce(slot: Slot): Value {
    if (this.resolving.includes(slot)) {
      const chain = [...this.resolving.slice(this.resolving.indexOf(slot)), slot].map(slotName).join(' → ');
      throw new Fault(`variables refer to each other in a circle: ${chain}. Give one of them a value of its own.`);
    }
    this.resolving.push(slot);
    try {
      return this.resolve(slot);
    } finally {
      this.resolving.pop();
    }
  }

  startIfKnown(slot: Slot): Value | undefined {
    try {
      return this.start(slot);
    } catch (error) {
      if (error instanceof NotYetKnown) return undefined;
      throw error;
    }
  }

  private resolve(slot: Slot): Value {
    const field = slot.start?.value;
    const type = this.declaredType(slot);
    const override = this.inputs.overrides.get(slotName(slot));
    if (override !== undefined) return this.typed(slot, override);
    const scheduled = this.inputs.scheduled.get(slotName(slot));
    if (scheduled) return this.typed(slot, this.rendered(scheduled), scheduled.cell);
    if (this.inputs.kept.has(slot)) return this.inputs.kept.get(slot) ?? null;
    if (!slot.start) throw new NotYetKnown(slot.name);
    if (!field) return null;
    return blaming(field.cell, () => this.accept(slot, this.expansion.add(this.rendered(field)), type));
  }

  private rendered(field: Field): Value {
    return blaming(
      field.cell,
      () => field.render({ value: (token) => this.atStart(token), table: () => undefined }) as Value,
    );
  }

  private declaredType(slot: Slot): VariableType | undefined {
    return slot.start?.type ?? slot.rows.find((row) => row.type)?.type;
  }

  /** The value in the variable's type. */
  accept(slot: Slot, value: Value, type = this.declaredType(slot)): Value {
    this.inputs.secrets.notice(value, slot.rows.some(isSecret));
    return convert(value, type, this.inputs.facts.clock);
  }

  isHidden(slot: Slot, value: Value): boolean {
    return slot.rows.some(isSecret) || this.inputs.secrets.taints(value);
  }

  private evaluate(token: Token, valueIn: (slot: Slot) => Value): Value {
    return applyFormat(this.unformatted(token, valueIn), token, this.inputs.facts.clock.zone);
  }

  private unformatted(token: Token, valueIn: (slot: Slot) => Value): Value {
    if (token.source === 'system') return systemValue(token.name, token.member, this.inputs.facts);
    if (token.source === 'env') return this.environment(token.name);
    if (token.source === 'row') throw new Fault(`${token.text} has a value only inside a for_each step.`);
    const slots = this.catalog.read(token);
    const [first] = slots;
    if (first && first.key === undefined) return memberOf(valueIn(first), token);
    if (first && token.member !== undefined) return valueIn(first);
    return { type: 'block', entries: new Map(slots.map((slot) => [slot.key ?? '', valueIn(slot)])) };
  }

  private environment(name: string): Value {
    const { env, secrets } = this.inputs;
    const text = Object.hasOwn(env, name) ? env[name] : undefined;
    if (text === undefined) {
      throw new Fault(
        unknown('environment variable', name, Object.keys(env), `Add ${name}=… to the .env file beside the workbook.`),
      );
    }
    secrets.notice(string(text), isSecretName(name) || looksLikeKey(name, text));
    return string(text);
  }
}
