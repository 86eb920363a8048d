import type { Definitions, Job } from '../model/definitions';
import { jobsStartedBy, rootJobs } from '../model/jobs/job-graph';
import type { Part } from '../model/plan/parts';
import { Fault, listOf, unknown } from '../model/problems';
import { resumableRun } from './jobs/start';
import type { Project } from './project';

export interface JobChoice {
  job?: string[];
  all?: boolean;
  resume?: boolean;
}

export function namedJob({ jobs }: Definitions, name: string): Job {
  const job = jobs.get(name.normalize());
  if (!job) throw new Fault(unknown('job', name, jobs.keys()));
  return job;
}

/** The jobs that a call with no --job may mean, and how to speak of them. */
function candidates(
  { definitions, state }: Project,
  resume: boolean | undefined,
  part: Part | undefined,
): [Job[], string] {
  const enabled = [...definitions.jobs.values()].filter((job) => job.enabled);
  if (enabled.length === 0) throw new Fault('every job is disabled. Enable one in the Jobs sheet.');
  const having = enabled.filter(({ steps }) => steps.some(({ name }) => name === part?.step));
  if (having.length > 0) return [having, `several jobs have a step "${part?.step}"`];
  const failed = resume
    ? enabled.filter(
        ({ name }) => resumableRun(name, state.progress) || state.queue.jobsThatAre('waiting').includes(name),
      )
    : [];
  // A job that a step called is resumed by that step.
  const uncalled = failed.filter(
    (job) => !failed.some((other) => other !== job && jobsStartedBy(definitions, [other], false).has(job)),
  );
  if (uncalled.length > 0) return [uncalled, 'several jobs have a run to resume'];
  const roots = rootJobs(definitions);
  if (roots.length === 0) throw new Fault('every job waits for another. Choose one with --job NAME.');
  return [roots, 'the workbook has several jobs'];
}

export function chooseJobs(
  project: Project,
  { job: names = [], all, resume }: JobChoice,
  part: Part | undefined,
): Job[] {
  const named = [...new Set(names.map((name) => namedJob(project.definitions, name)))];
  const disabled = named.find((job) => !job.enabled);
  if (disabled)
    throw new Fault(`the job "${disabled.name}" is disabled. Set its enabled cell to yes.`, { cell: disabled.cell });
  if (named.length > 0) return named;
  const [jobs, subject] = candidates(project, resume, part);
  if (jobs.length === 1 || all) return jobs;
  const list = listOf(
    jobs.map(({ name }) => name),
    'and',
    100,
  );
  throw new Fault(`${subject}: ${list}. Choose with --job NAME, or run them with --all.`);
}
