import { accessSync, constants, existsSync } from 'node:fs';
import { withFile } from '../files/errors';
import { localFile } from '../files/find';
import { type Connection, labelOf } from '../model/connection';
import type { ServerDialect } from '../model/tokens/sql-scanner';
import type { Value } from '../model/value';
import type { Connections } from './connections';

const VERSIONS: Record<ServerDialect, string> = {
  postgres: "SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1)",
  mysql: "SELECT concat(if(version() LIKE '%MariaDB%', 'MariaDB ', 'MySQL '), substring_index(version(), '-', 1))",
  sqlite: "SELECT 'SQLite ' || sqlite_version() FROM (SELECT count(*) FROM sqlite_schema)",
};

/** Signs in and changes nothing. Gives a sentence on what it found, or throws. */
export async function probe(connection: Connection, connections: Connections, signal: AbortSignal, mayCreate: boolean) {
  const { type } = connection;
  const { site } = connections;
  const label = labelOf(connection);
  const path = () => localFile(label, site.folder).path;
  if ((type === 'drafts' || (type === 'sqlite' && mayCreate)) && !existsSync(path())) return `${label} will be made.`;
  if (type === 'drafts') {
    await withFile('write', label, async () => accessSync(path(), constants.W_OK));
    return `${label} can take drafts.`;
  }
  if (type === 'postgres' || type === 'mysql' || type === 'sqlite') {
    const { withSql } = await import('./sql');
    const version = await withSql(connections, { ...connection, type }, { signal, mayCreate: false }, (session) =>
      session.values(VERSIONS[type]),
    );
    return `connected to ${label}, which is ${version}.`;
  }
  const Driver = type === 'smtp' ? (await import('./mail')).Smtp : (await import('./mongodb/client')).Mongo;
  await connections.lend(
    connection,
    () => new Driver(connection, site),
    signal,
    (session) => session.reset(),
  );
  return `connected to ${label}.`;
}

/** The same for the bucket or the server of a file's address. */
export async function probeStorage(
  address: string,
  block: Value | undefined,
  connections: Connections,
  signal: AbortSignal,
) {
  const remote = new (await import('./storage')).Remote(address, block, connections, signal);
  await remote.use((storage) => storage.find(remote.key.replace(/\/$|[*?].*|^$/s, '_')));
  return `connected to ${remote.root}.`;
}
