import { closeSync, openSync, writeFileSync } from 'node:fs';
import { discard } from '../../files/folders';
import { wholeLines } from '../../files/lines';
import { Fault } from '../../model/problems';
import { QueryFault } from '../../tables/query-fault';
import { columnNames } from '../../tables/sources/header';
import { decimalType, type Table } from '../../tables/table';
import { sqlPath, type Tables } from '../../tables/tables';
import { isTemporal, type Kind, type Shape } from './columns';
import { NO_VALUE } from './lines';

export interface Incoming extends Shape {
  name: string;
}

export const DUCKDB_TYPES: Partial<Record<Kind, string>> = {
  ...{ integer: 'BIGINT', double: 'DOUBLE', boolean: 'BOOLEAN', json: 'JSON', blob: 'BLOB', uuid: 'UUID' },
  ...{ date: 'DATE', datetime: 'TIMESTAMP', instant: 'TIMESTAMPTZ', time: 'TIME', float: 'DOUBLE' },
};

/** SQL for the text that a field spells. */
function unescaped(field: string): string {
  const controls = Object.entries({ 0: 0, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 });
  const piece = controls.reduce((text, [letter, code]) => `replace(${text}, '\\${letter}', chr(${code}))`, 'piece');
  return `CASE WHEN contains(${field}, '\\') THEN array_to_string(list_transform(string_split(${field}, '\\\\'), lambda piece: ${piece}), '\\') ELSE ${field} END`;
}

/** DuckDB writes `(BC)` after the date, and passes over the `BC` at the end of PostgreSQL's. */
const withEra = (field: string): string => `regexp_replace(${field}, '^(\\S+)(.*) BC$', '\\1 (BC)\\2')`;

/** The column's type, the one that its field is read as, and SQL that makes the one of the other. */
function readingOf(
  { kind, scale, length }: Incoming,
  field: string,
  isUnusual: boolean,
): { type: string; read: string; value: string } {
  if (kind === 'decimal' && length !== undefined && scale !== undefined) {
    const type = scale === 0 && length <= 18 ? 'BIGINT' : decimalType(scale, length - scale);
    return { type, read: `DECIMAL(${length},${scale})`, value: field };
  }
  const type = DUCKDB_TYPES[kind] ?? 'VARCHAR';
  if (isUnusual && isTemporal(kind)) return { type, read: 'VARCHAR', value: withEra(field) };
  if (kind === 'blob') return { type, read: 'VARCHAR', value: `unhex(${field}[4:])` };
  if (kind === 'float') return { type, read: 'FLOAT', value: `${field}::VARCHAR` };
  return type === 'VARCHAR' || kind === 'json'
    ? { type, read: 'VARCHAR', value: isUnusual ? unescaped(field) : field }
    : { type, read: type, value: field };
}

const UNUSUAL = /\\[^N]| BC[\t\n]/;

/** Searching bytes is several times quicker than making text of them. */
const looksUnusual = (chunk: Buffer): boolean =>
  (chunk.includes('\\') || chunk.includes('BC')) && UNUSUAL.test(chunk.toString('latin1'));

const BATCH_BYTES = 16 << 20;

/** A first line for DuckDB to skip, or it would take a byte-order mark off the first value. */
const HEADING = '#\n';

interface Batch {
  path: string;
  bytes: number;
  /** It may hold an escape, or a date before the year 1. Few do, and the rest are read sooner. */
  isUnusual: boolean;
}

async function* batchesOf(lines: AsyncIterable<Buffer>, tables: Tables): AsyncGenerator<Batch> {
  let open: (Batch & { file: number }) | undefined;
  try {
    for await (const chunk of lines) {
      if (!open) {
        const path = tables.scratchFile();
        open = { path, bytes: 0, isUnusual: false, file: openSync(path, 'w') };
        writeFileSync(open.file, HEADING);
      }
      writeFileSync(open.file, chunk);
      open.bytes += chunk.length;
      open.isUnusual ||= looksUnusual(chunk);
      if (open.bytes < BATCH_BYTES) continue;
      const full = open;
      open = undefined;
      closeSync(full.file);
      yield full;
    }
  } finally {
    if (open) closeSync(open.file);
  }
  if (open) yield open;
}

/** DuckDB passes over blank lines, which an empty text in the only column would be. */
async function* withEmptyField(lines: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of lines) yield Buffer.from(chunk.toString('latin1').replaceAll('\n', '\t\n'), 'latin1');
}

function unfit(error: unknown, names: string[], rowsBefore: number): unknown {
  const original = error instanceof QueryFault ? error.original : '';
  const [, line, index, text] =
    /on Line: (\d+).*converting column "c(\d+)"\. Could not convert string "(.*?)" to/s.exec(original) ?? [];
  if (text === undefined) return error;
  return new Fault(
    `row ${rowsBefore + Number(line) - 1} holds ${text} in "${names[Number(index)]}", which a result's column of that type cannot. Cast it to text in the query.`,
  );
}

/** Makes a table of a server's lines. One batch is parsed while the next arrives. */
export async function receive(
  tables: Tables,
  incoming: Incoming[],
  chunks: AsyncIterable<Buffer | string> | Iterable<string>,
): Promise<Table> {
  const names = columnNames(incoming.map(({ name }, index) => ({ number: index + 1, header: name })));
  const readingsOf = (isUnusual: boolean) => incoming.map((column, index) => readingOf(column, `c${index}`, isUnusual));
  const table = await tables.createEmpty(
    readingsOf(false).map(({ type }, index) => ({ name: names[index] ?? '', type })),
  );
  const insert = async ({ path, bytes, isUnusual }: Batch) => {
    if (bytes >= BATCH_BYTES) tables.makeRoom();
    const readings = readingsOf(isUnusual);
    const types = [...readings.map(({ read }) => read), ...(names.length > 1 ? [] : ['VARCHAR'])];
    const fields = types.map((type, index) => `c${index}: '${type}'`);
    const room = Math.max(bytes, 1 << 16) + 1024;
    const [added] = await tables
      .row(`
        INSERT INTO ${table.sql} SELECT ${readings.map(({ value }) => value)}
        FROM read_csv(${sqlPath(path)}, auto_detect = false, header = false, skip = 1, delim = '\t', quote = '', escape = '',
          nullstr = '${NO_VALUE}', new_line = '\\n', max_line_size = ${room}, buffer_size = ${room}, hive_partitioning = false,
          columns = {${fields}})`)
      .catch((error) => Promise.reject(unfit(error, names, table.rowCount)));
    table.rowCount += Number(added);
    discard(path);
  };
  let inserting: Promise<void> = Promise.resolve();
  try {
    const lines = wholeLines(chunks);
    for await (const batch of batchesOf(names.length > 1 ? lines : withEmptyField(lines), tables)) {
      await inserting;
      inserting = insert(batch);
      inserting.catch(() => {});
    }
  } finally {
    await inserting;
  }
  return table;
}
