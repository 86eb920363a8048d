import { execFile, execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { promisify } from 'node:util';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { onTestFinished } from 'vitest';
import { Desk, step } from '../../support/desk';
import { certificateIn, findProgram, freePort, needs, serverFor } from './servers';

export const PASSWORD = 'pa$&word!^';

const run = promisify(execFile);

/** PostgreSQL refuses to run as root. */
function unprivileged() {
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  return process.getuid?.() === 0 ? { uid: id('-u'), gid: id('-g') } : {};
}

async function startPostgres({ folder, launch }) {
  const user = unprivileged();
  const [root, port] = [folder(user), await freePort()];
  const data = join(root, 'data');
  writeFileSync(join(root, 'password'), PASSWORD);
  const made = [
    '-D',
    data,
    '-U',
    'ana',
    '-A',
    'scram-sha-256',
    '--pwfile=password',
    '-E',
    'UTF8',
    '--locale=C',
    '--no-sync',
  ];
  await run(findProgram('initdb'), made, { ...user, cwd: root });
  const { key, cert } = certificateIn(root, ['127.0.0.2'], user);
  // The server's own ways of writing values must make no difference.
  const settings = {
    listen_addresses: '127.0.0.1,127.0.0.2',
    fsync: 'off',
    unix_socket_directories: root,
    datestyle: 'SQL,DMY',
  };
  const flags = Object.entries({
    ...settings,
    port,
    ssl: 'on',
    ssl_cert_file: cert,
    ssl_key_file: key,
    timezone: 'America/Lima',
  });
  const open = async (database) => {
    const client = new pg.Client({
      host: '127.0.0.1',
      port,
      user: 'ana',
      password: PASSWORD,
      database,
      types: { getTypeParser: () => String },
    });
    await client.on('error', () => {}).connect();
    const query = async (text) => [await client.query({ text, rowMode: 'array' })].flat().at(-1).rows;
    await query("set datestyle = 'ISO'; set timezone = 'UTC'");
    return { query, end: () => client.end() };
  };
  const admin = await launch(
    findProgram('postgres'),
    ['-D', data, ...flags.map((flag) => `--${flag.join('=')}`)],
    () => open('postgres'),
    {
      ...user,
      cwd: root,
      signal: 'SIGQUIT',
    },
  );
  return { port, cert, open, admin };
}

async function startMariadb({ folder, launch }) {
  const [root, port] = [folder(), await freePort()];
  const common = [
    '--no-defaults',
    `--datadir=${join(root, 'data')}`,
    '--innodb-log-file-size=16M',
    '--innodb-flush-method=nosync',
  ];
  if (process.getuid?.() === 0) common.push('--user=root');
  await run(findProgram('mariadb-install-db'), [...common, '--skip-test-db', '--skip-name-resolve']);
  const { key, cert } = certificateIn(root, ['127.0.0.2']);
  writeFileSync(
    join(root, 'init.sql'),
    `create user ana identified by '${PASSWORD}';\ngrant all on *.* to ana with grant option;`,
  );
  const open = async (database?) => {
    const typeCast = (field) => field.string('utf8');
    const login = { host: '127.0.0.1', port, user: 'ana', password: PASSWORD, database };
    const client = await mysql.createConnection({ ...login, multipleStatements: true, rowsAsArray: true, typeCast });
    client.on('error', () => {});
    await client.query("set time_zone = '+00:00', sql_mode = 'ANSI_QUOTES'");
    return { query: async (text) => (await client.query(text))[0], end: () => client.destroy() };
  };
  // The least careful mode that a server can be in.
  const settings = {
    port,
    socket: join(root, 'socket'),
    'bind-address': '127.0.0.1,127.0.0.2',
    'sql-mode': 'NO_BACKSLASH_ESCAPES',
  };
  const flags = Object.entries({
    ...settings,
    'ssl-cert': cert,
    'ssl-key': key,
    'init-file': join(root, 'init.sql'),
    'default-time-zone': '-05:00',
  });
  const admin = await launch(
    findProgram('mariadbd'),
    [...common, '--skip-name-resolve', ...flags.map((flag) => `--${flag.join('=')}`)],
    open,
  );
  return { port, cert, open, admin };
}

let databases = 0;

/** Gives each test a desk whose DB_URL is an empty database of its own, and `query` to look into that. */
function onServer(name, scheme, program, wayToGet, start) {
  const server = serverFor(start);
  return async (context) => {
    needs(context, program, wayToGet);
    const { admin, open, port, cert } = await server();
    const database = `test${++databases}`;
    await admin.query(
      name === 'postgres' ? `create schema ${database}` : `create database ${database} character set utf8mb4`,
    );
    const { query, end } = await open(name === 'postgres' ? 'postgres' : database);
    if (name === 'postgres') await query(`set search_path = ${database}`);
    onTestFinished(end);
    const urlOf = ({ host = '127.0.0.1', password = PASSWORD, ...options } = {}) => {
      const { port: own = port, ...rest } = options;
      const parameters = String(new URLSearchParams({ ...(name === 'postgres' && { schema: database }), ...rest }));
      return `${scheme}://ana:${password}@${host}:${own}/${name === 'postgres' ? 'postgres' : database}${parameters && `?${parameters}`}`;
    };
    const desk = new Desk();
    desk.env.DB_URL = urlOf();
    return { desk, query, urlOf, port, cert, database };
  };
}

async function onFile() {
  const desk = new Desk();
  desk.env.DB_URL = 'sqlite:data/own.db';
  desk.write('data/own.db', '');
  const query = async (text) => {
    const database = new DatabaseSync(desk.path('data/own.db'));
    try {
      if (!/^select/i.test(text)) return database.exec(text);
      const rows = database.prepare(text, { readBigInts: true, returnArrays: true }).all();
      return rows.map((row) => row.map((value) => (value === null ? null : String(value))));
    } finally {
      database.close();
    }
  };
  return { desk, query };
}

/** To be called at the top of a test file, which then has servers of its own. */
export const sqlDatabases = () => ({
  postgres: onServer('postgres', 'postgres', 'initdb', 'apt install postgresql', startPostgres),
  mysql: onServer('mysql', 'mysql', 'mariadbd', 'apt install mariadb-server', startMariadb),
  sqlite: onFile,
});

const CONNECTED = { 'details.connection': '{!env.DB_URL}' };

export const onDatabase = (name, code, more = {}) => step(name, 'sql', { code, ...CONNECTED, ...more });

export const load = (name, from, to, details, more = {}) =>
  step(name, 'write_table', { from: `\${step_${from}}`, to, details, ...CONNECTED, ...more });
