import { type Stats, statSync } from 'node:fs';

/** Changes with a file's content, and not when it is renamed. */
export const versionIn = (info: Stats | undefined): string => (info ? `${info.size} ${info.mtimeMs}` : 'none');

export const versionOf = (path: string): string => versionIn(statSync(path, { throwIfNoEntry: false }));

/** A file's versions on either side of a rename that is about to be made. */
export interface Landing {
  path: string;
  before: string;
  after: string;
}

/** Undefined if the file has been changed since, so that nobody can tell. */
export function hasLanded({ path, before, after }: Landing): boolean | undefined {
  const now = versionOf(path);
  return now === after || (now === before ? false : undefined);
}
