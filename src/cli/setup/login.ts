import { realpathSync, rmSync } from 'node:fs';
import { textIfPresent, writePrivately } from './private-files';

/** What starts the companion when the user logs in, and again if it ends. */
export interface LoginItem {
  name: string;
  /** Where it is defined. */
  file: string;
  text(command: string[], home: string): string;
  /** Has the system take the file as it is now, and start the companion afresh. */
  load(home: string): void;
  unload(): void;
  /** Where to read what the companion prints. */
  log?: string;
}

export const xmlText = (text: string): string => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** At login there is no shell whose PATH would find Node. */
const textNow = (item: LoginItem, home: string): string =>
  item.text([process.execPath, realpathSync(String(process.argv[1])), 'serve'], home);

/** An `outdated` item starts another Node, or another copy of run-workbook, than this one. */
export function loginState(item: LoginItem, home: string): 'none' | 'current' | 'outdated' {
  const text = textIfPresent(item.file);
  return text === undefined ? 'none' : text === textNow(item, home) ? 'current' : 'outdated';
}

export function addLoginItem(item: LoginItem, home: string): void {
  writePrivately(item.file, textNow(item, home));
  try {
    item.load(home);
  } catch (error) {
    rmSync(item.file);
    throw error;
  }
}

export function removeLoginItem(item: LoginItem): boolean {
  if (textIfPresent(item.file) === undefined) return false;
  item.unload();
  rmSync(item.file);
  return true;
}
