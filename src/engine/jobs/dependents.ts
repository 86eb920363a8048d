import { clockIn } from '../../model/clock';
import type { Job } from '../../model/definitions';
import type { After } from '../../model/jobs/after';
import { dependentsOf, jobsStartedBy } from '../../model/jobs/job-graph';
import { judge, type Verdict } from '../../model/jobs/triggers';
import type { RunRecord } from '../../store/run-record';
import type { Project } from '../project';
import { enqueue, newId, type Order } from './order';

export type EndedRun = Pick<RunRecord, 'id' | 'job' | 'status' | 'clock' | 'zone' | 'error' | 'chain' | 'cause'>;

/** What comes of an ended run. */
export interface Sequel {
  orders: Order[];
  /** What each dependent that needs more than this run still waits for, in words. */
  waits: string[];
  /** A dependent passed over an outcome for a run that may never come, so this must be looked at again. */
  isOpen: boolean;
}

function orderFor(job: Job, ended: EndedRun, outcomes: EndedRun[]): Order {
  const sources = new Map([
    ...outcomes.flatMap(({ cause }) => [...cause.sources]),
    ...outcomes.map(({ job: name, id }) => [name, id] as const),
  ]);
  const upstream = { job: ended.job, status: ended.status, error: ended.error };
  return {
    id: newId(),
    job,
    trigger: 'DEPENDENCY',
    chain: ended.chain,
    clock: clockIn(ended),
    cause: { ...ended.cause, upstream, sources },
    triggers: true,
  };
}

/** The outcomes that the orders fire on are used up, so asking again gives none of them twice. */
function sequelOf(ended: EndedRun, { definitions, state: { queue } }: Project): Sequel {
  const dependents = dependentsOf(definitions, ended.job).filter(({ name }) => !queue.isUsed(ended.id, name));
  const verdictOf = (job: Job, upcoming: string[]): Verdict<EndedRun> =>
    judge(job.after as After, ended, {
      hasRunInChain: queue.hasRunInChain(ended.chain, job.name),
      unused: (upstream) => {
        const run = ended.cause.schedule?.isBackfill
          ? queue.backfillOf(upstream, ended.clock)
          : queue.latestOutcome(upstream);
        // Rather than pair with what an earlier chain left over, wait for the run that is on its way.
        const isOutdated = run?.chain !== ended.chain && upcoming.includes(upstream);
        return run && !isOutdated && !queue.isUsed(run.id, job.name) ? run : undefined;
      },
    });
  const ready = dependents.filter((job) => verdictOf(job, []).firesOn.length > 0);
  const busy = queue.triggeringJobs().flatMap((name) => definitions.jobs.get(name) ?? []);
  const upcoming = [...jobsStartedBy(definitions, [...busy, ...ready], true)].map(({ name }) => name);
  const sequel: Sequel = { orders: [], waits: [], isOpen: false };
  for (const job of dependents) {
    const { firesOn, waitsFor } = verdictOf(job, upcoming);
    for (const { id } of firesOn) queue.markUsed(id, job.name);
    if (firesOn.length > 0) sequel.orders.push(orderFor(job, ended, firesOn));
    else if (ready.includes(job)) sequel.isOpen = true;
    if (waitsFor) sequel.waits.push(`"${job.name}" still waits for ${waitsFor}.`);
  }
  return sequel;
}

/** Queues the dependents that an ended run sets off. They run even if this process dies first. */
export function trigger(ended: EndedRun, project: Project): Sequel {
  const sequel = sequelOf(ended, project);
  project.state.queue.markTriggered(ended.id, sequel.isOpen);
  for (const order of sequel.orders) enqueue(project.state, order, clockIn(ended), true);
  return sequel;
}
