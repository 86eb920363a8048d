import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { Headers, request as send } from 'undici';
import { codeOf, fileFault } from '../../files/errors';
import { parseWebAddress } from '../../model/http';
import { Fault, messageOf } from '../../model/problems';
import type { Connections } from '../connections';
import { lineFault, Refused, sentence, TRUST_PROCESS, Unanswered } from '../faults';
import { webAgent } from './agent';
import { type Answer, answerOf } from './answer';

export interface Request {
  url: URL;
  method: string;
  body?: { text: string; type: string };
  /** The user's headers and sign-in, which go to no other origin than this. */
  trusted: { origin: string; headers: [string, string][] };
}

export interface Caller {
  connections: Connections;
  signal: AbortSignal;
  log(level: 'info', message: string): void;
}

const MOST_REDIRECTS = 10;
const MOST_WAITS = 8;
const LONGEST_WAIT_MS = 3_600_000;
export const LONGEST_EXCERPT = 300;

/** A query may hold a key. It is cut off only after masking, as the whole address may be the secret. */
export const addressOf = (url: URL, { site }: Connections): string => site.mask(url.href).replace(/[?#].*/s, '');

function headersOf({ url, body, trusted }: Request): Headers {
  const headers = new Headers({
    'user-agent': 'run-workbook',
    accept: 'application/json, */*;q=0.8',
    'accept-encoding': 'gzip, br',
  });
  if (body) headers.set('content-type', body.type);
  for (const [name, value] of url.origin === trusted.origin ? trusted.headers : []) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[\r\n\0]/.test(value.trim()))
      throw new Fault(`the header "${name}" has a line break in it, or is no header's name. Clean it in a sql step.`, {
        setting: 'headers',
      });
    headers.set(name, Buffer.from(value).toString('latin1'));
  }
  return headers;
}

/** undici refuses some headers, such as Expect or a wrong Content-Length, before it sends anything. */
const UNSENDABLE = /^UND_ERR_(INVALID_ARG|NOT_SUPPORTED|REQ_CONTENT_LENGTH_MISMATCH)$/;

function lost(error: unknown, url: URL, { connections, signal }: Caller): unknown {
  const fault = lineFault(error, connections.site.mask(url.origin), TRUST_PROCESS);
  if (fault instanceof Refused) return fault;
  if (UNSENDABLE.test(codeOf(error) ?? ''))
    return new Refused(`the request cannot be sent: ${sentence(messageOf(error))} Leave that header out.`, {
      setting: 'headers',
    });
  return new Unanswered(signal.aborted ? 'the request was stopped.' : fault.message);
}

async function once(request: Request, caller: Caller): Promise<Answer> {
  const { url, method, body } = request;
  const { connections, signal } = caller;
  const options = {
    method,
    headers: Object.fromEntries(headersOf(request)),
    body: body?.text,
    dispatcher: webAgent(connections),
  };
  signal.throwIfAborted();
  // A signal of its own, as each request would leave a listener on the step's.
  const own = AbortSignal.any([signal]);
  const sent = await send(url, { ...options, signal: own }).catch((error) => Promise.reject(lost(error, url, caller)));
  return answerOf(sent, method);
}

/** In milliseconds; undefined if the server has not asked for a pause. */
function pauseAsked({ status, headers }: Answer, waits: number): number | undefined {
  const asked = headers.get('retry-after')?.trim();
  if (status !== 429 && !(status === 503 && asked)) return undefined;
  const pause = /^[\d.]+$/.test(asked ?? '') ? Number(asked) * 1000 : Date.parse(asked ?? '') - Date.now();
  return Number.isNaN(pause) ? 1000 * 2 ** waits : Math.max(0, pause);
}

function redirected(request: Request, { status, headers }: Answer, caller: Caller): Request | undefined {
  const location = [301, 302, 303, 307, 308].includes(status) && headers.get('location');
  if (!location) return undefined;
  const url = parseWebAddress(URL.parse(location, request.url.href)?.href ?? '');
  if (request.method === 'GET' || request.method === 'HEAD') return { ...request, url };
  if (status === 303 || (status === 302 && request.method === 'POST'))
    return { ...request, url, method: 'GET', body: undefined };
  if (url.origin === request.url.origin) return { ...request, url };
  throw new Refused(
    `${addressOf(request.url, caller.connections)} has moved to ${url.origin}, where nothing is sent unasked. If that is right, change the URL.`,
  );
}

/** A server that answers a POST by pointing to a page has most likely carried it out, whatever that page then does. */
export const afterBeingTaken = (error: unknown): unknown =>
  error instanceof Refused
    ? new Unanswered(`the request was taken, and its reply pointed to a page that failed: ${error.message}`)
    : error;

/** Follows redirects, and waits where the server says to. `request` is the last that was sent. */
export async function exchange(first: Request, caller: Caller): Promise<{ response: Answer; request: Request }> {
  let request = first;
  for (let [redirects, waits] = [0, 0]; ;) {
    const response = await once(request, caller).catch((error) =>
      Promise.reject(request.method === first.method ? error : afterBeingTaken(error)),
    );
    const [next, pause] = [redirected(request, response, caller), pauseAsked(response, waits)];
    const waitsOn = pause !== undefined && pause <= LONGEST_WAIT_MS && waits++ < MOST_WAITS;
    if (!waitsOn && !(next && redirects++ < MOST_REDIRECTS)) return { response, request };
    await response.discard();
    if (waitsOn) caller.log('info', `the server asks for a pause of ${Math.ceil(pause / 1000)} s.`);
    if (waitsOn) await sleep(pause, undefined, { signal: caller.signal });
    request = next ?? request;
  }
}

function wayOutOf({ status, headers }: Answer): string | undefined {
  if (status < 400 && headers.has('location')) return 'It redirects without end.';
  const pause = headers.get('retry-after');
  if (pause) return `It says to retry after ${pause}.`;
  return status === 401 ? 'Check auth or headers.' : undefined;
}

export async function refusalOf(response: Answer, method: string, url: URL, { connections }: Caller): Promise<Refused> {
  const { status, statusText, body } = response;
  let text = '';
  try {
    for await (const chunk of body) {
      text += Buffer.from(chunk).toString();
      if (text.length > 1 << 16) break;
    }
  } catch {
    // The status is the answer, even if the rest of it is lost.
  }
  const masked = connections.site.mask(text);
  const said = (/<title>(.*?)<\/title>/is.exec(masked)?.[1] ?? masked).replace(/\s+/g, ' ').trim();
  const excerpt = said.length > LONGEST_EXCERPT ? `${said.slice(0, LONGEST_EXCERPT)}…` : said;
  const wayOut = wayOutOf(response);
  const answer = sentence(`${status} ${statusText}`.trim() + (excerpt && `: ${excerpt}`));
  return new Refused(`${method} ${addressOf(url, connections)} gave ${answer}${wayOut ? ` ${wayOut}` : ''}`);
}

export async function saveBody({ body }: Answer, path: string, url: URL, caller: Caller): Promise<void> {
  await pipeline(body, createWriteStream(path)).catch((error) => {
    if (/^(Z_|ERR__)/.test(error.code))
      throw new Unanswered(
        `the reply of ${addressOf(url, caller.connections)} is compressed, and cut short or damaged. If that passes, set retries.`,
      );
    throw error.path ? fileFault(error, 'write', 'a temporary file') : lost(error, url, caller);
  });
}
