import { promisify } from 'node:util';
import { constants, crc32, createInflateRaw, deflateRaw, inflateRawSync } from 'node:zlib';
import { Zip, type ZipInputFile } from 'fflate';
import { type Entry, fromBufferPromise } from 'yauzl';
import type { Content } from '../../files/replace';
import { count, Fault, messageOf } from '../../model/problems';

const CHUNK_BYTES = 1 << 20;
const DEFLATED = 8;
/** The most that a zip without the ZIP64 extension holds in one part. */
const LARGEST_PART = 2 ** 32 - 1;

/** The file is not what its format demands. The message says how; whoever opened the file names it. */
export class Damaged extends Error {}

/** The file is past one of our limits. Whoever opened it names it. */
export class TooLarge extends Error {}

/** Real sheets shrink up to some fifty times. Below this size, no ratio does harm. */
const [HIGHEST_RATIO, HARMLESS_SIZE] = [500, 64 << 20];

/** Below the 65,535 that a zip without ZIP64 can list, with room for those that writes add. */
const MOST_PARTS = 50_000;

function refuseRatio(what: string, size: number, packed: number): void {
  if (size > HARMLESS_SIZE && size > HIGHEST_RATIO * packed)
    throw new TooLarge(`${what} unpacks to more than ${HIGHEST_RATIO} times its size`);
}

function refuseExcess(entries: Entry[], packed: number): void {
  let total = 0;
  for (const { fileName, uncompressedSize: size, compressedSize } of entries) {
    if (size > LARGEST_PART) throw new TooLarge(`${fileName} unpacks to more than 4 GB`);
    refuseRatio(fileName, size, compressedSize);
    total += size;
  }
  refuseRatio('it', total, packed);
}

/** One file inside a zip, still compressed. */
export class ZipPart {
  constructor(
    private readonly entry: Entry,
    private readonly stored: Buffer,
  ) {}

  get name(): string {
    return this.entry.fileName;
  }

  get size(): number {
    return this.entry.uncompressedSize;
  }

  private verify(size: number, checksum: number): void {
    if (size !== this.size || checksum !== this.entry.crc32) throw new Damaged(`${this.name} fails its checksum`);
  }

  whole(): Buffer {
    try {
      const isDeflated = this.entry.compressionMethod === DEFLATED;
      const bytes = isDeflated ? inflateRawSync(this.stored, { maxOutputLength: this.size || 1 }) : this.stored;
      this.verify(bytes.length, crc32(bytes));
      return bytes;
    } catch (error) {
      throw error instanceof Damaged ? error : new Damaged(`${this.name}: ${messageOf(error)}`);
    }
  }

  /** The next chunk is inflated on another thread while the caller works on this one. */
  async *chunks(): AsyncGenerator<Buffer> {
    if (this.size <= CHUNK_BYTES || this.entry.compressionMethod !== DEFLATED) return yield this.whole();
    const options = { chunkSize: CHUNK_BYTES, readableHighWaterMark: 2 * CHUNK_BYTES };
    let [size, checksum] = [0, 0];
    try {
      for await (const chunk of createInflateRaw(options).end(this.stored)) {
        size += chunk.length;
        if (size > this.size) break;
        checksum = crc32(chunk, checksum);
        yield chunk;
      }
    } catch (error) {
      throw new Damaged(`${this.name}: ${messageOf(error)}`);
    }
    this.verify(size, checksum);
  }

  /** As it is to go into another zip: a deflated part is never unpacked. */
  copy(): Content | Deflated {
    return this.entry.compressionMethod === DEFLATED
      ? { bytes: this.stored, size: this.size, crc: this.entry.crc32 }
      : [this.whole()];
  }
}

interface Deflated {
  bytes: Buffer;
  size: number;
  crc: number;
}

export async function readZip(bytes: Buffer): Promise<ZipPart[]> {
  try {
    const zip = await fromBufferPromise(bytes);
    if (zip.entryCount > MOST_PARTS) throw new TooLarge(`it has more than ${count(MOST_PARTS, 'part')}`);
    const entries = await Array.fromAsync(zip.eachEntry());
    refuseExcess(entries, bytes.length);
    return entries
      .filter((entry) => !entry.fileName.endsWith('/'))
      .map((entry) => {
        const header = entry.relativeOffsetOfLocalHeader;
        const start = header + 30 + bytes.readUInt16LE(header + 26) + bytes.readUInt16LE(header + 28);
        return new ZipPart(entry, bytes.subarray(start, start + entry.compressedSize));
      });
  } catch (error) {
    throw error instanceof TooLarge ? error : new Damaged(messageOf(error));
  }
}

async function* blocks(content: Content): AsyncGenerator<Buffer> {
  let [pieces, size]: [Uint8Array[], number] = [[], 0];
  for await (const piece of content) {
    const bytes = typeof piece === 'string' ? Buffer.from(piece) : piece;
    pieces.push(bytes);
    size += bytes.length;
    if (size < CHUNK_BYTES) continue;
    yield pieces.length === 1 ? Buffer.from(bytes.buffer, bytes.byteOffset, size) : Buffer.concat(pieces);
    [pieces, size] = [[], 0];
  }
  yield Buffer.concat(pieces);
}

const deflate = promisify(deflateRaw);
const LAST_BLOCK = Buffer.from([3, 0]);

/** Blocks that each end on a byte join into one deflate stream, so several threads can share the work. */
async function* deflateInParallel(content: Content, file: ZipInputFile): AsyncGenerator<Buffer> {
  const running: Promise<Buffer>[] = [];
  for await (const block of blocks(content)) {
    file.size += block.length;
    if (file.size > LARGEST_PART)
      throw new Fault('the sheet would take more than 4 GB. Write fewer rows, or a Parquet file.');
    if (block.length > 0) file.crc = crc32(block, file.crc);
    running.push(deflate(block, { level: 2, finishFlush: constants.Z_SYNC_FLUSH, chunkSize: CHUNK_BYTES / 4 }));
    if (running.length > 3) yield await (running.shift() as Promise<Buffer>);
  }
  yield* await Promise.all(running);
  yield LAST_BLOCK;
}

export async function* writeZip(
  parts: Iterable<[name: string, content: Content | Deflated]>,
): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const zip = new Zip((error, bytes) => {
    if (error) throw error;
    ready.push(bytes);
  });
  for (const [filename, content] of parts) {
    const file: ZipInputFile = { filename, compression: DEFLATED, size: 0, crc: 0 };
    zip.add(file);
    if ('crc' in content) Object.assign(file, { size: content.size, crc: content.crc });
    for await (const bytes of 'crc' in content ? [content.bytes] : deflateInParallel(content, file)) {
      file.ondata?.(null, bytes as Uint8Array<ArrayBuffer>, false);
      if (bytes.length > CHUNK_BYTES / 64) yield Buffer.concat(ready.splice(0));
    }
    file.ondata?.(null, new Uint8Array(), true);
  }
  zip.end();
  yield Buffer.concat(ready);
}
