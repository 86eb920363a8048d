import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { Fault, nearest } from '../model/problems';
import { withoutLogins } from '../model/secrets';
import { unlessMissing, withFile } from './errors';
import { isWindowsPath } from './names';

export interface LocalFile {
  path: string;
  /** How messages name it: from the workbook's folder, where it lies inside that. */
  label: string;
  /** Where its name does not tell. */
  isGzipped?: boolean;
}

/** Backslashes part folders on every system, so that a workbook made on Windows runs on a server. */
const withSlashes = (path: string): string => path.replaceAll('\\', '/');

export const isRemote = (written: string): boolean => /^(s3|sftp):\/\//i.test(written);

export function localFile(written: string, folder: string): LocalFile {
  if (/^[a-z][a-z\d+]+:\/\//i.test(written))
    throw new Fault(
      `${withoutLogins(written)} is not a local file. read_file, write_file and move_file also take s3:// and sftp://, and http reads from the web.`,
    );
  if (written === '' || written.includes('\0')) throw new Fault('the path is empty or not valid. Name a file.');
  if (process.platform !== 'win32' && isWindowsPath(written))
    throw new Fault(`${written} is a Windows path. Write it from the workbook's folder, or as this computer names it.`);
  const path = resolve(folder, withSlashes(written));
  const inside = relative(folder, path);
  return { path, label: inside === '' || inside.startsWith('..') || isAbsolute(inside) ? path : withSlashes(inside) };
}

/** Some of Windows' virtual drives cannot tell. */
export const realPathOf = ({ path }: LocalFile): Promise<string> => realpath(path).catch(() => path);

export const isSameFile = async (one: LocalFile, other: LocalFile): Promise<boolean> =>
  one.path === other.path || (await realPathOf(one)) === (await realPathOf(other));

export async function existingFile(file: LocalFile): Promise<LocalFile> {
  const info = await withFile('read', file.label, () => stat(file.path).catch(unlessMissing));
  if (info?.isDirectory())
    throw new Fault(`${file.label} is a folder. Name a file, or a pattern such as ${file.label}/*.csv.`);
  if (info) return file;
  const [name, others] = [basename(file.path), await readdir(dirname(file.path)).catch(() => [])];
  // Windows hides extensions, so people leave them out.
  const guess = others.find((other) => other.replace(/\.\w+$/, '') === name) ?? nearest(name, others, 2);
  const wayOut = guess ? `Did you mean ${guess}?` : `Check the name; it was looked for in ${dirname(file.path)}.`;
  throw new Fault(`there is no file ${file.label}. ${wayOut}`);
}

/** Numbers in names sort by value, so that part2 comes before part10. */
const sortKey = (path: string): string => path.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(20, '0'));

export const byName = (a: string, b: string): number => (sortKey(a) + a < sortKey(b) + b ? -1 : 1);

/** The folder in which a pattern starts, and the rest of it. */
export function splitPattern(written: string, folder: string): { root: string; pattern: string } {
  const [, root = '', pattern = ''] = /^([^*?]*\/)?(.*)$/s.exec(withSlashes(written)) ?? [];
  return { root: resolve(folder, root), pattern };
}

/** In order of name. Only `*` and `?` are wildcards. */
export async function matchingFiles(written: string, folder: string): Promise<LocalFile[]> {
  const { glob, escapePath } = await import('tinyglobby');
  const { root, pattern } = splitPattern(written, folder);
  const escaped = pattern.replace(/[^*?]+/g, (literal) => escapePath(literal));
  // An accent is part of its letter as Excel types it, and apart from it in many names that a Mac has made.
  const spellings = [...new Set([escaped, escaped.normalize('NFC'), escaped.normalize('NFD')])];
  // With `absolute`, the library loses the first letter of each name in the root of a share.
  const options = { cwd: root, caseSensitiveMatch: false, expandDirectories: false };
  // Excel leaves ~$book.xlsx beside a workbook while it is open.
  const paths = (await glob(spellings, options)).filter((path) => !basename(path).startsWith('~$'));
  return paths.sort(byName).map((path) => localFile(join(root, path), folder));
}

/** The file that a path names, or those that match it. There must be one. */
export async function findFiles(written: string, folder: string): Promise<LocalFile[]> {
  const file = localFile(written, folder);
  if (!/[*?]/.test(written)) return [await existingFile(file)];
  const files = await matchingFiles(written, folder);
  if (files.length === 0)
    throw new Fault(
      `no file matches ${file.label}. Check the pattern; it starts at ${folder}. To run only when there is one, give the job a schedule whose when is file and the pattern.`,
    );
  return files;
}

const WILDCARDS: Record<string, string> = { '**/': '(?:[^./][^/]*/)*', '*': '[^/]*', '?': '[^/]' };

/** A test for the addresses that a pattern matches, by the rules for local files: hidden ones and Excel's `~$` do not. */
export function matcherOf(pattern: string): (address: string) => boolean {
  const source = pattern.normalize().replace(/\*\*\/|[*?]|[\\^$.+()[\]{}|]/g, (piece, at, whole) => {
    const startsName = whole[at - 1] === '/' && piece !== '**/';
    return WILDCARDS[piece] ? (startsName ? '(?!\\.|~\\$)' : '') + WILDCARDS[piece] : `\\${piece}`;
  });
  const expression = new RegExp(`^${source}$`, 'iu');
  return (address) => expression.test(address.normalize());
}
