import type { Definitions } from '../model/definitions';
import { chainOf } from '../model/schedules/schedule';
import type { State } from '../store/store';

/** A slot or a file that is to run. */
export interface Candidate {
  job: string;
  time: number;
  /** It is late, or a file, and so must wait for all that came before it. */
  inOrder: boolean;
}

/** The jobs whose runs lead to a job that waits for all of several. That job sees only each one's latest outcome. */
function joinsOf(job: string, definitions: Definitions): string[] {
  return chainOf({ job }, definitions).flatMap(({ name, after }) =>
    after?.wait === 'WAIT_ALL' && after.upstreams.length > 1 ? name : [],
  );
}

/** Those of the candidates that may start now. */
export function whoseTurn<Slot extends Candidate>(
  candidates: Slot[],
  definitions: Definitions,
  { slots, queue }: State,
): Slot[] {
  if (candidates.length === 0) return [];
  const underWay = slots.underWay();
  const waiting = queue.jobsThatAre('waiting');
  const joins = new Map([...underWay, ...candidates].map(({ job }) => [job, joinsOf(job, definitions)]));
  const sorted = candidates.toSorted((a, b) => a.time - b.time);
  return sorted.filter(({ job }, position) => {
    const isTied = (other: { job: string }) =>
      other.job === job || joins.get(other.job)?.some((join) => joins.get(job)?.includes(join));
    const earlier = sorted.slice(0, position);
    if (waiting.includes(job)) return false;
    if ([...underWay, ...sorted].some((other) => other.inOrder && isTied(other)))
      return !underWay.some(isTied) && !earlier.some(isTied);
    return ![...underWay.filter(({ isQueued }) => isQueued), ...earlier].some((other) => other.job === job);
  });
}
