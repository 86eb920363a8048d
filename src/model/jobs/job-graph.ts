import { type Definitions, fromOf, type Job, type Step } from '../definitions';
import { Graph } from '../plan/graph';
import { type Problems, unknown } from '../problems';
import { VARIABLE_PREFIX } from '../step-types';
import { Catalog, slotName } from '../variables/catalog';

export const calledBy = (job: Job): string[] =>
  job.steps.flatMap((step) => (step.type === 'run_job' ? fromOf(step) : []));

/** By the name of the job that they follow. */
function dependents({ jobs }: Definitions): Map<string, Set<Job>> {
  const found = new Map<string, Set<Job>>();
  for (const job of jobs.values()) {
    for (const { job: name } of (job.enabled && job.after?.upstreams) || [])
      found.set(name, (found.get(name) ?? new Set<Job>()).add(job));
  }
  return found;
}

export const dependentsOf = (definitions: Definitions, name: string): Job[] => [
  ...(dependents(definitions).get(name) ?? []),
];

/** The jobs that start by themselves: no other job triggers or calls them. */
export function rootJobs({ jobs }: Definitions): Job[] {
  const enabled = [...jobs.values()].filter((job) => job.enabled);
  const called = new Set(enabled.flatMap(calledBy));
  return enabled.filter((job) => !job.after && !called.has(job.name));
}

/** These jobs, and all that running them may start. */
export function jobsStartedBy(definitions: Definitions, start: Job[], triggers: boolean): Set<Job> {
  const found = new Set(start);
  const following = triggers ? dependents(definitions) : undefined;
  for (const job of found) {
    for (const name of calledBy(job)) found.add(definitions.jobs.get(name) ?? job);
    for (const dependent of following?.get(job.name) ?? []) found.add(dependent);
  }
  return found;
}

const doesOnce = ({ effect }: Step): boolean => effect === 'unrepeatable';

/** It must not be done twice, as an append or an e-mail: the step itself, or one in the jobs that it runs. */
export function isUnrepeatable(definitions: Definitions, step: Step): boolean {
  const called = step.type === 'run_job' ? definitions.jobs.get(fromOf(step)) : undefined;
  if (!called) return doesOnce(step);
  return [...jobsStartedBy(definitions, [called], false)].some(({ steps }) => steps.some(doesOnce));
}

function checkOverrides(step: Step, called: Job, definitions: Definitions, problems: Problems): void {
  const names = new Catalog(definitions.variables, called.name).slots().map(slotName);
  for (const [key, { cell }] of step.settings) {
    const name = key.slice(VARIABLE_PREFIX.length);
    if (key.startsWith(VARIABLE_PREFIX) && !names.includes(name))
      problems.error(cell, `the job "${called.name}" has an ${unknown('variable', name, names)}`);
  }
}

/** Reports references between jobs that lead nowhere, or in a circle. */
export function checkJobGraph(definitions: Definitions, all: Problems): void {
  const { jobs } = definitions;
  const enabled = [...jobs.values()].filter((job) => job.enabled);
  const starts = new Graph<Job, undefined>(enabled);
  const find = (name: string, cell: string, problems: Problems) => {
    if (!jobs.has(name)) problems.error(cell, unknown('job', name, jobs.keys()));
    return jobs.get(name);
  };
  const link = (starter: Job, started: Job, cell: string) => {
    const cycle = starter.enabled ? starts.link(starter, started, undefined) : undefined;
    const chain = cycle?.map(({ name }) => name).join(' → ');
    for (const { name } of cycle ?? [])
      all.of(name).error(cell, `jobs start each other in a circle: ${chain}. Remove one link.`);
  };
  for (const job of enabled) {
    const problems = all.of(job.name);
    const afterCell = job.after?.cell ?? job.cell;
    for (const { job: name } of job.after?.upstreams ?? []) {
      // Nothing would ever start this job to show the slip, so it stops them all.
      const upstream = find(name, afterCell, all);
      if (upstream) link(upstream, job, afterCell);
      if (upstream?.enabled === false)
        problems.warning(
          afterCell,
          `the job "${name}" is disabled, so it will not trigger this one. Enable it, or take it out here.`,
        );
    }
    for (const step of job.steps) {
      const cell = step.settings.get('from')?.cell;
      if (cell && step.type === 'run_job') {
        const called = find(fromOf(step), cell, problems);
        if (called?.enabled === false)
          problems.error(cell, `the job "${called.name}" is disabled. Enable it, or disable this step.`);
        if (called?.enabled) link(job, called, cell);
        if (called) checkOverrides(step, called, definitions, problems);
      }
      const [name = '', wanted] = fromOf(step)
        .split('/')
        .map((part) => part.trim());
      const names =
        cell && step.type === 'read_result' && wanted
          ? find(name, cell, problems)?.steps.map((each) => each.name)
          : undefined;
      if (cell && wanted && names?.includes(wanted) === false) problems.error(cell, unknown('step', wanted, names));
    }
  }
}
