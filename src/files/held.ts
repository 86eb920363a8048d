import { closeSync, openSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DateTime } from 'luxon';
import { Fault } from '../model/problems';
import { codeOf } from './errors';
import type { LocalFile } from './find';

/** What a write waits for. */
export interface Hold {
  path: string;
  /** The whole file is to be replaced, which no task pane can do. */
  mustClose?: boolean;
}

/** Another program has the file open, so it can be written only later. */
export class FileHeld extends Fault {
  constructor(
    message: string,
    readonly hold: Hold,
  ) {
    super(message);
  }
}

/** Windows answers a rename over an open file as if it were forbidden. */
export const isLockError = (error: unknown): boolean =>
  codeOf(error) === 'EBUSY' || (process.platform === 'win32' && codeOf(error) === 'EPERM');

const PAUSES_MS = [10, 40, 150, 300, 500, 1000];

/** Tries again for two seconds while a file is locked, as virus scanners and OneDrive open each new one for a moment. */
export async function patiently(work: () => Promise<void> | void, signal?: AbortSignal): Promise<void> {
  for (const pause of PAUSES_MS) {
    try {
      return await work();
    } catch (error) {
      if (!isLockError(error)) throw error;
    }
    await sleep(pause);
    signal?.throwIfAborted();
  }
  await work();
}

export const heldByProgram = ({ path, label }: LocalFile): FileHeld =>
  new FileHeld(`${label} is open in another program. Close it there.`, { path });

/** Only Windows has such locks. */
export function isLocked(path: string): boolean {
  if (process.platform !== 'win32') return false;
  try {
    closeSync(openSync(path, 'r+'));
    return false;
  } catch (error) {
    return codeOf(error) === 'EBUSY';
  }
}

/**
 * Says so if Excel or LibreOffice has the workbook open. Windows locks it then, and frees it if the program crashes.
 * Elsewhere only an owner file beside it tells, which a crash leaves behind.
 */
export function heldByOffice(file: LocalFile): FileHeld | undefined {
  const { path, label } = file;
  if (process.platform === 'win32') return isLocked(path) ? heldByProgram(file) : undefined;
  for (const owner of [`~$${basename(path)}`, `.~lock.${basename(path)}#`]) {
    const info = statSync(join(dirname(path), owner), { throwIfNoEntry: false });
    if (!info) continue;
    const since = DateTime.fromJSDate(info.mtime).toFormat('yyyy-MM-dd HH:mm');
    return new FileHeld(
      `${label} is open (since ${since}), and saving it there would undo this write. Close it; if it is closed, a crash has left ${owner} beside it: delete that.`,
      { path },
    );
  }
  return undefined;
}
