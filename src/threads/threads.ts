import { join } from 'node:path';
import { type ResourceLimits, Worker } from 'node:worker_threads';

/** A thread holds on to its memory, so one that has no work for this long is ended. */
const IDLE_MS = 10_000;

/** Threads that run one of the built scripts, and are used again, since starting one takes longer than most of their work. */
export class Threads {
  private readonly idle: { worker: Worker; timer: NodeJS.Timeout }[] = [];

  constructor(
    private readonly script: string,
    private readonly resourceLimits: ResourceLimits,
  ) {}

  /** The taker puts it aside again, or ends it. */
  take(): Worker {
    const { worker, timer } = this.idle.pop() ?? {};
    clearTimeout(timer);
    worker?.ref();
    return (
      worker ?? new Worker(join(import.meta.dirname, this.script), { env: {}, resourceLimits: this.resourceLimits })
    );
  }

  putAside(worker: Worker): void {
    worker.unref();
    // Threads are taken from the end, so the first has been idle the longest.
    this.idle.push({ worker, timer: setTimeout(() => this.idle.shift()?.worker.terminate(), IDLE_MS).unref() });
  }
}
