import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { listen } from './servers';

export async function serving(server) {
  onTestFinished(() => {
    server.closeAllConnections?.();
    server.close();
  });
  return listen(server);
}

/** Each route gives the JSON of its reply, or else answers by itself with `send`. `seen` has every request. */
export async function api(routes) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    const { method, headers, url } = request;
    const asked = {
      method,
      headers,
      url,
      path: pathname,
      query: Object.fromEntries(searchParams),
      body: await text(request),
    };
    seen.push(asked);
    const send = (status, more = {}, body = '') => void response.writeHead(status, more).end(body);
    const count = seen.filter(({ path }) => path === pathname).length;
    const reply = await (routes[pathname.split('/')[1]] ?? (() => send(404)))({ ...asked, send, count, response });
    if (reply !== undefined)
      send(200, { 'content-type': 'application/json' }, typeof reply === 'string' ? reply : JSON.stringify(reply));
  });
  const base = `http://127.0.0.1:${await serving(server)}`;
  return { base, seen, at: (path) => seen.filter((each) => each.path.startsWith(`/${path}`)) };
}
