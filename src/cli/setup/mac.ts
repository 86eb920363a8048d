import { existsSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { launchAgent } from './launchd';
import type { Catalog, Platform, TrustStore } from './platform';
import { textIfPresent, writePrivately } from './private-files';
import { runTo, succeeds } from './system-program';

const loginKeychain = (keychain: string): TrustStore => ({
  name: 'your login keychain',
  // -l allows the certificate to be an authority, and -L keeps the check off the network.
  trusts: ({ file }) => succeeds('security', 'verify-cert', '-c', file, '-l', '-L'),
  add: ({ file }) =>
    runTo('trust the certificate', 'security', 'add-trusted-cert', '-r', 'trustRoot', '-k', keychain, file),
  remove({ name, thumbprint }) {
    if (succeeds('security', 'find-certificate', '-c', name, keychain))
      runTo(`remove "${name}"`, 'security', 'delete-certificate', '-Z', thumbprint, '-t', keychain);
  },
});

/** Excel is sandboxed, so it gets a copy of the manifest and not a link. */
function wefFolder(folder: string): Catalog {
  const copy = join(folder, 'run-workbook.xml');
  return {
    name: folder,
    lists: (manifestFile) => textIfPresent(copy) === readFileSync(manifestFile, 'utf8'),
    add: (manifestFile) => writePrivately(copy, readFileSync(manifestFile, 'utf8')),
    remove() {
      if (!existsSync(copy)) return false;
      rmSync(copy);
      return true;
    },
  };
}

export function mac(): Platform {
  const library = join(homedir(), 'Library');
  // macOS makes this folder when Excel first starts, and it is not ours to make.
  const container = join(library, 'Containers', 'com.microsoft.Excel');
  return {
    login: launchAgent(),
    trustStore: loginKeychain(join(library, 'Keychains', 'login.keychain-db')),
    catalog: existsSync(container) ? wefFolder(join(container, 'Data', 'Documents', 'wef')) : undefined,
  };
}
