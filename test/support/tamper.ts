import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Desk } from './desk';

/** Holds for the commands that are started from now on. tamper.cjs has the choices. */
export function tamper(desk: Desk, choices: object): void {
  Object.assign(desk.env, {
    NODE_OPTIONS: `--require "${join(import.meta.dirname, 'tamper.cjs')}"`,
    TAMPER: JSON.stringify(choices),
  });
}

/** Sets the wall clock of the desk's commands, also of those that are running. It goes on from there. */
export function setClock(desk: Desk, time: string | number): void {
  const clockFile = join(desk.root, 'clock');
  writeFileSync(`${clockFile}.new`, String(+new Date(time) - Date.now()));
  renameSync(`${clockFile}.new`, clockFile);
  tamper(desk, { clockFile });
}
