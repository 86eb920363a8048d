import { setMaxListeners } from 'node:events';
import { Cancelled, Interrupted } from '../engine/timeout';
import { die } from '../threads/dying';

/** Well within the ten seconds that Docker gives a container to stop. */
const GRACE_MS = 5000;

/** The first Ctrl-C stops the runs in good order. A second one ends the process, as it would any other. */
export function cancelOnSignals(): AbortSignal {
  const controller = new AbortController();
  setMaxListeners(0);
  const cancel = () => controller.abort(new Cancelled());
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.once(signal, () => {
      process.once(signal, die);
      cancel();
    });
  // The terminal has been closed, which both it and its shell may report.
  process.on('SIGHUP', cancel);
  return controller.signal;
}

/** For runs that nobody is watching: at a signal nothing new starts, and what is running gets a moment to finish. */
export function drainOnSignals() {
  const [stop, drain, cancel] = [cancelOnSignals(), new AbortController(), new AbortController()];
  const begin = () => {
    drain.abort(new Interrupted('The process was told to stop. The next due or serve runs it.'));
    const reason = new Interrupted('The process was told to stop, and the run did not end in time.');
    setTimeout(() => cancel.abort(reason), GRACE_MS).unref();
  };
  stop.addEventListener('abort', begin);
  return { begin, stop, drain: drain.signal, cancel: cancel.signal };
}
