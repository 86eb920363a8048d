import { Fault } from '../model/problems';

/** Longer than this, a timer would fire at once. */
export const LONGEST_WAIT = 2 ** 31 - 1;

export class Cancelled extends Error {}

/** The process has to end, though nobody wants the run to. */
export class Interrupted extends Cancelled {}

const CANCEL_POLL_MS = 100;

/** Runs `work` with a signal that follows `parent`. AbortSignal.any would leave something behind for each round of a loop. */
async function following<T>(
  parent: AbortSignal,
  own: AbortController,
  timer: NodeJS.Timeout,
  work: () => Promise<T>,
): Promise<T> {
  const follow = () => own.abort(parent.reason);
  if (parent.aborted) follow();
  parent.addEventListener('abort', follow);
  try {
    return await work();
  } finally {
    clearTimeout(timer);
    parent.removeEventListener('abort', follow);
  }
}

/** Runs `work` with a signal that follows `parent`, and that also stops it when the time is up. */
export async function withTimeout<T>(
  parent: AbortSignal,
  milliseconds: number | undefined,
  subject: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  if (milliseconds === undefined) return work(parent);
  parent.throwIfAborted();
  const own = new AbortController();
  const timer = setTimeout(
    () => own.abort(new Fault(`${subject} took longer than its timeout of ${milliseconds / 1000} s, and was stopped.`)),
    Math.min(milliseconds, LONGEST_WAIT),
  );
  return following(parent, own, timer, () => work(own.signal)).catch((error) => {
    throw own.signal.aborted ? own.signal.reason : error;
  });
}

/** Runs `work` with a signal that follows `parent`, and that also stops it once someone, in any process, has asked for that. */
export function unlessAsked<T>(
  parent: AbortSignal,
  isAsked: () => boolean,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const own = new AbortController();
  const look = () => {
    try {
      if (isAsked()) own.abort(new Cancelled());
    } catch {
      // The run reports a failing store when it next writes to it.
    }
  };
  look();
  return following(parent, own, setInterval(look, CANCEL_POLL_MS), () => work(own.signal));
}
