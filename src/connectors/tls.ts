import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { fileFault } from '../files/errors';
import { localFile } from '../files/find';
import { type Connection, tlsOf } from '../model/connection';

/** A file of keys or certificates that a connection names. */
export function keyFile(written: string, folder: string): Buffer {
  const file = localFile(written.replace(/^~(?=[/\\])/, homedir()), folder);
  try {
    return readFileSync(file.path);
  } catch (error) {
    throw fileFault(error, 'read', file.label);
  }
}

export interface TlsOptions {
  rejectUnauthorized: boolean;
  ca?: Buffer;
  cert?: Buffer;
  key?: Buffer;
}

/** Undefined if the connection is not to be encrypted. */
export function tlsOptions(connection: Connection, folder: string): TlsOptions | undefined {
  const mode = tlsOf(connection);
  if (mode === 'off') return undefined;
  const options: TlsOptions = { rejectUnauthorized: mode === 'verify' };
  for (const part of ['ca', 'cert', 'key'] as const) {
    const path = connection[`ssl_${part}`];
    if (path) options[part] = keyFile(path, folder);
  }
  return options;
}

export const NO_TLS = 'it offers no encryption. If the network between is yours, give the connection ssl: off.';
