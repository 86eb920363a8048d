import type { Connection } from '../../model/connection';
import type { ServerDialect } from '../../model/tokens/sql-scanner';
import type { Connections, Site } from '../connections';
import type { SqlSession } from './session';

type Driver = new (connection: Connection, site: Site, mayCreate: boolean) => SqlSession;

const DRIVERS: Record<ServerDialect, () => Promise<Driver>> = {
  postgres: async () => (await import('./postgres')).Postgres,
  mysql: async () => (await import('./mysql')).Mysql,
  sqlite: async () => (await import('./sqlite')).Sqlite,
};

/** `mayCreate` lets it make a missing SQLite file. */
export async function withSql<T>(
  connections: Connections,
  connection: Connection<ServerDialect>,
  { signal, mayCreate }: { signal: AbortSignal; mayCreate: boolean },
  work: (session: SqlSession) => Promise<T>,
): Promise<T> {
  const Session = await DRIVERS[connection.type]();
  return connections.lend(connection, () => new Session(connection, connections.site, mayCreate), signal, work);
}
