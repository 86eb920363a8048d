import { Fault } from '../model/problems';
import { findFiles, type LocalFile, matcherOf } from './find';
import { versionOf } from './landing';

/** The files that a step read or wrote, as they were then. */
export interface Sighting {
  /** The path or pattern, if it read them. */
  pattern?: string;
  stamps: string[];
}

const stampOf = ({ path }: LocalFile): string => `${versionOf(path)} ${path}`;

/** A file on a server, by its address without a login. */
interface Remote {
  label: string;
  version: string;
}

const remoteStamp = ({ label, version }: Remote): string => `${version} ${label}`;

/** One step's view of files. It remembers which ones the run has read, so that no other is archived as if it had. */
export class Sightings {
  readonly own: Sighting[] = [];

  constructor(
    private readonly folder: string,
    private readonly earlier: () => Sighting[],
  ) {}

  async toRead(pattern: string): Promise<LocalFile[]> {
    const files = await findFiles(pattern, this.folder);
    this.own.push({ pattern, stamps: files.map(stampOf) });
    return files;
  }

  wrote(file: LocalFile): void {
    this.own.push({ stamps: [stampOf(file)] });
  }

  /** `pattern` is left out for one that was written. */
  sawRemote(files: Remote[], pattern?: string): void {
    this.own.push({ pattern, stamps: files.map(remoteStamp) });
  }

  /** Those of these that an earlier step would read now, and that have arrived or changed since it did. */
  missedAmong<File extends Remote>(files: File[]): File[] {
    const earlier = this.earlier();
    const seen = new Set(earlier.flatMap(({ stamps }) => stamps));
    const matchers = earlier.flatMap(({ pattern }) => (pattern ? matcherOf(pattern) : []));
    return files.filter((file) => !seen.has(remoteStamp(file)) && matchers.some((matches) => matches(file.label)));
  }

  /** The same among local files, by their paths. */
  async missed(): Promise<Set<string>> {
    const earlier = this.earlier();
    const seen = new Set(earlier.flatMap(({ stamps }) => stamps));
    const missed = new Set<string>();
    for (const pattern of new Set(earlier.flatMap(({ pattern }) => pattern ?? []))) {
      const files = await findFiles(pattern, this.folder).catch((error) => {
        if (error instanceof Fault) return [];
        throw error;
      });
      for (const file of files) if (!seen.has(stampOf(file))) missed.add(file.path);
    }
    return missed;
  }
}
