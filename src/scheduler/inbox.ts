import { stat } from 'node:fs/promises';
import { type LocalFile, matchingFiles, splitPattern } from '../files/find';
import { isLocked } from '../files/held';
import { versionIn, versionOf } from '../files/landing';
import type { Slots } from '../store/slots';

/** A file that has not changed for this long has stopped growing. */
export const SETTLE_MS = 3000;
const LONGEST_PAUSE_MS = 30_000;
/** A large or distant folder is listed less often. */
const PAUSE_PER_LISTING = 50;

const STILL_COMING = /\.(part|partial|filepart|tmp|crdownload|download)$/i;

export interface Arrival extends LocalFile {
  version: string;
}

const statOf = (path: string) => stat(path).catch(() => undefined);

/** Watches the files that one schedule waits for. */
export class Inbox {
  /** By label, the files that no run has been started for, and since when each has been as it is. */
  private unmet = new Map<string, Arrival & { since: number; isSettled: boolean }>();
  private nextListing = 0;

  constructor(
    readonly pattern: string,
    private readonly schedule: number,
    private readonly workbook: LocalFile,
    private readonly folder: string,
  ) {}

  get hasGrowing(): boolean {
    return [...this.unmet.values()].some(({ isSettled }) => !isSettled);
  }

  async list(slots: Slots, isUrgent: boolean): Promise<void> {
    const started = performance.now();
    if (started < this.nextListing && !this.hasGrowing && !isUrgent) return;
    const files = (await matchingFiles(this.pattern, this.folder)).filter(
      ({ path }) => path !== this.workbook.path && !STILL_COMING.test(path),
    );
    const versions = await Promise.all(files.map(async ({ path }) => versionIn(await statOf(path))));
    const [met, before, now] = [slots.arrived(this.schedule), this.unmet, performance.now()];
    this.unmet = new Map();
    for (const [at, file] of files.entries()) {
      const version = String(versions[at]);
      const earlier = before.get(file.label);
      const since = earlier?.version === version ? earlier.since : now;
      if (met.get(file.label) !== version)
        this.unmet.set(file.label, { ...file, version, since, isSettled: started - since >= SETTLE_MS });
      met.delete(file.label);
    }
    // A share that is away for a moment has not lost its files, which would all run again on its return.
    if (met.size > 0 && (await statOf(splitPattern(this.pattern, this.folder).root)))
      for (const label of met.keys()) slots.markGone(this.schedule, label);
    this.nextListing = now + Math.min((now - started) * PAUSE_PER_LISTING, LONGEST_PAUSE_MS);
  }

  /** The first file by name that has stopped growing, and that no process has started a run for. */
  next(slots: Slots): Arrival | undefined {
    for (const file of this.unmet.values()) {
      if (!file.isSettled || isLocked(file.path)) continue;
      if (versionOf(file.path) === file.version && !slots.hasArrived(this.schedule, file.label, file.version))
        return file;
      this.unmet.delete(file.label);
    }
    return undefined;
  }
}
