import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { removeDrafts } from '../files/drafts';
import { discard } from '../files/folders';
import { messageOf } from '../model/problems';
import type { Sqlite } from './sqlite';

/** Undefined if another holds it. */
function takeLock(folder: string): DatabaseSync | undefined {
  const lock = new DatabaseSync(join(folder, 'lock'));
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return lock;
  } catch (error) {
    lock.close();
    if (!/locked/.test(messageOf(error))) throw error;
    return undefined;
  }
}

/**
 * Tells which processes are alive. Each holds a lock on a file in its own scratch folder, which the system frees
 * however it ends. A process id would not do: after a restart, or in another container, it is someone else's.
 */
export class Presence {
  /** Runs that this process still owns by the store, and no longer runs. */
  readonly forsaken = new Set<string>();
  readonly name = randomBytes(6).toString('hex');
  private lock: DatabaseSync | undefined;

  constructor(
    private readonly sqlite: Sqlite,
    private readonly parent: string,
  ) {}

  /** This process's name among the owners of runs. */
  get owner(): string {
    // In a transaction, so that no other process sweeps the folder away before it is locked.
    this.lock ??= this.sqlite.transaction(() => {
      mkdirSync(join(this.parent, this.name), { recursive: true, mode: 0o700 });
      return takeLock(join(this.parent, this.name));
    });
    return this.name;
  }

  get scratch(): string {
    return join(this.parent, this.owner);
  }

  /** Removes what dead processes have left, and gives the names of the living. */
  sweep(): string[] {
    return this.sqlite.transaction(() =>
      (existsSync(this.parent) ? readdirSync(this.parent) : []).filter((name) => {
        if (!/^[\da-f]{12}$/.test(name)) return false;
        const lock = name === this.name ? undefined : takeLock(join(this.parent, name));
        lock?.close();
        if (!lock) return true;
        this.clearUpAfter(name);
        return false;
      }),
    );
  }

  leave(): void {
    if (!this.lock) return;
    this.sqlite.transaction(() => {
      this.lock?.close();
      this.clearUpAfter(this.name);
    });
  }

  /** What cannot be removed yet is left for a later sweep. */
  private clearUpAfter(name: string): void {
    const folder = join(this.parent, name);
    if (existsSync(folder)) removeDrafts(folder);
    discard(folder);
  }
}
