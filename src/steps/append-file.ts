import { statSync } from 'node:fs';
import { buffer, text } from 'node:stream/consumers';
import type { LocalFile } from '../files/find';
import { readBytes, readText } from '../files/read';
import { Fault } from '../model/problems';
import type { SettingsOf } from '../model/step-types';
import type { FileFormat } from '../model/step-types/shared-settings';
import { encoded } from '../tables/encode';
import { jsonArray, jsonLines, parquet } from '../tables/export';
import type { Reading } from '../tables/sources/source';
import type { Table } from '../tables/table';
import { type Ends, rowsLike } from './append-csv';
import { withParquetRows } from './append-parquet';
import type { StepContext } from './context';
import { usualDelimiter } from './file-format';

type Settings = Pick<SettingsOf<'write_file'>, 'delimiter' | 'encoding'>;
type Bytes = AsyncIterable<Uint8Array>;

const END_LENGTH = 1 << 16;
const MARKS = Object.entries({ 'utf-8-bom': 'efbbbf', 'utf-16le': 'fffe', 'utf-16be': 'feff' });

/** A byte-order mark overrules the setting, as it does in reading. */
async function markedEncoding(file: LocalFile): Promise<string | undefined> {
  for await (const start of readBytes(file, 64))
    return MARKS.find(([, mark]) => start.toString('hex').startsWith(mark))?.[0];
  return undefined;
}

/** Reading all the file shows that it is in the encoding of the new rows. */
async function endsOf(file: LocalFile, encoding: string | undefined): Promise<Ends> {
  const ends = { head: '', tail: '' };
  for await (const piece of readText(file, encoding)) {
    if (ends.head.length < END_LENGTH) ends.head = (ends.head + piece).slice(0, END_LENGTH);
    ends.tail = (ends.tail + piece).slice(-END_LENGTH);
  }
  return ends;
}

async function* joined(...parts: (Bytes | string)[]): Bytes {
  for (const part of parts) yield* typeof part === 'string' ? [Buffer.from(part)] : part;
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

const isRecord = (value: unknown): boolean => typeof value === 'object' && value !== null && !Array.isArray(value);

/** The file's text without the closing bracket. */
async function openArray(file: LocalFile, encoding: string | undefined): Promise<string> {
  const old = (await text(readText(file, encoding))).trim();
  const items = parsed(old);
  if (!Array.isArray(items) || !items.every(isRecord)) {
    throw new Fault(
      `${file.label} is not a JSON array of objects, so rows cannot be added to it. Write to another file, or set format: jsonl if it has one on each line.`,
    );
  }
  return old.slice(0, -1).trimEnd() + (items.length > 0 ? ',' : '');
}

function refuseUnlessLines(file: LocalFile, { tail }: Ends): void {
  const lines = tail.trim().split(/[\r\n]/);
  const isLastLineWhole = lines.length > 1 || tail.length < END_LENGTH;
  if (isLastLineWhole && !isRecord(parsed(lines.at(-1) ?? '')))
    throw new Fault(`the last line of ${file.label} is not a whole JSON object. Mend it, or write to another file.`);
}

/** What the file holds, followed by the rows. `afresh` gives the rows alone, for a file that holds nothing. */
export async function appended(
  file: LocalFile,
  format: Exclude<FileFormat, 'xlsx'>,
  rows: Table,
  settings: Settings,
  { tables, log }: StepContext,
  afresh: (encoding: string | undefined) => Bytes,
): Promise<Bytes> {
  if (!statSync(file.path, { throwIfNoEntry: false })?.size) return afresh(settings.encoding);
  const reading: Reading = { tables, settings: {}, log };
  if (format === 'parquet') return parquet(tables, await withParquetRows(file, rows, reading));
  const encoding = (await markedEncoding(file)) ?? settings.encoding;
  const encode = (utf8: Bytes, isStart: boolean) => (encoding ? encoded(utf8, encoding, tables, rows, isStart) : utf8);
  const ends = await endsOf(file, encoding);
  if (ends.head.length < END_LENGTH && ends.head.trim() === '') return afresh(encoding);
  if (format === 'json') {
    const added = (await buffer(jsonArray(tables, rows))).toString().slice(1);
    return encode(joined(await openArray(file, encoding), added), true);
  }
  if (format === 'jsonl') refuseUnlessLines(file, ends);
  const lineEnd = format === 'jsonl' ? '\n' : (/\r\n?|\n/.exec(ends.head.replace(/"[^"]*"/g, ''))?.[0] ?? '\n');
  const options = { delimiter: settings.delimiter, usualDelimiter: usualDelimiter(format), encoding, lineEnd };
  const added = format === 'jsonl' ? jsonLines(tables, rows) : await rowsLike(file, ends, options, rows, reading);
  return joined(readBytes(file), encode(joined(/[\r\n]$/.test(ends.tail) ? '' : lineEnd, added), false));
}
