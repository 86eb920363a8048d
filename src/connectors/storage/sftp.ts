import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join, posix } from 'node:path';
import { type AnyAuthMethod, Client, type FileEntryWithStats, type SFTPWrapper, type Stats, utils } from 'ssh2';
import { fileFault } from '../../files/errors';
import { type Connection, timeoutsOf } from '../../model/connection';
import { Fault } from '../../model/problems';
import type { Connections, Site } from '../connections';
import { lineFault, Refused, refusal } from '../faults';
import { type Done, Requests } from '../requests';
import { keyFile } from '../tls';
import { HostKeys, SSH_FOLDER } from './host-keys';
import { ChangedMeanwhile, type Storage, type Stored } from './storage';

const NO_SUCH_FILE = 2;
const KEEP_ALIVES = 10;

/** A path starts at the server's root, or after `~/` in the user's own folder. */
const pathOf = (key: string): string => (/^~(\/|$)/.test(key) ? key.slice(2) || '.' : `/${key}`);

const storedAs = (key: string, found: Stats): Stored => ({
  key,
  version: `${found.size} ${found.mtime}`,
  isFolder: found.isDirectory(),
});

/** What the connection gives; with neither a key nor a password, the agent and the usual keys. */
function waysIn(
  { user: username = userInfo().username, password, key_file, passphrase }: Connection,
  site: Site,
): AnyAuthMethod[] {
  const byKey = (path: string) => ({
    type: 'publickey' as const,
    username,
    key: keyFile(path, site.folder),
    passphrase,
  });
  const given: AnyAuthMethod[] = [];
  if (key_file) {
    const way = byKey(key_file);
    const parsed = utils.parseKey(way.key, passphrase);
    if (parsed instanceof Error)
      throw new Fault(`cannot use the key ${key_file}: ${parsed.message}. Check it, and its passphrase.`);
    given.push(way);
  }
  if (password) {
    given.push({ type: 'password', username, password });
    given.push({
      type: 'keyboard-interactive',
      username,
      prompt: (_name, _text, _language, prompts, finish) => finish(prompts.map(() => password)),
    });
  }
  if (given.length > 0) return given;
  const agent = site.environment.SSH_AUTH_SOCK;
  const keys = ['id_ed25519', 'id_ecdsa', 'id_rsa'].map((name) => join(SSH_FOLDER, name)).filter(existsSync);
  return [...(agent ? [{ type: 'agent' as const, username, agent }] : []), ...keys.map(byKey)];
}

export class Sftp implements Storage {
  private readonly client = new Client();
  private files!: SFTPWrapper;
  private readonly requests = new Requests();

  constructor(
    private readonly connection: Connection,
    private readonly connections: Connections,
    private readonly label: string,
  ) {
    // An agent that fails leaves the other ways in to be tried.
    this.client.on('error', (error) => error.level !== 'agent' && this.requests.lose(error));
    this.client.on('close', () => this.requests.lose(new Error('the server hung up')));
  }

  async open(): Promise<void> {
    const { connection, label, client } = this;
    const { site } = this.connections;
    const [keys, { connect, idle }] = [new HostKeys(connection, site.folder), timeoutsOf(connection)];
    const types = keys.types.flatMap((type) => (type === 'ssh-rsa' ? ['rsa-sha2-512', 'rsa-sha2-256', type] : type));
    const hostVerifier = (key: Buffer) => {
      const doubt = keys.doubt(key, label);
      if (doubt) this.requests.lose(doubt);
      return !doubt;
    };
    await this.asking('', (done) =>
      client.on('ready', done).connect({
        host: connection.host,
        port: Number(connection.port ?? 22),
        username: connection.user ?? userInfo().username,
        readyTimeout: connect,
        keepaliveInterval: idle / KEEP_ALIVES,
        keepaliveCountMax: KEEP_ALIVES,
        hostVerifier,
        authHandler: waysIn(connection, site),
        algorithms: types.length > 0 ? { serverHostKey: [...new Set(types)] as never } : undefined,
      }),
    );
    client.setNoDelay(true);
    this.files = await this.asking('', (done) => client.sftp(done));
    // The driver leaves a damaged packet's error unheard, which would end the process.
    this.files.on('error', (error: Error) => this.requests.lose(error));
  }

  async reset(): Promise<void> {
    await this.asking('', (done) => this.files.realpath('.', done));
  }

  async close(): Promise<void> {
    this.requests.lose(new Error('it was closed'));
    this.client.destroy();
  }

  async list(prefix: string, depth: number): Promise<Stored[]> {
    const entries = await this.asking<FileEntryWithStats[] | undefined>(
      prefix,
      (done) => this.files.readdir(pathOf(prefix), done),
      true,
    );
    const found: Stored[] = [];
    for (const { filename, attrs } of entries ?? []) {
      const key = prefix + filename;
      const file = attrs.isSymbolicLink() ? await this.find(key) : storedAs(key, attrs);
      if (file && !file.isFolder) found.push(file);
      else if (attrs.isDirectory() && depth > 0)
        for (const inner of await this.list(`${key}/`, depth - 1)) found.push(inner);
    }
    return found;
  }

  async find(key: string): Promise<Stored | undefined> {
    const found = await this.stat(key);
    return found && storedAs(key, found);
  }

  async download({ key, version }: Stored, path: string): Promise<void> {
    await this.asking(key, (done) => this.files.fastGet(pathOf(key), path, done));
    if ((await this.find(key))?.version !== version) throw new ChangedMeanwhile();
  }

  async upload(path: string, named: string, over?: string | null): Promise<void> {
    const { files } = this;
    const key = await this.behindLink(named);
    const draft = posix.join(posix.dirname(pathOf(key)), `.${randomBytes(6).toString('hex')}.part`);
    await this.makeFolder(posix.dirname(key));
    try {
      const mode = (await this.stat(key))?.mode;
      await this.asking(key, (done) => files.fastPut(path, draft, { mode: mode && mode & 0o777 }, done));
      const now = await this.find(key);
      if (over !== undefined && (now?.version ?? null) !== over) throw new ChangedMeanwhile();
      await (now ? this.replace(draft, key) : this.asking(key, (done) => files.rename(draft, pathOf(key), done)));
    } catch (error) {
      await this.asking(key, (done) => files.unlink(draft, done)).catch(() => {});
      throw error;
    }
  }

  async rename(file: Stored, key: string): Promise<boolean> {
    await this.makeFolder(posix.dirname(key));
    await this.asking(file.key, (done) => this.files.rename(pathOf(file.key), pathOf(key), done));
    return true;
  }

  async remove({ key }: Stored): Promise<void> {
    await this.asking(key, (done) => this.files.unlink(pathOf(key), done));
  }

  /** Only OpenSSH's extension renames over a file. Elsewhere the old one steps aside until the new one is in place. */
  private async replace(draft: string, key: string): Promise<void> {
    const [{ files }, path, aside] = [this, pathOf(key), `${draft}.old`];
    const rename = (from: string, to: string) => this.asking(key, (done) => files.rename(from, to, done));
    try {
      await this.asking(key, (done) => files.ext_openssh_rename(draft, path, done));
    } catch (error) {
      if (!/does not support/.test((error as Error).message)) throw error;
      await rename(path, aside);
      await rename(draft, path).catch((failure) => rename(aside, path).then(() => Promise.reject(failure)));
      await this.asking(key, (done) => files.unlink(aside, done));
    }
  }

  /** Renaming over a link would replace the link, and leave its file as it was. */
  private async behindLink(key: string): Promise<string> {
    const found = await this.asking<Stats | undefined>(key, (done) => this.files.lstat(pathOf(key), done), true);
    if (!found?.isSymbolicLink()) return key;
    return (await this.asking<string>(key, (done) => this.files.realpath(pathOf(key), done))).slice(1);
  }

  private stat(key: string): Promise<Stats | undefined> {
    return this.asking(key, (done) => this.files.stat(pathOf(key), done), true);
  }

  private async makeFolder(key: string): Promise<void> {
    if (key === '.' || (await this.stat(key))) return;
    await this.makeFolder(posix.dirname(key));
    // Another step may be making it too.
    await this.asking(key, (done) => this.files.mkdir(pathOf(key), done)).catch(
      async (error) => (await this.stat(key)) ?? Promise.reject(error),
    );
  }

  private async asking<T>(key: string, request: (done: Done<T>) => void, mayBeMissing = false): Promise<T> {
    try {
      return await this.requests.ask(request);
    } catch (error) {
      const { code, message, level, path } = error as Error & { code?: unknown; level?: string; path?: string };
      if (mayBeMissing && code === NO_SUCH_FILE) return undefined as T;
      if (typeof code === 'number') throw refusal(`${this.label}/${key}`, message, code);
      if (level === 'client-authentication')
        throw new Refused(`${this.label} does not accept the login. Check the user, and the password or key_file.`);
      throw path ? fileFault(error, 'write', 'a temporary file') : lineFault(error, this.label);
    }
  }
}
