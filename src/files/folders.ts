import { existsSync, rmSync } from 'node:fs';
import { mkdir, rmdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Fault } from '../model/problems';
import type { LocalFile } from './find';
import { flawOnWindows } from './names';

/** Makes the folders that a new file needs, and gives the way to remove those again if they stay empty. */
export async function makeFolderFor({ path, label }: LocalFile): Promise<() => Promise<void>> {
  const flaw = process.platform === 'win32' && flawOnWindows(path);
  if (flaw) throw new Fault(`cannot write ${label}: ${flaw}`);
  // On Windows mkdir fails for the root of a drive, and names what it has made in another form.
  const missing: string[] = [];
  for (let folder = dirname(path); folder !== dirname(folder) && !existsSync(folder); folder = dirname(folder))
    missing.push(folder);
  if (missing[0]) await mkdir(missing[0], { recursive: true });
  return async () => {
    for (const folder of missing) await rmdir(folder).catch(() => {});
  };
}

/**
 * Removes a file or folder that is no longer needed, and says whether it is gone. On Windows a virus scanner, or a
 * program that a step has left running, can prevent that, which is no reason for any work to fail.
 */
export function discard(path: string): boolean {
  try {
    rmSync(path, { recursive: true, force: true });
    return true;
  } catch {
    return false;
  }
}
