import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { codeOf } from '../files/errors';
import { Fault } from '../model/problems';
import type { Store } from '../store/store';
import { userToken } from '../store/token';
import { certificateFiles } from './address';
import { api } from './api';
import type { Shelf } from './books/shelf';
import { ownOriginOnly } from './guards';
import { paneFiles } from './pane-files';
import { Previews } from './previews';
import { Refusal, replyToError } from './refusal';
import type { Runner } from './runner';

export interface Companion {
  /** Its origin, such as https://localhost:47311. */
  address: string;
  close(): Promise<void>;
}

function certificateIn(home: string): https.ServerOptions | undefined {
  const { cert, key } = certificateFiles(home);
  return existsSync(cert) && existsSync(key) ? { cert: readFileSync(cert), key: readFileSync(key) } : undefined;
}

async function listen(server: http.Server, port: number, host: string): Promise<http.Server> {
  try {
    await once(server.listen(port, host), 'listening');
    return server;
  } catch (error) {
    if (codeOf(error) === 'EADDRINUSE')
      throw new Fault(
        `port ${port} is taken, perhaps by another run-workbook serve. Stop that, or choose another with --port.`,
      );
    throw codeOf(error) === 'EACCES' ? new Fault(`port ${port} is reserved. Choose another with --port.`) : error;
  }
}

export async function startCompanion(
  store: Store,
  shelf: Shelf,
  runner: Runner,
  wantedPort: number,
): Promise<Companion> {
  const certificate = certificateIn(store.home);
  const scheme = certificate ? 'https' : 'http';
  const previews = new Previews(store);
  const app = new Hono()
    .onError(replyToError)
    .use(ownOriginOnly(scheme))
    .route('/api', api(userToken(store.home), { store, shelf, runner, previews }))
    .route('/', paneFiles())
    .all('*', ({ req }) => {
      throw new Refusal(404, `there is no ${req.method} ${req.path}. See docs/api.md.`);
    });
  const listener = getRequestListener(app.fetch);
  const newServer = () => (certificate ? https.createServer(certificate, listener) : http.createServer(listener));

  const first = await listen(newServer(), wantedPort, '127.0.0.1');
  const { port } = first.address() as AddressInfo;
  // Browsers try localhost's other address first. Whoever else held it would be sent the token.
  const second = await listen(newServer(), port, '::1').catch((error) => {
    if (!(error instanceof Fault)) return undefined;
    first.close();
    throw error;
  });
  return {
    address: `${scheme}://localhost:${port}`,
    async close() {
      for (const server of [first, second]) server?.close().closeAllConnections();
      await previews.close();
    },
  };
}
