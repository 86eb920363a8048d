import { setTimeout as sleep } from 'node:timers/promises';

export type Done<T> = (error?: unknown, value?: T) => void;

/** Makes promises of a driver's callbacks, and fails them when the line is lost, as the driver may never call back. */
export class Requests {
  /** The first error that ended the line. */
  lostTo: unknown;
  private readonly pending = new Set<(error: unknown) => void>();

  get isWaiting(): boolean {
    return this.pending.size > 0;
  }

  ask<T>(request: (done: Done<T>) => void): Promise<T> {
    let fail: (error: unknown) => void;
    return new Promise<T>((resolve, reject) => {
      if (this.lostTo) throw this.lostTo;
      fail = reject;
      this.pending.add(fail);
      request((error, value) => (error ? reject(error) : resolve(value as T)));
    }).finally(() => this.pending.delete(fail));
  }

  lose(error: unknown): void {
    this.lostTo ??= error;
    for (const fail of this.pending) fail(this.lostTo);
  }
}

/** Waits for a farewell to a server, but not for ever, and whatever comes of it. */
export async function waitAtMost(milliseconds: number, farewell: Promise<unknown>): Promise<void> {
  await Promise.race([farewell.catch(() => {}), sleep(milliseconds, null, { ref: false })]);
}
