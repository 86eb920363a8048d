import { type Definitions, fieldsOf } from './definitions';
import { fileUses } from './plan/file-use';

/** What a workbook can touch when it runs, as its cells spell it. */
export interface Reach {
  reads: string[];
  writes: string[];
  environment: string[];
}

export function reachOf({ jobs, variables, schedules }: Definitions, ownName: string): Reach {
  const steps = [...jobs.values()].flatMap((job) => job.steps);
  const files = (access: 'reads' | 'writes') =>
    steps.flatMap(fileUses).flatMap((use) => (use.access === access ? (use.path ?? ownName) : []));
  const tokens = [
    ...steps.flatMap(fieldsOf),
    ...variables.flatMap(({ value }) => value ?? []),
    ...schedules.flatMap(({ values }) => [...values.values()]),
  ].flatMap((field) => field.tokens);
  const distinct = (names: string[]) => [...new Set(names)].sort();
  return {
    reads: distinct([...files('reads'), ...schedules.flatMap(({ when }) => when?.files ?? [])]),
    writes: distinct(files('writes')),
    environment: distinct(tokens.flatMap(({ source, name }) => (source === 'env' ? name : []))),
  };
}
