import type { Job } from '../model/definitions';
import { jobsStartedBy } from '../model/jobs/job-graph';
import { Fault, type Problem, problemOf, stops } from '../model/problems';
import { chainOf, namedSchedule } from '../model/schedules/schedule';
import { chooseJobs, type JobChoice, namedJob } from './choose-jobs';
import { type Engine, type RunOptions, triggersDependents } from './engine';
import type { Order } from './jobs/order';

export interface Prepared {
  problems: Problem[];
  /** The chosen jobs, and all that they may start. */
  involved: Job[];
  /** Undefined if the problems keep anything from running. */
  orders?: Order[];
}

/** A schedule's values may also go to a later job of its chain. */
function withScheduledJob({ request: { schedule }, project: { definitions } }: Engine, choice: JobChoice): JobChoice {
  if (!schedule) return choice;
  const { error, cell } = namedSchedule(definitions, schedule.name);
  if (error) throw new Fault(`the schedule "${schedule.name}" has an error in its row. Mend that first.`, { cell });
  const stranger = choice.job?.find((name) => !chainOf(schedule, definitions).includes(namedJob(definitions, name)));
  if (stranger) throw new Fault(`the schedule "${schedule.name}" does not run "${stranger}". Leave --job out.`);
  return choice.job?.length ? choice : { ...choice, job: [schedule.job] };
}

/** Checks all that can be checked before the chosen jobs run. */
export async function prepare(engine: Engine, choice: JobChoice, options: RunOptions): Promise<Prepared> {
  const { definitions } = engine.project;
  const problems = await engine.check();
  let involved: Job[] = [];
  if (definitions.jobs.size === 0) return { problems, involved };
  try {
    const jobs = chooseJobs(engine.project, withScheduledJob(engine, choice), options.part);
    involved = [...jobsStartedBy(definitions, jobs, triggersDependents(options))];
    engine.checkOverrides(involved);
    if (problems.some((problem) => involved.some((job) => stops(problem, job.name)))) return { problems, involved };
    return { problems, involved, orders: engine.orders(jobs, options) };
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return { problems: [...problems, problemOf(error)], involved };
  }
}

export const concerns = ({ involved }: Prepared, { job }: Problem): boolean =>
  job === undefined || involved.some(({ name }) => name === job);
