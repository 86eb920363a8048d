import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { LocalFile } from '../../files/find';
import { count } from '../../model/problems';
import type { Table } from '../table';
import { assemble } from './assemble';
import type { Reading, Source } from './source';
import { noteGroupLabels, noteUntidyText } from './tidy';

/** A second download of an export, `orders (1).csv`, doubles every sum. */
async function warnOfCopies(files: LocalFile[], log: Reading['log']): Promise<void> {
  const sizes = await Promise.all(files.map(async ({ path }) => (await stat(path)).size));
  for (const alike of Map.groupBy(files, (_, at) => sizes[at]).values()) {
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
export async function readEach(
  files: LocalFile[],
  reading: Reading,
  read: (file: LocalFile, log: Reading['log']) => Promise<Source>,
): Promise<Table> {
  const { log } = reading;
  const notes = new Map<string, { message: string; files: Set<LocalFile> }>();
  const sources: Source[] = [];
  try {
    for (const file of files) {
      const source = await read(file, (level, message, topic) => {
        if (level !== 'info' || topic === undefined || files.length === 1) log(level, message);
        else notes.getOrInsert(topic, { message, files: new Set() }).files.add(file);
      });
      sources.push(source);
    }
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
