import { expect, test } from 'vitest';
import { parseConnection } from '../../src/model/connection';
import { scanServerSql } from '../../src/model/tokens/server-sql';
import { string } from '../../src/model/value';
import { deskWith, sql, step, variable } from '../support/desk';
import { load, onDatabase } from './support/databases';
import { mailServer } from './support/mail';
import { freePort } from './support/servers';

test('check finds slips in the settings of connectors, and lists the hosts and programs without their secrets', async () => {
  const on = (connection) => ({ 'details.connection': connection });
  const desk = await deskWith({
    Steps: [
      sql('rows', 'select 1 as id'),
      load('modeless', 'rows', 't', '', on('postgres://ana:typed-secret@db.example.com/shop')),
      load('keyless', 'rows', 't', 'mode: upsert', on('{!global.db}')),
      onDatabase('oracle', 'select 1', on('oracle://ana@db')),
      onDatabase('unclosed', "select 'a\\'", on('mysql://db.example.com?ssl=maybe')),
      step('get', 'http', { from: '${hook}', details: 'method: get\nbody: {}\nnext: cursor after' }),
      step('pipe', 'command', { code: 'sort a.csv | uniq' }),
      step('inline', 'command', { code: 'python3 -c "print(${hook})"' }),
      step('script', 'command', { code: 'python3 clean.py -c ${hook}', details: 'env: NO_SUCH_NAME' }),
    ],
    Variables: [
      ...Object.entries({ type: 'postgres', host: 'other.example.com', passwrod: 'x' }).map(([key, value]) =>
        variable('db', value, { var_key: key, variable_scope: 'global' }),
      ),
      variable('hook', 'https://hooks.example.com/T0/path-secret'),
    ],
  });
  const { problems, document, stdout } = await desk.json('check', 'book.xlsx');
  expect(problems.map((problem) => problem.replace(/^Steps![A-Z](\d+)/, '$1')).sort()).toEqual(
    [
      '10: unknown environment variable "NO_SUCH_NAME"',
      '3: anyone who gets this file can read the secret',
      '3: write_table needs the setting "mode"',
      '4: the connection has an unknown key "passwrod". Did you mean "password"?',
      '4: upsert needs a key',
      '5: the connection is not one that this step can use. Give postgres://',
      '6: the connection has an unknown ssl setting "maybe"',
      '7: "cursor after" is not a way to page',
      '7: a GET request has no body',
      '8: the command runs with no shell, so | means nothing',
      '9: a token in the code after -c would let a value become code',
    ].map((start) => expect.stringContaining(start)),
  );
  expect(document.reaches.hosts).toEqual(
    expect.arrayContaining([
      'https://hooks.example.com',
      'other.example.com',
      'postgres://ana:********@db.example.com/shop',
    ]),
  );
  expect([document.reaches.programs.length, stdout.includes('typed-secret')]).toEqual([1, false]);
});

test('doctor tries each connection of a workbook once', async () => {
  const { url, port, mails } = await mailServer();
  const desk = await deskWith(
    [
      onDatabase('one', 'select 1'),
      onDatabase('same', 'select 2'),
      step('send', 'email', { to: 'ana@example.com', 'details.connection': '{!env.MAIL}' }),
      onDatabase('down', 'select 1', {
        'details.connection': `postgres://ana:{!env.DB_PASS}@127.0.0.1:${await freePort()}/x`,
      }),
      onDatabase('later', 'select 1', { 'details.connection': '${step_one.url}' }),
    ],
    { 'own.db': '' },
  );
  desk.env = { DB_URL: 'sqlite:own.db', MAIL: url, DB_PASS: 'hidden-word' };
  const { code, stdout } = await desk.command('doctor', 'book.xlsx');
  expect([code, mails, stdout.split('\n').map((line) => line.replace(/ +/g, ' '))]).toEqual([
    1,
    [],
    [
      expect.stringMatching(/^ok Steps!D2 connected to own.db, which is SQLite 3\./),
      `ok Steps!D4 connected to smtp://127.0.0.1:${port}.`,
      expect.stringMatching(/^fault Steps!D5 cannot connect to postgres:\/\/127.0.0.1:\d+\/x: nothing listens there/),
      'unknown Steps!D6 it depends on ${step_one.url}, which only a run gives.',
      ...['', 'Found 1 fault.', ''],
    ],
  ]);
});

test.each([
  [
    'postgresql://ana:p@ss/w#rd?@db:6432/shop?sslmode=require',
    { user: 'ana', password: 'p@ss/w#rd?', host: 'db', port: '6432', ssl: 'require' },
  ],
  ['postgres://ana:100%25%20sure@[::1]/my%20shop', { password: '100% sure', host: '::1', database: 'my shop' }],
  ['mariadb://ana:50%@db', { type: 'mysql', password: '50%', host: 'db' }],
  ['mysql+pymysql://ana@db/shop?charset=utf8mb4', { type: 'mysql', user: 'ana', host: 'db' }],
  [
    'smtp://ana@example.com:word@mail:587?sender=bo@example.com',
    { user: 'ana@example.com', password: 'word', host: 'mail', sender: 'bo@example.com' },
  ],
  ['smtps://mail?sender=bo@example.com', { host: 'mail', port: '465', sender: 'bo@example.com' }],
  ['"sqlite:///C:/data/own.db"', { type: 'sqlite', database: 'C:/data/own.db' }],
  ['C:\\drafts', { type: 'drafts', folder: 'C:\\drafts' }],
])('the connection %s is read as it was meant', (text, meant) => {
  expect(parseConnection(string(text), ['postgres', 'mysql', 'sqlite', 'smtp', 'drafts'])).toMatchObject(meant);
});

test('SQL for a server counts as a change unless it plainly only reads', () => {
  const reads = [
    "select 'delete', t.update, replace(a, 'b', 'c') from t for update",
    '(select 1) union select 2; show create table t',
    'set @a = 1; select a into @b from t',
  ];
  const changes = [
    'with x as (delete from t returning 1) table x',
    'select 1 into copy',
    'call p()',
    "select nextval('s')",
    '{!job.verb} from t',
    'select 1; drop table t',
    'explain analyze update t set a = 1',
  ];
  expect([...reads, ...changes].filter((text) => scanServerSql(text).mayChange)).toEqual(changes);
});
