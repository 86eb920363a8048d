import { execFileSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Server, utils } from 'ssh2';
import { describe, expect, test } from 'vitest';
import { blockOf, deskWith, sql, step } from '../support/desk';
import { errorsOf, gate, goingOn, logsOf } from '../support/steps';
import { saved, savedRows } from './support/sql-suite';
import { storages } from './support/storage';
import { api, serving } from './support/web';

const places = storages();

const remote = (name, type, more) => step(name, type, { 'details.connection': '{!global.server}', ...more });

describe.each(['s3', 'sftp'])('%s', (kind) => {
  test('appends that run side by side all land, also through a link', async (context) => {
    const { desk, root, connection, put, get } = await places[kind](context);
    await put('real.csv', 'n\n');
    if (kind === 'sftp') symlinkSync('real.csv', `${new URL(root).pathname}/link.csv`);
    const to = `${root}/${kind === 'sftp' ? 'link' : 'real'}.csv`;
    await desk.book({
      Steps: [
        sql('numbers', 'select range as n from range(8)'),
        step('each', 'for_each', { from: '${step_numbers}', details: 'parallel: 4' }),
        step('one', 'sql', { code: 'select {!row.n} as n', inside: 'each' }),
        remote('add', 'write_file', { from: '${step_one}', to, details: 'mode: append', inside: 'each' }),
      ],
      Variables: blockOf('server', connection),
    });
    await desk.succeed();
    expect(
      String(await get('real.csv'))
        .split(/\s+/)
        .sort()
        .join(''),
    ).toBe('01234567n');
  });

  test('files are read by pattern, written whole and appended to, and a dry run changes none', async (context) => {
    const { desk, root, connection, put, get, names } = await places[kind](context);
    const files = {
      'in/part10.csv': 'zip\n00123\n',
      'in/part2.csv.gz': gzipSync('zip\n7\n'),
      'in/.part1.csv': '',
      'in/deep/é 1+1.csv': 'zip\n9\n',
      'log.csv': 'zip;file\r\n1;x\r\n',
    };
    for (const [name, content] of Object.entries(files)) await put(name, content);
    const write = (name, from, to, details = '') =>
      remote(name, 'write_file', { from: `\${step_${from}}`, to: `${root}/${to}`, details });
    await desk.book({
      Steps: goingOn([
        remote('parts', 'read_file', { from: `${root}/in/*.csv*`, details: 'file_column: file' }),
        remote('deep', 'read_file', { from: `${root}/in/**/*.csv` }),
        sql('large', 'select range as id, md5(range::text) as mark from range(250000)'),
        write('parted', 'large', 'out/new/large.csv'),
        write('zipped', 'deep', 'out/rows.csv.gz'),
        write('sheet', 'deep', 'out/rows.xlsx'),
        write('log', 'parts', 'log.csv', 'mode: append'),
        sql('none', 'from ${step_deep} limit 0'),
        write('wipe', 'none', 'log.csv'),
        remote('back', 'read_file', { from: `${root}/out/rows.xlsx` }),
        remote('missing', 'read_file', { from: `${root}/in/*.json` }),
      ]),
      Variables: blockOf('server', connection),
    });
    expect([(await desk.run('--dry-run')).steps.log.changes.add, await names()]).toEqual([
      2,
      Object.keys(files).sort(),
    ]);
    const ended = await desk.run();
    const label = root.replace(/\/\/\w+@/, '//');
    expect([errorsOf(ended), ended.steps.back.rows]).toEqual([
      {
        wipe: expect.stringContaining('the result is empty'),
        missing: expect.stringContaining(`there is no file ${label}/in/*.json`),
      },
      2,
    ]);
    expect(await names()).toEqual(
      [...Object.keys(files), 'out/new/large.csv', 'out/rows.csv.gz', 'out/rows.xlsx'].sort(),
    );
    expect([gunzipSync(await get('out/rows.csv.gz')), await get('log.csv')].map(String)).toEqual([
      'zip\n9\n00123\n',
      `zip;file\r\n1;x\r\n7;${label}/in/part2.csv.gz\r\n00123;${label}/in/part10.csv\r\n`,
    ]);
    const large = String(await get('out/new/large.csv')).split('\n');
    expect([large.length, large.at(-2).slice(0, 7)]).toEqual([250_002, '249999,']);
  });

  test('a move overwrites nothing, works in each direction, and leaves a file that the run has not read', async (context) => {
    const { desk, root, connection, put, get, names } = await places[kind](context);
    for (const name of ['in/a.csv', 'old/taken.csv', 'down.csv', 'taken.csv']) await put(name, `name\n${name}\n`);
    desk.write('up.csv', 'name\nup\n');
    const move = (name, from, to, more = {}) => remote(name, 'move_file', { from, to, ...more });
    await desk.book({
      Steps: [
        remote('read', 'read_file', { from: `${root}/in/*.csv` }),
        gate('gate', 'yes', { depends_on: 'read' }),
        move('archive', `${root}/in/*.csv`, `${root}/old`),
        move('down', `${root}/down.csv`, 'here/'),
        move('up', 'up.csv', `${root}/there/renamed.csv`),
        move('taken', `${root}/taken.csv`, `${root}/old/`, { on_error: 'continue' }),
      ],
      Variables: blockOf('server', connection),
    });
    desk.env.FAIL = 'yes';
    await desk.run();
    await put('in/late.csv', 'name\nlate\n');
    desk.env.FAIL = 'no';
    const ended = await desk.run('--resume');
    expect([errorsOf(ended), logsOf(ended).archive[0]]).toEqual([
      { taken: expect.stringContaining('old/taken.csv already exists') },
      expect.stringContaining('in/late.csv is left for the next run'),
    ]);
    expect(await names()).toEqual(['in/late.csv', 'old/a.csv', 'old/taken.csv', 'taken.csv', 'there/renamed.csv']);
    expect([
      desk.text('here/down.csv'),
      String(await get('there/renamed.csv')),
      existsSync(desk.path('up.csv')),
    ]).toEqual(['name\ndown.csv\n', 'name\nup\n', false]);
  });
});

test('s3 takes its keys and endpoint from .env or a profile, and names what is wrong with them', async () => {
  const { desk, root, connection, put } = await places.s3();
  await put('a.csv', 'n\n1\n');
  desk.env = { HOME: desk.folder };
  desk.write('.env', `AWS_ENDPOINT_URL=${connection.endpoint}`);
  desk.write('.aws/credentials', '[work]\naws_access_key_id=S3RVER\naws_secret_access_key=S3RVER');
  const read = (name, from = `${root}/a.csv`, block = name) =>
    step(name, 'read_file', { from, 'details.connection': `{!global.${block}}` });
  await desk.book({
    Steps: goingOn([
      step('keyless', 'read_file', { from: `${root}/a.csv` }),
      read('work'),
      read('wrong'),
      read('bucket', 's3://other/a.csv', 'work'),
      ...saved('work'),
    ]),
    Variables: [
      ...blockOf('work', { profile: 'work' }),
      ...blockOf('wrong', { access_key_id: 'who', secret_access_key: 'else' }),
    ],
  });
  expect([errorsOf(await desk.run()), savedRows(desk, 'work')]).toEqual([
    {
      keyless: expect.stringContaining('Put AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in .env'),
      wrong: expect.stringContaining('(code InvalidAccessKeyId)'),
      bucket: expect.stringContaining('(code NoSuchBucket)'),
    },
    [{ n: 1 }],
  ]);
});

test('an append to s3 that lands but loses its answer is in doubt, and is not made again', async () => {
  let content = 'n\n';
  const version = () => `"${content.length}"`;
  const { base } = await api({
    bucket({ method, headers, body, response, send }) {
      if (method !== 'PUT') return send(200, { etag: version() }, content);
      if (headers['if-match'] !== version()) return send(412);
      const isFirst = content === 'n\n';
      content = body;
      return isFirst ? void response.socket.resetAndDestroy() : send(200, { etag: version() });
    },
  });
  const desk = await deskWith({
    Steps: [
      sql('one', 'select 1 as n'),
      remote('add', 'write_file', { from: '${step_one}', to: 's3://bucket/log.csv', details: 'mode: append' }),
    ],
    Variables: blockOf('server', { endpoint: base, access_key_id: 'who', secret_access_key: 'unchecked' }),
  });
  expect([errorsOf(await desk.run()), content]).toEqual([
    { add: expect.stringContaining('It may have happened all the same') },
    'n\n1\n',
  ]);
});

test('sftp talks only to a server whose host key it knows', async (context) => {
  const { desk, root, port, connection, put } = await places.sftp(context);
  const { host_key: hostKey, ...login } = connection;
  put('a.csv', 'n\n1\n');
  desk.write('known', `[127.0.0.1]:${port} ${hostKey}\n`);
  const [, fingerprint] = String(execFileSync('ssh-keygen', ['-l', '-f', desk.path('known')])).split(' ');
  execFileSync('ssh-keygen', ['-H', '-f', desk.path('known')], { stdio: 'ignore' });
  const blocks = {
    unknown: login,
    changed: { ...login, host_key: `SHA256:${'A'.repeat(43)}` },
    pinned: { ...login, host_key: fingerprint },
    hashed: { ...login, known_hosts: 'known' },
    stranger: { password: 'guessed-it', host_key: fingerprint },
  };
  await desk.book({
    Steps: goingOn(
      Object.keys(blocks).map((name) =>
        step(name, 'read_file', { from: `${root}/a.csv`, 'details.connection': `{!global.${name}}` }),
      ),
    ),
    Variables: Object.entries(blocks).flatMap(([name, entries]) => blockOf(name, entries)),
  });
  expect(errorsOf(await desk.run())).toEqual({
    unknown: expect.stringContaining(
      `is not a known server, so nothing was sent to it. Its host key is ${fingerprint}.`,
    ),
    changed: expect.stringContaining('shows another host key than the known one'),
    stranger: expect.stringContaining('does not accept the login'),
  });
});

test('a damaged packet from an sftp server fails the step, and not the process', async () => {
  const keys = utils.generateKeyPairSync('ecdsa', { bits: 256 });
  const [version, unknown] = ['000000050200000003', '000000056300000000'].map((hex) => Buffer.from(hex, 'hex'));
  const server = new Server({ hostKeys: [keys.private] }, (client) =>
    client
      .on('error', () => {})
      .on('authentication', (login) => login.accept())
      .on('session', (accept) =>
        accept().on('subsystem', (open) => {
          const [channel, packets] = [open(), [version, unknown]];
          channel.on('data', () => channel.write(packets.shift() ?? ''));
        }),
      ),
  );
  const desk = await deskWith({
    Steps: [remote('read', 'read_file', { from: `sftp://ana@127.0.0.1:${await serving(server)}/a.csv` })],
    Variables: blockOf('server', { password: 'any-will-do', host_key: keys.public }),
  });
  expect(errorsOf(await desk.run())).toEqual({ read: expect.stringContaining('was lost: Unknown packet type 99') });
});
