import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Authority } from './certificate';
import type { Platform } from './platform';
import { runTo, succeeds } from './system-program';
import { systemdUnit } from './systemd';

/** Every Chrome uses the older folder if it exists; newer ones otherwise make theirs among the user's data. */
function chromeFolder(): string {
  const older = join(homedir(), '.pki', 'nssdb');
  const newer = join(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'pki', 'nssdb');
  return !existsSync(older) && existsSync(newer) ? newer : older;
}

/** Linux has only Excel on the web, and Chrome and Edge read this store and not the system's. */
export function linux(): Platform {
  const folder = chromeFolder();
  const store = ['-d', `sql:${folder}`];
  const trusts = ({ name }: Authority) => succeeds('certutil', ...store, '-L', '-n', name);
  return {
    login: systemdUnit(),
    trustStore: {
      name: `the certificates of Chrome and Edge (${folder})`,
      trusts,
      add({ name, file }) {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        runTo('trust the certificate', 'certutil', ...store, '-A', '-t', 'C,,', '-n', name, '-i', file);
      },
      remove(authority) {
        if (trusts(authority)) runTo(`remove "${authority.name}"`, 'certutil', ...store, '-D', '-n', authority.name);
      },
    },
  };
}
