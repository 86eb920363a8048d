import { createHmac, hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Connection } from '../../model/connection';
import { Refused } from '../faults';
import { keyFile } from '../tls';

export const SSH_FOLDER = join(homedir(), '.ssh');

const fingerprintOf = (key: Buffer): string => `SHA256:${hash('sha256', key, 'base64').replace(/=+$/, '')}`;

function isNamed(host: string, names: string): boolean {
  const [, salt, hashed] = /^\|1\|(.*)\|(.*)$/.exec(names) ?? [];
  if (salt === undefined) return names.toLowerCase().split(',').includes(host);
  return createHmac('sha1', Buffer.from(salt, 'base64')).update(host).digest('base64') === hashed;
}

/** The keys that a server may show: the one that its connection gives, or else those in known_hosts. */
export class HostKeys {
  /** Of the known keys, so that the server can be asked for one of those. */
  readonly types: string[] = [];
  private readonly fingerprints: string[] = [];

  constructor({ host = '', port = '22', host_key, known_hosts }: Connection, folder: string) {
    const usual = join(SSH_FOLDER, 'known_hosts');
    const path = known_hosts ?? (existsSync(usual) ? usual : undefined);
    const name = (port === '22' ? host : `[${host}]:${port}`).toLowerCase();
    const lines = (host_key || !path ? '' : keyFile(path, folder).toString())
      .split('\n')
      .map((line) => line.trim().split(/\s+/));
    const revoked = lines.flatMap(([marker, , , key]) => (marker === '@revoked' ? key : []));
    const known = lines.flatMap(([names = '', type, key]) =>
      isNamed(name, names) && !revoked.includes(key) ? `${type} ${key}` : [],
    );
    for (const text of host_key ? [host_key] : known) {
      const [, type, key] = /(\S+) (AAAA\S+)/.exec(text) ?? [];
      if (type) this.types.push(type);
      this.fingerprints.push(
        key ? fingerprintOf(Buffer.from(key, 'base64')) : text.trim().replace(/^(SHA256:)?(.*?)=*$/, 'SHA256:$2'),
      );
    }
  }

  /** Undefined if the key is the server's. */
  doubt(key: Buffer, label: string): Refused | undefined {
    const shown = fingerprintOf(key);
    if (this.fingerprints.includes(shown)) return undefined;
    return new Refused(
      this.fingerprints.length > 0
        ? `${label} shows another host key than the known one, so nothing was sent to it. Ask its keepers whether the key has changed to ${shown}, and only then update host_key or known_hosts.`
        : `${label} is not a known server, so nothing was sent to it. Its host key is ${shown}. If its keepers confirm that, give it as host_key in the connection, or connect once with ssh.`,
    );
  }
}
