import type { Clock } from '../model/clock';
import type { Connection } from '../model/connection';

/** What a connector knows of the run that it serves. */
export interface Site {
  /** Where relative paths start. */
  folder: string;
  clock: Clock;
  environment: Readonly<Record<string, string | undefined>>;
  /** Has a secret masked from now on. */
  hide(secret: string | undefined): void;
  mask(text: string): string;
}

/** One line to a server. It serves one step at a time. */
export interface Session {
  open(): Promise<void>;
  /** Undoes what the last step has set. Throws if the line is dead. */
  reset(): Promise<void>;
  /** Stops what the server is doing for it, and hangs up. It never throws, and may be called at any time. */
  close(): Promise<void>;
}

/** One run's lines to servers, which are kept between steps so that a loop need not sign in for each round. */
export class Connections {
  private readonly idle = new Map<string, Session[]>();
  private readonly kept = new Map<string, unknown>();
  private readonly closing: (() => Promise<unknown>)[] = [];

  constructor(readonly site: Site) {}

  /** Lends `work` a session for this connection. If `signal` stops the work, it ends only once the server has stopped too. */
  async lend<Lent extends Session, T>(
    connection: Connection,
    make: () => Lent,
    signal: AbortSignal,
    work: (session: Lent) => Promise<T>,
  ): Promise<T> {
    signal.throwIfAborted();
    this.site.hide(connection.password);
    const key = JSON.stringify(connection);
    const used = this.idle.get(key)?.pop() as Lent | undefined;
    const session = used ?? make();
    let closed: Promise<void> | undefined;
    const close = () => (closed ??= session.close());
    let isReady = false;
    signal.addEventListener('abort', close);
    try {
      await (used ? session.reset() : session.open());
      isReady = true;
      const result = await work(session);
      if (!closed) this.idle.set(key, [...(this.idle.get(key) ?? []), session]);
      return result;
    } catch (error) {
      await close();
      if (used && !isReady) return await this.lend(connection, make, signal, work);
      throw error;
    } finally {
      signal.removeEventListener('abort', close);
      await closed;
    }
  }

  /** Something that the run's steps use together. */
  shared<T>(identity: unknown, make: () => T, close?: (made: T) => Promise<unknown>): T {
    const key = JSON.stringify(identity);
    if (!this.kept.has(key)) {
      const made = make();
      this.kept.set(key, made);
      if (close) this.closing.push(() => close(made));
    }
    return this.kept.get(key) as T;
  }

  async close(): Promise<void> {
    const sessions = [...this.idle.values()].flat();
    await Promise.allSettled([...sessions.map((session) => session.close()), ...this.closing.map((close) => close())]);
  }
}
