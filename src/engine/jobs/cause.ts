import type { Job } from '../../model/definitions';
import { Fault, unknown } from '../../model/problems';
import { isSecret } from '../../model/sheets/read-variables';
import type { Value } from '../../model/value';
import { slotName } from '../../model/variables/catalog';
import type { Cause } from '../../store/run-record';
import type { Extent } from './order';
import type { Workshop } from './workshop';

export const NO_CAUSE: Cause = { upstream: undefined, sources: new Map(), overrides: new Map(), withheld: [], fed: [] };

/** Adds overrides, and marks those that are secrets in any job, since they are handed down the chain. */
export function withOverrides(
  cause: Cause,
  overrides: ReadonlyMap<string, Value>,
  { project, secrets }: Workshop,
): Cause {
  const withheld = [...overrides].flatMap(([name, value]) => {
    const isNamedSecret = project.definitions.variables.some((row) => slotName(row) === name && isSecret(row));
    secrets.notice(value, isNamedSecret);
    return isNamedSecret || secrets.taints(value) ? name : [];
  });
  return {
    ...cause,
    overrides: new Map([...cause.overrides, ...overrides]),
    withheld: [...cause.withheld, ...withheld],
  };
}

export function withInputs(cause: Cause, job: Job, { inputs, resume }: Extent): Cause {
  const fed = [...(inputs?.keys() ?? [])].map((name) => {
    const step = job.steps.find((each) => each.name === name);
    if (!step)
      throw new Fault(
        `inputs: ${unknown(
          'step',
          name,
          job.steps.map((each) => each.name),
        )}`,
      );
    if (resume) throw new Fault('a resumed run keeps the rows that it had. Leave inputs out.');
    if (step.effect || step.parent || step.children.length > 0 || step.sets.length > 0 || step.type === 'check')
      throw new Fault(
        `inputs: rows cannot stand in for "${name}". Name a step that only reads or computes, outside any block.`,
      );
    return `${job.name}/${name}`;
  });
  return { ...cause, fed };
}

/** The job's steps that were given their rows. */
export const fedSteps = ({ fed }: Cause, job: Job): string[] =>
  job.steps.flatMap(({ name }) => (fed.includes(`${job.name}/${name}`) ? name : []));
