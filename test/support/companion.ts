import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import type { Desk } from './desk';
import { needsPosix } from './posix';

/** Starts `run-workbook serve` on a free port, unless `args` name one. It is killed after the test. */
export async function serve(desk: Desk, ...args: string[]) {
  const { child, output, ended } = desk.start('serve', '--port', '0', ...args);
  await vi.waitFor(() => expect(output.stdout + output.stderr).toMatch(/Listening on/), {
    timeout: 30_000,
    interval: 10,
  });
  const [address] = /https?:\/\/localhost:\d+/.exec(output.stdout);
  const token = readFileSync(join(desk.home, 'token'), 'utf8');
  const send = (path: string, body?: unknown, method = body === undefined ? 'GET' : 'POST') =>
    fetch(`${address}/api/${path}`, {
      method,
      headers: { authorization: `Bearer ${token}` },
      body: typeof body === 'object' ? JSON.stringify(body) : (body as string),
    });
  return {
    address,
    port: new URL(address).port,
    token,
    output,
    pid: child.pid,
    send,
    /** Calls the API about book.xlsx. A body makes it a POST. */
    async call(path = '', body?: unknown) {
      const response = await send(`workbooks/book.xlsx${/^\w/.test(path) ? '/' : ''}${path}`, body);
      return { status: response.status, body: await response.json() };
    },
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      if (signal !== 'SIGKILL') needsPosix('signals');
      return child.kill(signal) && ended;
    },
  };
}

export type Companion = Awaited<ReturnType<typeof serve>>;
