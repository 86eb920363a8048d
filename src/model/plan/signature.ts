import { fieldsOf, type Step } from '../definitions';
import { formulaEssence } from '../sheets/grid';
import { isSecret } from '../sheets/read-variables';
import type { Entry } from '../sheets/rows';
import { jsonText, type Value } from '../value';
import { type Slot, slotName } from '../variables/catalog';
import type { Plan } from './plan';

/** What a step was when it ran, as hashes. A result holds as long as these do, for its step and all that it came from. */
export interface Signature {
  own: string;
  /** The steps inside it, which may change without changing its rounds. */
  inner: string;
  /** The cell or override of each variable that it reads, through other variables too. */
  variables: Record<string, string>;
}

export type Signatures = Record<string, Signature>;

/** Turns text into a short fingerprint. */
export type Hash = (text: string) => string;

function describe({ start, rows }: Slot, contentOf: (entry: Entry) => unknown): string {
  // Even the hash of a secret would give it away, if it is short.
  const isTypedSecret = rows.some(isSecret) && !start?.value?.tokens.length;
  return JSON.stringify([start?.type, isTypedSecret ? 'secret' : start?.value && contentOf(start.value)]);
}

/** What a variable's cell says. A kept value lasts as long as this does, whatever a formula there comes to. */
export const cellText = (slot: Slot): string =>
  describe(slot, ({ formula, value }) => (formula === undefined ? value : formulaEssence(formula)));

/** A run that builds on another has its clock, so what hangs on that is the same as long as its formula is. */
const sourceOf = ({ formula = '', usesClock, value }: Entry) => (usesClock ? formulaEssence(formula) : value);

export function signaturesOf(plan: Plan, overrides: ReadonlyMap<string, Value>, hash: Hash): Signatures {
  const source = (slot: Slot) => {
    const override = overrides.get(slotName(slot));
    return override === undefined
      ? describe(slot, sourceOf)
      : `override ${slot.rows.some(isSecret) ? '' : jsonText(override)}`;
  };
  const signatureOf = (step: Step): Signature => {
    const { inputs } = plan.of(step);
    const slots = plan.usedBy(step);
    const isTypedSecret = step.sets.some((row) => row.origin === 'typed' && isSecret(row));
    const cells = isTypedSecret ? [] : fieldsOf(step).map(sourceOf);
    const variable = step.sets.map(({ scope, type }) => [scope, type]);
    const used = [...inputs].flatMap(({ type, key }) => (type === 'check' ? [] : key));
    return {
      own: hash(JSON.stringify([step.type, [...step.settings.keys()], cells, step.parent?.key, variable, used.sort()])),
      inner: step.children.map(({ key }) => key).join(),
      variables: Object.fromEntries([...slots].map((slot) => [slotName(slot), hash(source(slot))])),
    };
  };
  return Object.fromEntries(plan.job.steps.map((step) => [step.key, signatureOf(step)]));
}

/** What is different about the step itself, in words; undefined if nothing is. */
export function changeIn(step: Step, now: Signatures, then: Signatures, withInner: boolean): string | undefined {
  const [mine, before] = [now[step.key], Object.hasOwn(then, step.key) ? then[step.key] : undefined];
  if (!mine || !before) return `the step "${step.name}" is new`;
  if (mine.own !== before.own || (withInner && mine.inner !== before.inner))
    return `the step "${step.name}" has changed`;
  const variable = Object.keys(mine.variables).find((name) => mine.variables[name] !== before.variables[name]);
  return variable && `the variable "${variable}", which "${step.name}" reads, has changed`;
}
