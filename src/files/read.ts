import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { LocalFile } from './find';

export const isGzipped = (file: LocalFile): boolean => file.isGzipped ?? /\.gz$/i.test(file.path);

export function readBytes(file: LocalFile, chunkSize = 1 << 20): AsyncIterable<Buffer> {
  const stream = createReadStream(file.path, { highWaterMark: chunkSize });
  return isGzipped(file) ? pipeline(stream, createGunzip({ chunkSize }), () => {}) : stream;
}

export async function* readText(file: LocalFile, encoding?: string, chunkSize?: number): AsyncGenerator<string> {
  const { decode, firstBadLine } = await import('./encodings');
  const locate = async (used: string) => `line ${await firstBadLine(readBytes(file), used)} of ${file.label}`;
  yield* decode(readBytes(file, chunkSize), locate, encoding);
}
