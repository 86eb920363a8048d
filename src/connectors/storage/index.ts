import { byName, matcherOf } from '../../files/find';
import { type Connection, parseConnection } from '../../model/connection';
import { Fault } from '../../model/problems';
import { string, type Value } from '../../model/value';
import type { Connections } from '../connections';
import type { Storage, Stored } from './storage';

export interface RemoteFile extends Stored {
  label: string;
}

/** An `s3://` or `sftp://` address, with the means to reach it. */
export class Remote {
  /** As written: no part of it is decoded. */
  readonly key: string;
  /** Its bucket or server, without a login. */
  readonly root: string;
  private readonly connection: Connection;

  constructor(
    address: string,
    block: Value | undefined,
    private readonly connections: Connections,
    private readonly signal: AbortSignal,
  ) {
    const [, scheme = '', login = '', place = '', path = ''] =
      /^(\w+):\/\/([^/:]*(?::.*?)?@(?=[^@/]*(?:\/|$)))?([^/]*)(.*)$/s.exec(address) ?? [];
    const type = scheme.toLowerCase() === 's3' ? 's3' : 'sftp';
    const entries = block?.type === 'block' ? new Map([...block.entries].filter(([key]) => key !== 'type')) : undefined;
    if (block !== undefined && !entries)
      throw new Fault('the connection must be a block of variables.', { setting: 'connection' });
    if (place === '' || (type === 's3' && login))
      throw new Fault('this is no such address. Write s3://bucket/file.csv, or sftp://user@host/folder/file.csv.');
    const given = entries && parseConnection({ type: 'block', entries }, [type]);
    const addressed =
      type === 's3' ? { type, database: place } : parseConnection(string(`sftp://${login}${place}`), [type]);
    this.connection = { ...given, ...addressed, type };
    this.root = `${type}://${place}`;
    this.key = path.replaceAll('\\', '/').slice(1);
  }

  get label(): string {
    return this.labelOf(this.key);
  }

  labelOf(key: string): string {
    return `${this.root}/${key}`;
  }

  /** Both lie where one session can reach them. */
  isBeside(other: Remote): boolean {
    return JSON.stringify(this.connection) === JSON.stringify(other.connection);
  }

  async use<T>(work: (storage: Storage) => Promise<T>): Promise<T> {
    const { connection, connections, root, signal } = this;
    const Driver = connection.type === 's3' ? (await import('./s3')).S3 : (await import('./sftp')).Sftp;
    return connections.lend(connection, (): Storage => new Driver(connection, connections, root), signal, work);
  }

  /** The file that it names, or those that match it, in order of name. There must be one. */
  async files(): Promise<RemoteFile[]> {
    const [, prefix = '', pattern = ''] = /^([^*?]*\/)?(.*)$/s.exec(this.key) ?? [];
    const matches = matcherOf(this.label);
    const found = await this.use(async (storage) => {
      if (!/[*?]/.test(pattern)) return [(await storage.find(this.key)) ?? []].flat();
      const listed = await storage.list(prefix, pattern.includes('**') ? Infinity : pattern.split('/').length - 1);
      return listed.filter(({ key }) => matches(this.labelOf(key)));
    });
    if (found[0]?.isFolder)
      throw new Fault(`${this.label} is a folder. Name a file, or a pattern such as *.csv in it.`);
    if (found.length === 0) throw new Fault(`there is no file ${this.label}. Check the name; capitals matter.`);
    return found.sort((a, b) => byName(a.key, b.key)).map((file) => ({ ...file, label: this.labelOf(file.key) }));
  }
}
