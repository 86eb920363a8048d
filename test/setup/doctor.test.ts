import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer as createHttpsServer } from 'node:https';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { version } from '../../package.json';
import { Computer } from './support/computer';

const credentials = (computer) => ({
  cert: computer.read('certificate/localhost.crt'),
  key: computer.read('certificate/localhost.key'),
});

/** An installed computer, with a stand-in companion on a port of the test's own. `port.owner` takes each connection. */
async function installed(platform) {
  const computer = new Computer(platform);
  const port = { owner: (socket) => companion.server.emit('connection', socket) };
  const listener = createServer((socket) => port.owner(socket.on('error', () => {})));
  await once(listener.listen(0, 'localhost'), 'listening');
  onTestFinished(() => void listener.close());
  await computer.install('--port', String(listener.address().port));

  const token = computer.read('token');
  const companion = { body: JSON.stringify({ version }), requests: 0 };
  companion.server = createHttpsServer(credentials(computer), (request, response) => {
    companion.requests++;
    if (request.url !== '/api/status') response.writeHead(404).end();
    else if (request.headers.authorization !== `Bearer ${token}`) response.writeHead(401).end();
    else response.end(companion.body);
  });
  return { computer, companion, port, listener };
}

/** Each fault with its remedy, by the name of its check. */
async function faults(computer) {
  const { code, document } = await computer.json('doctor');
  const found = document.checks.filter(({ status }) => status === 'fault');
  expect(code).toBe(found.length > 0 ? 1 : 0);
  return Object.fromEntries(found.map(({ name, message, remedy }) => [name, `${message}. ${remedy}`]));
}

const saying = (pattern) => expect.stringMatching(pattern);

test('doctor passes a sound Windows setup, and sees lost trust and a registry value that leads elsewhere', async () => {
  const { computer } = await installed('win32');
  const { code, stdout } = await computer.command('doctor');
  expect([code, stdout.match(/^ok /gm).length]).toEqual([0, 9]);
  expect(stdout).not.toContain(computer.read('token'));

  rmSync(join(computer.system, 'trusted', computer.thumbprint));
  writeFileSync(join(computer.system, 'registry', computer.registry[0]), 'elsewhere.xml');
  expect(await faults(computer)).toEqual({
    Trust: saying(/is not trusted.*run-workbook install/),
    Registration: saying(/is not in HKCU.*run-workbook install/),
  });
  await computer.install();
  expect(await faults(computer)).toEqual({});
});

test("it sees an old token or port in the manifest, and a stale copy in a Mac's wef folder", async () => {
  const { computer } = await installed('darwin');
  rmSync(computer.file('token'));
  expect(await faults(computer)).toEqual({
    Manifest: saying(/does not carry the current token/),
    Companion: saying(/refuses the current token.*start it again/),
  });
  writeFileSync(computer.file('manifest.xml'), computer.read('manifest.xml').replace(/localhost:\d+/g, 'localhost:1'));
  expect(await faults(computer)).toMatchObject({
    Manifest: saying(/does not name port/),
    Registration: saying(/is not in .*wef/),
  });
});

test('it sees a certificate that is near its end, expired, parted from its key or damaged', async () => {
  const { computer } = await installed('linux');
  computer.pretend({ daysAhead: 800 });
  expect(await faults(computer)).toEqual({ Certificate: saying(/expires soon.*run-workbook install/) });
  computer.pretend({ daysAhead: 900 });
  expect(await faults(computer)).toEqual({ Certificate: saying(/expired on \d{4}-/) });
  computer.pretend({});
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(computer.file('certificate/localhost.key'), privateKey.export({ type: 'pkcs8', format: 'pem' }));
  expect(await faults(computer)).toEqual({ Certificate: saying(/does not match its key/) });
  writeFileSync(computer.file('certificate/localhost.crt'), 'damaged');
  expect(await faults(computer)).toEqual({ Certificate: saying(/cannot be read/) });
});

test('it tells what holds the port, and gives the token to no stranger', async () => {
  const { computer, companion, port, listener } = await installed('linux');
  companion.body = JSON.stringify({ version: '0.0.1' });
  expect(await faults(computer)).toEqual({ Companion: saying(/version 0\.0\.1 is running/) });
  companion.body = '<html>';
  expect(await faults(computer)).toEqual({ Companion: saying(/does not answer as run-workbook.*install --port/) });

  rmSync(computer.file('certificate/localhost.key'));
  await computer.install();
  companion.requests = 0;
  expect(await faults(computer)).toEqual({ Companion: saying(/has another certificate/) });
  expect(companion.requests).toBe(0);

  port.owner = (socket) => socket.once('data', () => socket.end('HTTP/1.1 400 Bad Request\r\n\r\n'));
  expect(await faults(computer)).toEqual({ Companion: saying(/does not speak HTTPS/) });
  port.owner = (socket) => socket.resume();
  expect(await faults(computer)).toEqual({ Companion: saying(/does not answer\. /) });
  listener.close();
  expect(await faults(computer)).toEqual({ Companion: saying(/nothing listens.*run-workbook serve/) });
});

test('it reports every fault of a computer where nothing works', async () => {
  const computer = new Computer('linux');
  computer.pretend({ node: '20.9.0', brokenModule: '@duckdb/node-bindings' });
  writeFileSync(computer.home, 'a file in the way');
  expect(await faults(computer)).toEqual({
    Node: saying(/20\.9\.0 is too old. Install Node 26\.15/),
    DuckDB: saying(/does not load: invalid ELF header\. Install/),
    'Data folder': saying(/cannot write.*RUN_WORKBOOK_HOME/),
    Certificate: saying(/there is none.*run-workbook install/),
    Manifest: saying(/there is none.*run-workbook install/),
  });
});
