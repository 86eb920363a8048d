import { Fault } from '../model/problems';

const ACCESS = 'Check its permissions, and that no other program holds it.';
const PRIVACY = 'Check that it is not locked, and allow Node or your terminal in System Settings > Privacy & Security.';
const NO_SPACE = 'the disk is full. Free some space and run again.';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file. Check the name; a relative path starts at the folder of the workbook.',
  EACCES: `access is denied. ${ACCESS}`,
  EPERM: `access is denied. ${process.platform === 'darwin' ? PRIVACY : ACCESS}`,
  EBUSY: 'another program holds it. Close it there and run again.',
  EISDIR: 'it is a folder. Name a file.',
  ENOTDIR: 'part of the path is a file, not a folder. Check the path.',
  EEXIST: 'part of the path is a file, not a folder. Check the path.',
  ENAMETOOLONG: 'the name is too long. Shorten it.',
  EROFS: 'the disk is read-only. Choose another place.',
  ENOSPC: NO_SPACE,
  EDQUOT: NO_SPACE,
  EFBIG: 'it would be larger than this disk allows. Choose another place.',
  // Node has no names for Windows' errors of shares and cloud files, nor for a Mac's EDEADLK.
  UNKNOWN: 'it cannot be reached. If it is on a network drive or in OneDrive, check the connection.',
  'Unknown system error -11': 'it is only in the cloud. In Finder, have it always kept on this Mac.',
  Z_DATA_ERROR: 'it is damaged, or not compressed as its name says. Get a fresh copy.',
  Z_BUF_ERROR: 'it is cut short. Get a fresh copy.',
};

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** Words a system error for the user, and leaves any other as it is. */
export function fileFault(error: unknown, verb: 'read' | 'write', path: string): unknown {
  const cause = CAUSES[codeOf(error) ?? ''];
  return cause ? new Fault(`cannot ${verb} ${path}: ${cause}`) : error;
}

export async function withFile<T>(verb: 'read' | 'write', path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw fileFault(error, verb, path);
  }
}

export function unlessMissing(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
  return undefined;
}
