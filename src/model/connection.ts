import { keyword, parseChoice, parseDuration, parseYesNo, unquote } from './keywords';
import { Fault, listOf, nearest, unknown } from './problems';
import { urlDecoded } from './secrets';
import { textOf, type Value } from './value';

const SERVER_KEYS = ['host', 'port', 'user', 'password', 'connect_timeout', 'idle_timeout'] as const;
const TLS_KEYS = ['ssl', 'ssl_ca', 'ssl_cert', 'ssl_key'] as const;

/** What a block, or the query of a URL, may set for each type. */
const KEYS = {
  postgres: [...SERVER_KEYS, ...TLS_KEYS, 'database', 'schema', 'options'],
  mysql: [...SERVER_KEYS, ...TLS_KEYS, 'database'],
  sqlite: ['database', 'connect_timeout'],
  mongodb: [...SERVER_KEYS, ...TLS_KEYS, 'database', 'auth_source', 'url'],
  smtp: [...SERVER_KEYS, ...TLS_KEYS, 'sender'],
  drafts: ['folder', 'sender'],
  sftp: [...SERVER_KEYS, 'key_file', 'passphrase', 'host_key', 'known_hosts'],
  s3: ['endpoint', 'region', 'profile', 'access_key_id', 'secret_access_key', 'session_token'],
} as const;

export type ConnectionType = keyof typeof KEYS;
type Key = (typeof KEYS)[ConnectionType][number];

export type Connection<Type extends ConnectionType = ConnectionType> = { type: Type } & Partial<Record<Key, string>>;

const SYNONYMS = new Map(
  Object.entries({
    ...{ postgresql: 'postgres', pg: 'postgres', mariadb: 'mysql', sqlite3: 'sqlite', mongo: 'mongodb', smtps: 'smtp' },
    ...{ 'mongodb+srv': 'mongodb', hostname: 'host', server: 'host', username: 'user', pass: 'password' },
    ...{ dbname: 'database', db: 'database', file: 'database', path: 'database', uri: 'url', from: 'sender' },
    ...{ sslmode: 'ssl', ssl_mode: 'ssl', tls: 'ssl', sslrootcert: 'ssl_ca', sslcert: 'ssl_cert', sslkey: 'ssl_key' },
  }),
);

const standard = (word: string): string => SYNONYMS.get(keyword(word)) ?? keyword(word);

/** Hosting services put these in the URLs that they hand out. They change nothing here. */
const PASSED_OVER = ['application_name', 'channel_binding', 'charset', 'pgbouncer', 'supa'];

const TYPES_BY_PORT: Record<string, ConnectionType> = { 5432: 'postgres', 3306: 'mysql' };

const EXAMPLES: Partial<Record<ConnectionType, string>> = {
  postgres: 'postgres://user:password@host/database',
  mysql: 'mysql://…',
  sqlite: 'sqlite:file.db',
  mongodb: 'mongodb://user:password@host/database',
  smtp: 'smtp://user:password@host:587',
  drafts: 'a folder for drafts',
};

/** No message quotes the text, which may be a password that has slipped into the wrong place. */
function notOne(types: readonly ConnectionType[]): Fault {
  const forms = [...types.flatMap((type) => EXAMPLES[type] ?? []), 'a block of variables'];
  return new Fault(`the connection is not one that this step can use. Give ${listOf(forms, 'or')}.`);
}

const AFTER_LOGIN = /^(\[[^\]]*\](?::\d*)?|[^@:/?]*(?::\d*)?)(?:\/([^@?]*))?(?:\?([\w-]+=.*)?)?$/s;

/** People paste users and passwords with @, / or # in them, so the login ends at the first @ that a whole address follows. */
function readUrl(url: string): [string, string | undefined][] {
  const rest = url.slice(url.indexOf('//') + 2);
  const start = [0, ...[...rest.matchAll(/@/g)].map(({ index }) => index + 1)].find((at) =>
    AFTER_LOGIN.test(rest.slice(at)),
  );
  if (start === undefined)
    throw new Fault('the connection is not a whole URL. Write it as user:password@host:port/database.');
  const [, place, database, query] = AFTER_LOGIN.exec(rest.slice(start)) ?? [];
  const [, user, password] = /^([^:]*)(?::(.*))?@$/s.exec(rest.slice(0, start)) ?? [];
  const [, inBrackets, host = inBrackets, port] =
    /^(?:\[(.*)\]|([^:]*))(?::(.*))?$/.exec(urlDecoded(place ?? '')) ?? [];
  const parts = Object.entries({ user, password, database }).map(([key, text]): [string, string | undefined] => [
    key,
    text && urlDecoded(text),
  ]);
  return [...parts, ['host', host], ['port', port], ...new URLSearchParams(query)];
}

function fromText(written: string, types: readonly ConnectionType[]): Connection {
  const text = unquote(written.trim());
  const [, scheme, rest = ''] = /^([a-z][\w+]+):(.*)$/is.exec(text) ?? [];
  if (scheme === undefined) {
    const isServer = /@|^[\w.-]+:\d+$|^(smtp|mail)[\w-]*\.\w/i.test(text);
    if (types.includes('drafts') && text !== '' && !isServer) return { type: 'drafts', folder: text };
    throw notOne(types);
  }
  const type = types.find((each) => each === standard(scheme) || each === standard(scheme.split('+')[0] ?? ''));
  if (type === 'sqlite') return { type, database: rest.replace(/^\/\/(\/(?=[a-z]:))?/i, '') };
  if (!type || !rest.startsWith('//')) throw notOne(types);
  if (type === 'mongodb') return { type, url: text };
  const connection: Connection = { type, ...(/^smtps/i.test(scheme) && { port: '465', ssl: 'implicit' }) };
  for (const [name, value] of readUrl(text)) {
    const key = KEYS[type].find((each) => each === standard(name));
    if (key && value) connection[key] = value;
    else if (value && !PASSED_OVER.includes(name))
      throw new Fault(`the connection has an ${unknown('option', name, KEYS[type])}`);
  }
  return connection;
}

/** A key that is no setting is the user's own, unless it is a near miss of one. */
function fromBlock(entries: Map<string, Value>, types: readonly ConnectionType[]): Connection {
  const given = new Map(
    [...entries].flatMap(([key, entry]) => (textOf(entry) ? [[standard(key), textOf(entry)]] : [])),
  );
  const [url, named] = [given.get('url'), given.get('type')];
  const base = url === undefined ? undefined : fromText(url, types);
  const implied = TYPES_BY_PORT[given.get('port') ?? ''] ?? (types.includes('postgres') ? undefined : types[0]);
  const type = base?.type ?? (named ? parseChoice('connection type', standard(named), types) : implied);
  if (!type || !types.includes(type))
    throw new Fault(`the connection's block has no type. Add the key type, with ${listOf(types, 'or')}.`);
  const connection: Connection = { ...base, type };
  for (const [name, value] of given) {
    const key = KEYS[type].find((each) => each === name);
    const meant = name.length > 3 && nearest(name, KEYS[type], 1);
    if (key) connection[key] = value;
    else if (meant && !given.has(meant)) throw new Fault(`the connection has an ${unknown('key', name, [meant])}`);
  }
  return connection;
}

export function parseConnection<Type extends ConnectionType>(value: Value, types: readonly Type[]): Connection<Type> {
  const connection = value?.type === 'block' ? fromBlock(value.entries, types) : fromText(textOf(value), types);
  const { type, port, host, url, database } = connection;
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65_536))
    throw new Fault("the connection's port is not a number. Write host:5432, and any password before an @.");
  if (type === 'sqlite' && !database) throw new Fault('the connection names no file. Write sqlite:file.db.');
  if (['postgres', 'mysql', 'smtp', 'mongodb'].includes(type) && !host && !url)
    throw new Fault('the connection names no host. Add one, such as localhost.');
  tlsOf(connection);
  timeoutsOf(connection);
  return connection as Connection<Type>;
}

const isOnThisComputer = (host = ''): boolean => /^(localhost|127\.0\.0\.1|::1|\/.*)$/i.test(host);

/** Traffic that leaves this computer is encrypted, and the server is verified, unless the connection says otherwise. */
export function tlsOf({ ssl, ssl_ca, host }: Connection): 'verify' | 'unverified' | 'off' {
  const word = keyword(ssl ?? 'prefer');
  if (/^(prefer(red)?|allow)$/.test(word)) return isOnThisComputer(host) && !ssl_ca ? 'off' : 'verify';
  if (/^(verify(_full|_ca|_identity)?|required?|implicit)$/.test(word)) return 'verify';
  if (/^(unverified|no_verify)$/.test(word)) return 'unverified';
  try {
    return !/^disabled?$/.test(word) && parseYesNo(word) ? 'verify' : 'off';
  } catch {
    throw new Fault(`the connection has an ${unknown('ssl setting', word, ['verify', 'unverified', 'off'])}`);
  }
}

/** In milliseconds. A database says nothing while it works on a query, so it is given longer. */
export function timeoutsOf({ type, connect_timeout, idle_timeout }: Connection): { connect: number; idle: number } {
  const duration = (text: string) => Math.min(parseDuration(text.replace(/^\d+$/, '$&s')) || Infinity, 2 ** 31 - 1);
  const usualIdle = ['postgres', 'mysql', 'mongodb'].includes(type) ? '1h' : '5m';
  return { connect: duration(connect_timeout ?? '30s'), idle: duration(idle_timeout ?? usualIdle) };
}

/** Where it leads, without its login. */
export function labelOf({ type, url, host, port, database, folder, endpoint }: Connection): string {
  if (type === 'sqlite' || type === 'drafts') return database ?? folder ?? '';
  if (type === 's3') return endpoint ?? 'Amazon S3';
  if (url && type === 'mongodb') return url.replace(/\/\/.*@/s, '//').replace(/\?.*/s, '');
  return `${type}://${host}${port ? `:${port}` : ''}${database ? `/${database}` : ''}`;
}
