import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { discard } from '../../files/folders';
import { SYSTEM_FOLDER } from '../../files/system-folder';
import type { Authority } from './certificate';
import { ADD_IN_ID } from './manifest';
import type { Platform } from './platform';
import { runTo, succeeds } from './system-program';
import { scheduledTask } from './task-scheduler';

const KEY = 'HKCU\\SOFTWARE\\Microsoft\\Office\\16.0\\Wef\\Developer';

const CERTUTIL = join(SYSTEM_FOLDER, 'certutil.exe');
const REG = join(SYSTEM_FOLDER, 'reg.exe');

const trusts = ({ thumbprint }: Authority) => succeeds(CERTUTIL, '-user', '-store', 'Root', thumbprint);

/** `reg query` prints in the console's code page, which garbles names like José. An export is UTF-16. */
function lists(manifestFile: string): boolean {
  const folder = mkdtempSync(join(tmpdir(), 'run-workbook-'));
  const exported = join(folder, 'add-ins.reg');
  try {
    return (
      succeeds(REG, 'export', KEY, exported, '/y') &&
      readFileSync(exported, 'utf16le').includes(`"${ADD_IN_ID}"="${manifestFile.replaceAll('\\', '\\\\')}"`)
    );
  } finally {
    discard(folder);
  }
}

export const windows = (): Platform => ({
  login: scheduledTask(),
  trustStore: {
    name: 'your Trusted Root Certification Authorities',
    trusts,
    add: ({ file }) => runTo('trust the certificate', CERTUTIL, '-user', '-addstore', 'Root', file),
    remove(authority) {
      if (trusts(authority))
        runTo(`remove "${authority.name}"`, CERTUTIL, '-user', '-delstore', 'Root', authority.thumbprint);
    },
  },
  catalog: {
    name: KEY,
    lists,
    add: (file) => runTo('register the add-in', REG, 'add', KEY, '/v', ADD_IN_ID, '/t', 'REG_SZ', '/d', file, '/f'),
    remove() {
      if (!succeeds(REG, 'query', KEY, '/v', ADD_IN_ID)) return false;
      runTo('unregister the add-in', REG, 'delete', KEY, '/v', ADD_IN_ID, '/f');
      return true;
    },
  },
});
