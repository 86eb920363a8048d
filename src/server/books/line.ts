import { setTimeout as sleep } from 'node:timers/promises';
import type { Ask } from '../../model/api/live';
import type { WorkbookEvent } from '../../model/api/replies';
import { Fault } from '../../model/problems';
import { revive, serialize } from '../../model/value';

/** A pane that reloads, or has only just opened, is back within this time. */
const PATIENCE_MS = 3000;

const closed = () =>
  new Fault('the task pane was closed, and the workbook cannot be reached without it. Open the pane and try again.');

/** Carries requests to a pane along its event stream, and its answers back. */
export class Line {
  private send: ((event: WorkbookEvent) => void) | undefined;
  private calls = 0;
  private readonly open = new Map<number, { resolve(answer: string): void; reject(error: unknown): void }>();
  /** When its pane was last there. */
  private seenAt = Date.now();

  /** Gives the function that ends the connection. */
  connect(send: (event: WorkbookEvent) => void): () => void {
    this.hangUp();
    this.send = send;
    return () => {
      if (this.send === send) this.hangUp();
    };
  }

  /** Another each time that a pane connects, and undefined while none is. */
  get connection(): object | undefined {
    return this.send;
  }

  get silentFor(): number {
    return this.send ? 0 : Date.now() - this.seenAt;
  }

  readonly ask: Ask = async (request, signal) => {
    while (!this.send && this.silentFor < PATIENCE_MS) await sleep(20, undefined, { signal });
    signal?.throwIfAborted();
    const { send } = this;
    if (!send) throw closed();
    const id = ++this.calls;
    const abandon = () => this.open.get(id)?.reject(signal?.reason);
    signal?.addEventListener('abort', abandon);
    try {
      return revive(
        await new Promise<string>((resolve, reject) => {
          this.open.set(id, { resolve, reject });
          send({ type: 'call', id, request: serialize(request) });
        }),
      );
    } finally {
      this.open.delete(id);
      signal?.removeEventListener('abort', abandon);
    }
  };

  answered(id: number, { answer = 'null', fault, cell }: { answer?: string; fault?: string; cell?: string }): void {
    if (fault === undefined) this.open.get(id)?.resolve(answer);
    else this.open.get(id)?.reject(new Fault(fault, { cell }));
  }

  private hangUp(): void {
    this.send = undefined;
    this.seenAt = Date.now();
    for (const { reject } of this.open.values()) reject(closed());
  }
}
