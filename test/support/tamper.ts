import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { preloading } from './command';
import type { Desk } from './desk';

/** Holds for the commands that are started from now on. tamper.cjs has the choices. */
export function tamper(desk: Desk, choices: object): void {
  Object.assign(desk.env, {
    NODE_OPTIONS: preloading(join(import.meta.dirname, 'tamper.cjs')),
    TAMPER: JSON.stringify(choices),
  });
}

/** Sets the wall clock of the desk's commands, also of those that are running. It goes on from there. */
export function setClock(desk: Desk, time: string | number): void {
  const clockFile = join(desk.root, 'clock');
  writeFileSync(`${clockFile}.new`, String(+new Date(time) - Date.now()));
  // Windows refuses while a command is reading it.
  for (const deadline = Date.now() + 5000; existsSync(`${clockFile}.new`);) {
    try {
      renameSync(`${clockFile}.new`, clockFile);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
  tamper(desk, { clockFile });
}
