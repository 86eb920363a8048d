import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LocalFile } from '../files/find';
import { versionOf } from '../files/landing';
import type { Commit } from '../files/replace';
import { Fault } from '../model/problems';
import type { StepContext } from './context';

const MOST_ATTEMPTS = 100;
const LONGEST_PAUSE_MS = 50;

class SavedMeanwhile extends Error {}

/** By path, the last append that this process has begun or queued. */
const lastAppends = new Map<string, Promise<unknown>>();

function inTurn(path: string, work: () => Promise<void>): Promise<void> {
  const done = (lastAppends.get(path) ?? Promise.resolve()).then(work);
  const last: Promise<unknown> = done
    .catch(() => {})
    .then(() => lastAppends.get(path) === last && lastAppends.delete(path));
  lastAppends.set(path, last);
  return done;
}

/** Runs `write` again if another program saves the file before it commits, so that neither's rows are lost. */
export function withoutLosingRows(
  { path, label }: LocalFile,
  { exclusively, aboutToLand, tables }: StepContext,
  write: (commit: Commit) => Promise<void>,
): Promise<void> {
  const identity = () => `${statSync(path, { throwIfNoEntry: false })?.ino} ${versionOf(path)}`;
  return inTurn(path, async () => {
    for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
      const [seen, before] = [identity(), versionOf(path)];
      try {
        return await write(async (rename, draft) => {
          await aboutToLand({ path, before, after: versionOf(draft) });
          exclusively(() => {
            if (identity() !== seen) throw new SavedMeanwhile();
            rename();
          });
        });
      } catch (error) {
        if (!(error instanceof SavedMeanwhile)) throw error;
      }
      await sleep(Math.random() * LONGEST_PAUSE_MS, undefined, { signal: tables.signal });
    }
    throw new Fault(`something else keeps saving ${label}. Run again once it has stopped.`);
  });
}
