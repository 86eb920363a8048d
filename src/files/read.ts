import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Fault } from '../model/problems';
import type { LocalFile } from './find';

const LARGEST_UNPACKED = 50 * 2 ** 30;
/** Real data packs up to about fifty times. Below `ANY_RATIO` bytes the ratio does no harm. */
const HIGHEST_RATIO = 500;
const ANY_RATIO = 64 * 2 ** 20;

export const isGzipped = (file: LocalFile): boolean => file.isGzipped ?? /\.gz$/i.test(file.path);

async function* unpacked({ path, label }: LocalFile, chunkSize: number): AsyncGenerator<Buffer> {
  const gunzip = pipeline(createReadStream(path, { highWaterMark: chunkSize }), createGunzip({ chunkSize }), () => {});
  let size = 0;
  for await (const chunk of gunzip as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > Math.min(LARGEST_UNPACKED, Math.max(ANY_RATIO, gunzip.bytesWritten * HIGHEST_RATIO))) {
      const limit = size > LARGEST_UNPACKED ? `${LARGEST_UNPACKED / 2 ** 30} GB` : `${HIGHEST_RATIO} times its size`;
      throw new Fault(`${label} unpacks to over ${limit}. If you trust it, unpack it and read that file.`);
    }
    yield chunk;
  }
}

export function readBytes(file: LocalFile, chunkSize = 1 << 20): AsyncIterable<Buffer> {
  return isGzipped(file) ? unpacked(file, chunkSize) : createReadStream(file.path, { highWaterMark: chunkSize });
}

/** Refuses a compressed file that is beyond the limits. Unpacking alone is far quicker than parsing up to them. */
export async function checkUnpackedSize(file: LocalFile, signal: AbortSignal): Promise<void> {
  if (isGzipped(file)) for await (const _chunk of readBytes(file)) signal.throwIfAborted();
}

export async function* readText(file: LocalFile, encoding?: string, chunkSize?: number): AsyncGenerator<string> {
  const { decode, firstBadLine } = await import('./encodings');
  const locate = async (used: string) => `line ${await firstBadLine(readBytes(file), used)} of ${file.label}`;
  yield* decode(readBytes(file, chunkSize), locate, encoding);
}
