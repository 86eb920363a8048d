import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, onTestFinished, vi } from 'vitest';

const isIn = (folder, name) => {
  try {
    return readdirSync(folder).includes(name);
  } catch {
    return false;
  }
};

/** Debian keeps servers off a user's PATH. */
export function findProgram(name) {
  const postgres = isIn('/usr/lib', 'postgresql') ? readdirSync('/usr/lib/postgresql') : [];
  const folders = [
    ...process.env.PATH.split(delimiter),
    '/usr/sbin',
    ...postgres.map((at) => `/usr/lib/postgresql/${at}/bin`),
  ];
  const folder = folders.find((each) => isIn(each, name));
  return folder && join(folder, name);
}

/** Skips the test if the program is missing, unless NEEDS_SERVERS says that all must be there. */
export function needs(context, program, wayToGet) {
  if (findProgram(program)) return;
  const message = `needs ${program}: ${wayToGet}`;
  if (process.env.NEEDS_SERVERS) throw new Error(message);
  context.skip(message);
}

export async function listen(server, host = '127.0.0.1') {
  await once(server.listen(0, host), 'listening');
  return server.address().port;
}

export async function freePort() {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

/** A folder and a process that last until the test file has ended. `start` runs when a test first asks. */
export function serverFor(start) {
  let started = null;
  const ends = [];
  afterAll(async () => {
    for (const end of ends.reverse()) await end();
  });
  const folder = (user?) => {
    const made = mkdtempSync(join(tmpdir(), 'run-workbook-server-'));
    if (user?.uid) chownSync(made, user.uid, user.gid);
    ends.push(() => rmSync(made, { recursive: true, force: true }));
    return made;
  };
  const launch = async (program, args, isReady, { signal = 'SIGKILL', ...options } = {}) => {
    const child = spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'], ...options });
    let said = '';
    child.stderr.on('data', (text) => {
      said += text;
    });
    const exited = once(child, 'exit');
    ends.push(() => child.kill(signal) && exited);
    const early = exited.then(() => Promise.reject(new Error(`${program} has ended: ${said}`)));
    early.catch(() => {});
    return Promise.race([early, vi.waitFor(isReady, { timeout: 40_000, interval: 50 })]);
  };
  return () => {
    started ??= start({ folder, launch, atEnd: (end) => ends.push(end) });
    return started;
  };
}

export const answers = (port) => async () => {
  const socket = connect(port, '127.0.0.1');
  await once(socket, 'connect');
  socket.destroy();
};

/** A certificate that signs itself, for these addresses. */
export function certificateIn(folder, addresses = ['127.0.0.1', '127.0.0.2'], user = {}) {
  const [key, cert] = ['server.key', 'server.crt'].map((name) => join(folder, name));
  const names = `subjectAltName=${addresses.map((address) => `IP:${address}`)}`;
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test'.split(' ');
  execFileSync('openssl', [...request, '-addext', names, '-keyout', key, '-out', cert], {
    stdio: 'ignore',
    cwd: folder,
    ...user,
  });
  return { key, cert };
}

/** Passes a connection on to `port`, and cuts it as soon as `isCut` says so of what the client has sent, and of how much. */
export async function cuttingProxy(port, isCut) {
  const sockets = new Set();
  const proxy = createServer((client) => {
    const server = connect(port, '127.0.0.1');
    let bytes = 0;
    for (const socket of [client, server]) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => [client, server].map((each) => each.end()));
    }
    server.pipe(client);
    client.on('data', (chunk) => {
      bytes += chunk.length;
      server.write(chunk);
      if (isCut(chunk.toString('latin1'), bytes)) client.destroy();
    });
  });
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    proxy.close();
  });
  return listen(proxy);
}
