import { STATUS_CODES } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Dispatcher } from 'undici';

/** A server's answer, whose body has yet to be read. */
export interface Answer {
  status: number;
  statusText: string;
  ok: boolean;
  /** By name in lower case. */
  headers: Map<string, string>;
  body: Readable;
  discard(): Promise<void>;
}

const DECODERS = new Map<string | undefined, () => NodeJS.ReadWriteStream & Readable>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

/** `fetch` would take a compressed body that is cut short for a whole one, as browsers do. */
export function answerOf(
  { statusCode: status, headers: given, body }: Dispatcher.ResponseData,
  method: string,
): Answer {
  const headers = new Map(Object.entries(given).map(([name, value]) => [name, [value].flat().join(', ')]));
  const isEmpty = method === 'HEAD' || status === 204 || headers.get('content-length') === '0';
  const decoder = isEmpty ? undefined : DECODERS.get(headers.get('content-encoding')?.toLowerCase());
  return {
    status,
    statusText: STATUS_CODES[status] ?? '',
    ok: status < 300,
    headers,
    // Whoever reads the decoder gets the error.
    body: decoder ? pipeline(body, decoder(), () => {}) : body,
    discard: async () => void body.on('error', () => {}).destroy(),
  };
}
