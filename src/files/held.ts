import { closeSync, openSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { DateTime } from 'luxon';
import { Fault } from '../model/problems';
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
  (process.platform === 'win32' ? /^(EBUSY|EPERM)$/ : /^EBUSY$/).test((error as NodeJS.ErrnoException).code ?? '');

export const heldByProgram = ({ path, label }: LocalFile): FileHeld =>
  new FileHeld(`${label} is open in another program. Close it there.`, { path });

/** Only Windows has such locks. */
export function isLocked(path: string): boolean {
  if (process.platform !== 'win32') return false;
  try {
    closeSync(openSync(path, 'r+'));
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EBUSY';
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
