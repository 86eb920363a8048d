import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import type { LocalFile } from '../../files/find';
import { count } from '../../model/problems';
import type { Table } from '../table';
import { assemble } from './assemble';
import type { Reading, Source } from './source';
import { noteGroupLabels, noteUntidyText } from './suggestions';

/** A small file's time goes on waiting for one query after another, so a few are read at once. */
const [SMALL_FILE, AT_ONCE] = [1 << 20, 3];

const sizeOf = ({ path }: LocalFile): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

type ReadFile = (file: LocalFile, log: Reading['log']) => Promise<Source>;

/** What the files log, and the first that fails, come in their order all the same. */
async function* inOrder(files: LocalFile[], read: ReadFile, logFor: (file: LocalFile) => Reading['log']) {
  const width = files.length > 1 && files.every((file) => sizeOf(file) < SMALL_FILE) ? AT_ONCE : 1;
  for (let start = 0; start < files.length; start += width) {
    const some = files.slice(start, start + width).map((file) => ({ file, lines: [] as Parameters<Reading['log']>[] }));
    const outcomes = await Promise.allSettled(some.map(({ file, lines }) => read(file, (...line) => lines.push(line))));
    for (const [at, { file, lines }] of some.entries()) {
      for (const line of lines) logFor(file)(...line);
      const outcome = outcomes[at] as PromiseSettledResult<Source>;
      if (outcome.status === 'rejected') throw outcome.reason;
      yield outcome.value;
    }
  }
}

/** A second download of an export, `orders (1).csv`, doubles every sum. */
async function warnOfCopies(files: LocalFile[], log: Reading['log']): Promise<void> {
  for (const alike of Map.groupBy(files, sizeOf).values()) {
    const originals = new Map<string, LocalFile>();
    for (const file of alike.length > 1 ? alike : []) {
      const hash = createHash('sha256');
      for await (const chunk of createReadStream(file.path)) hash.update(chunk);
      const original = originals.getOrInsert(hash.digest('hex'), file);
      if (original !== file)
        log(
          'warning',
          `${file.label} and ${original.label} are the same, byte for byte, so their rows are read twice. If one is a copy, remove it.`,
        );
    }
  }
}

/** Reads and stacks the files. What all of them have to say alike is said once, so that it buries no warning. */
export async function readEach(files: LocalFile[], reading: Reading, read: ReadFile): Promise<Table> {
  const { log } = reading;
  const notes = new Map<string, { message: string; files: Set<LocalFile> }>();
  const logFor =
    (file: LocalFile): Reading['log'] =>
    (level, message, topic) => {
      if (level !== 'info' || topic === undefined || files.length === 1) log(level, message);
      else notes.getOrInsert(topic, { message, files: new Set() }).files.add(file);
    };
  let sources: Source[];
  try {
    sources = await Array.fromAsync(inOrder(files, read, logFor));
  } finally {
    for (const { message, files } of notes.values())
      log('info', files.size > 1 ? `${message} Likewise in ${count(files.size - 1, 'more file')}.` : message);
  }
  const withRows = files.filter((_, at) => sources[at]?.table.rowCount);
  if (withRows.length > 1) await warnOfCopies(withRows, log);
  const table = await assemble(sources, reading);
  await noteUntidyText(table, reading);
  await noteGroupLabels(table, reading);
  return table;
}
