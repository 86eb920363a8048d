import { ancestorsOf, type Step, withDescendants } from '../definitions';
import { Fault, unknown } from '../problems';
import { typeOf } from '../step-types';
import type { Plan } from './plan';
import { changeIn, type Signatures } from './signature';

/** Part of a job: a step with all it depends on, by itself, or with all that depend on it. */
export interface Part {
  extent: 'to' | 'only' | 'from';
  step: string;
}

export const outermost = (step: Step): Step => ancestorsOf(step).at(-1) ?? step;

export const hasEffect = (step: Step): boolean => withDescendants(step).some((each) => each.effect);

export const isInLoop = (step: Step): boolean => ancestorsOf(step).some((block) => typeOf(block).block === 'loop');

const isTyped = ({ sets }: Step): boolean => sets[0]?.origin === 'typed';

/** A set_variable row that could as well stand in the Variables sheet. Any run can work it out afresh. */
export const isConstant = (plan: Plan, step: Step): boolean =>
  [...closure([step], (each) => (isTyped(each) ? [...plan.of(each).inputs] : []))].every(isTyped);

export const topSteps = ({ job }: Plan): Step[] => job.steps.filter((step) => !step.parent);

/** What a top-level step, or anything inside it, depends on among the other top-level steps. */
function outerInputs(plan: Plan, step: Step): Step[] {
  return withDescendants(step)
    .flatMap((each) => [...plan.of(each).inputs].map(outermost))
    .filter((input) => input !== step);
}

export function closure<Item>(start: Item[], next: (item: Item) => Item[]): Set<Item> {
  const found = new Set(start);
  for (const item of found) for (const other of next(item)) found.add(other);
  return found;
}

/** The top-level steps that these depend on, however indirectly, and are not among. */
export function neededBy(plan: Plan, steps: Set<Step>): Step[] {
  return [...closure([...steps], (step) => outerInputs(plan, step))].filter((step) => !steps.has(step));
}

/** The top-level steps that run for a part. */
export function selectPart(plan: Plan, { extent, step: name }: Part): Set<Step> {
  const { job } = plan;
  const named = job.steps.filter((step) => step.name === name);
  if (named.length === 0) {
    throw new Fault(
      job.leftOut.has(name)
        ? `the step "${name}" is disabled. Enable it first.`
        : unknown(
            'step',
            name,
            job.steps.map((step) => step.name),
          ),
    );
  }
  const inner = named.find((step) => step.parent);
  if (inner) throw new Fault(`"${name}" is inside "${outermost(inner).name}", and runs only with it. Name that step.`);
  if (extent === 'only') return new Set(named);
  if (extent === 'to') return closure(named, (step) => outerInputs(plan, step));
  const users = new Map(topSteps(plan).map((step): [Step, Step[]] => [step, []]));
  for (const step of users.keys()) for (const input of outerInputs(plan, step)) users.get(input)?.push(step);
  return closure(named, (step) => users.get(step) ?? []);
}

/** Why the results that these steps gave under `then` no longer hold; undefined if they do. */
export function firstChange(plan: Plan, steps: Step[], now: Signatures, then: Signatures): string | undefined {
  const sources = closure(steps, (step) => [
    ...step.children,
    ...[step, ...ancestorsOf(step)].flatMap((each) => [...plan.of(each).inputs]),
  ]);
  for (const step of [...sources].sort((a, b) => a.position - b.position)) {
    const change =
      changeIn(step, now, then, true) ??
      ancestorsOf(step)
        .map((block) => changeIn(block, now, then, false))
        .find(Boolean);
    if (change) return change;
  }
  return undefined;
}
