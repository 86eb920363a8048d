import { rm, stat, writeFile } from 'node:fs/promises';
import type { LocalFile } from '../../files/find';
import { readText } from '../../files/read';
import { Fault, unknown } from '../../model/problems';
import { sqlName, sqlString } from '../../model/tokens/sql-renderer';
import { QueryFault } from '../query-fault';
import type { Table } from '../table';
import { sqlPath, type Tables } from '../tables';
import { columnNames, emptySource, plainName } from './header';
import { columnValue, type JsonColumn, survey } from './json-columns';
import { explainedJson } from './json-faults';
import { JsonGauge } from './json-gauge';
import { MOST_GROWTH, marked, sqlUnmarked, withWholeNumbers } from './json-numbers';
import { MOST_COLUMNS, refuseTooSparse, refuseTooWide } from './limits';
import type { Reading, Source } from './source';

export interface JsonOptions {
  isLines: boolean;
  path: string | undefined;
  encoding: string | undefined;
}

/** DuckDB's own size for the buffer that holds a line. */
const USUAL_BUFFER = 2 ** 24;
const SHAPES_AT_ONCE = 10_000;

/** A struct of an object's members. */
const pick = (object: string, structure: Record<string, unknown>): string =>
  `json_transform(${object}, ${sqlString(JSON.stringify(structure))})`;

const member = (object: string, key: string): string =>
  key === '' ? `(${object} -> '/')` : `${pick(object, { [key]: 'JSON' })}.${sqlName(key)}`;

/** Each element of an array, or else the value itself, as a row. Without OFFSET, DuckDB parses the array anew for each chunk of rows. */
const elements = (from: string, value: string): string => `
  SELECT unnest(list) AS record FROM (
    SELECT CASE WHEN starts_with(ltrim(value, E' \\t\\r\\n'), '[')
      THEN ${pick(`'{"all":' || value || '}'`, { all: ['JSON'] })}."all" ELSE [value] END AS list
    FROM (SELECT ${value} AS value FROM ${from}) WHERE value IS NOT NULL OFFSET 0)`;

/** The keys in the order in which they first come, and how many members all records have. */
async function keysOf(tables: Tables, records: Table, label: string): Promise<{ keys: string[]; members: number }> {
  const shapes = await tables.create(`
    SELECT to_json(keys)::VARCHAR AS shape, first, records
    FROM (SELECT json_keys(record) AS keys, min(rowid) AS first, count(*) AS records FROM ${records.sql} GROUP BY keys)
    WHERE keys IS NOT NULL ORDER BY first`);
  const all = new Set<string>();
  let members = 0;
  for (let start = 0; start < shapes.rowCount && all.size <= MOST_COLUMNS; start += SHAPES_AT_ONCE) {
    const some = await tables.rows(`FROM ${shapes.sql} WHERE rowid BETWEEN ${start} AND ${start + SHAPES_AT_ONCE - 1}`);
    for (const [shape, first, times] of some) {
      const keys = JSON.parse(String(shape)) as string[];
      const own = new Set<string>();
      const twice = keys.find((key) => own.size === own.add(key).size);
      if (twice !== undefined)
        throw new Fault(`record ${Number(first) + 1} of ${label} has the key "${twice}" twice. Remove or rename one.`);
      if (keys.some((key) => key.includes('\0')))
        throw new Fault(`record ${Number(first) + 1} of ${label} has a key with \\u0000 in it. Rename it.`);
      for (const key of keys) all.add(key);
      members += keys.length * Number(times);
    }
  }
  await tables.drop(shapes);
  return { keys: [...all], members };
}

/** DuckDB ends a line only at \n. JSON has no bare \r inside a value, so none is changed. */
async function* forParser(texts: AsyncIterable<string>, gauge: JsonGauge): AsyncGenerator<Buffer> {
  for await (const text of withWholeNumbers(texts)) {
    const bytes = Buffer.from(text.replace(/\r\n?/g, '\n'));
    yield marked(bytes, gauge.pass(bytes));
  }
  gauge.end();
}

/** A document is parsed whole, in some fifteen times its size. One long array need not be, unless its fault has to be placed. */
async function streamArray(path: string, gauge: JsonGauge, tables: Tables): Promise<Table | undefined> {
  try {
    return await tables.create(
      `SELECT nullif(json::VARCHAR, 'null')::JSON AS record FROM read_json_objects(${sqlPath(path)}, format = 'array')`,
    );
  } catch (error) {
    if (error instanceof QueryFault && gauge.fitsInMemory) return undefined;
    throw error;
  }
}

async function parse(file: LocalFile, { isLines, encoding }: JsonOptions, tables: Tables): Promise<Table> {
  const path = tables.scratchFile();
  const gauge = new JsonGauge(file.label, isLines);
  await writeFile(path, forParser(readText(file, encoding), gauge), { signal: tables.signal });
  if (gauge.size === 0 && !isLines) throw emptySource(file.label);
  const { size } = await stat(path);
  const options = isLines
    ? `format = 'newline_delimited', maximum_object_size = ${Math.max(USUAL_BUFFER, Math.min(size, gauge.longestLine * MOST_GROWTH) + 1)}`
    : `format = 'unstructured', maximum_object_size = ${size + 1}`;
  try {
    const streamed = !isLines && gauge.isLongArray ? await streamArray(path, gauge, tables) : undefined;
    return streamed ?? (await tables.create(elements(`read_json_objects(${sqlPath(path)}, ${options})`, 'json')));
  } catch (error) {
    throw await explainedJson(error, path, file.label, isLines);
  } finally {
    await rm(path);
  }
}

async function descend(tables: Tables, documents: Table, path: string, label: string): Promise<Table> {
  let records = documents;
  for (const key of path
    .replace(/^\$\.?|\[\*?\]/g, '')
    .split('.')
    .filter(Boolean)) {
    const { keys } = await keysOf(tables, records, label);
    if (records.rowCount > 0 && !keys.includes(key))
      throw new Fault(`${label}: ${unknown('key', key, keys)}`, { setting: 'path' });
    const inner = await tables.create(elements(records.sql, member('record', key)));
    await tables.drop(records);
    records = inner;
  }
  return records;
}

/** The path to the first list of records in an outline of a document. */
function pathToRecords(outline: unknown): string[] | undefined {
  if (Array.isArray(outline)) return typeof outline[0] === 'object' && !Array.isArray(outline[0]) ? [] : undefined;
  if (typeof outline !== 'object' || outline === null) return undefined;
  for (const [key, value] of Object.entries(outline)) {
    const rest = pathToRecords(value);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

async function suggestPath(document: Table, label: string, { tables, log }: Reading): Promise<void> {
  const [outline] = await tables.row(`SELECT json_structure(record)::VARCHAR FROM ${document.sql}`);
  const path = pathToRecords(JSON.parse(String(outline)));
  if (path?.length)
    log(
      'info',
      `${label} is read as one row. To read the records inside it, set path: ${path.join('.')}.`,
      `path ${path}`,
    );
}

/** Says which strings keep columns of numbers as text. */
async function explainText(
  raw: Table,
  columns: JsonColumn[],
  label: string,
  { tables, settings, log }: Reading,
): Promise<void> {
  const forced = new Set([...(settings.types?.keys() ?? [])].map((name) => plainName(name).toLowerCase()));
  const texts = columns.filter(({ name, hasStrings }) => hasStrings && !forced.has(name.toLowerCase()));
  for (const column of texts.filter(({ isMostlyNumbers, quotesNumbers }) => isMostlyNumbers && !quotesNumbers)) {
    const [row, text] = await tables.row(
      `SELECT rowid, left(${column.raw}, 80) FROM ${raw.sql} WHERE starts_with(${column.raw}, '"') LIMIT 1`,
    );
    log(
      'info',
      `column "${column.name}" is read as text, because record ${Number(row) + 1} of ${label} holds ${text}.`,
      `text ${column.name}`,
    );
  }
  const names = texts.filter(({ quotesNumbers }) => quotesNumbers).map(({ name }) => name);
  if (names.length === 0) return;
  log(
    'info',
    `${label} has numbers in quotes, or "" among numbers, which makes a column text. To calculate with them, set types: ${names.map((name) => `${name} decimal`).join(', ')}.`,
    `quoted ${names}`,
  );
}

export async function jsonSource(file: LocalFile, options: JsonOptions, reading: Reading): Promise<Source> {
  const { tables, settings } = reading;
  const records = await descend(tables, await parse(file, options, tables), options.path ?? '', file.label);
  const { keys, members: values } = await keysOf(tables, records, file.label);
  refuseTooWide(
    keys.length,
    file.label,
    'Each key is a column. If the keys are ids, export a list of records instead.',
  );
  refuseTooSparse(records.rowCount, keys.length, values, file.label);
  const locate = (row: number) => `record ${row + 1} of ${file.label}`;
  const [stray] = await tables.row(`SELECT min(rowid) FROM ${records.sql} WHERE NOT starts_with(record, '{')`);
  if (keys.length > 0 && stray !== null)
    throw new Fault(`${locate(Number(stray))} is not an object, as the others are. Mend or remove it.`);

  // A struct cannot hold an empty name, or two that differ only in case.
  const together = new Set(new Map(keys.filter(Boolean).map((key) => [key.toLowerCase(), key])).values());
  const members = keys.map((key) => (together.has(key) ? `members.${sqlName(key)}` : member('record', key)));
  const names = keys.length > 0 ? columnNames(keys.map((header, index) => ({ number: index + 1, header }))) : ['value'];
  const raw = await tables.create(`
    SELECT ${names.map((_, index) => `nullif(${sqlUnmarked(`(${members[index] ?? 'record'})::VARCHAR`)}, 'null') AS c${index}`)}
    FROM (SELECT record, ${together.size > 0 ? pick('record', Object.fromEntries([...together].map((key) => [key, 'JSON']))) : 'NULL'} AS members FROM ${records.sql})`);
  const columns = await survey(tables, raw, names);
  const selected = columns.map(
    (column) => `${columnValue(column, settings.decimal ?? '.')} AS ${sqlName(column.name)}`,
  );
  const table = await tables.create(`SELECT ${selected} FROM ${raw.sql}`);
  if (table.rowCount === 1 && options.path === undefined && columns.some(({ isNested }) => isNested))
    await suggestPath(records, file.label, reading);
  await explainText(raw, columns, file.label, reading);
  await Promise.all([tables.drop(raw), tables.drop(records)]);
  const hints = columns.map(({ hasStrings, hasFractions, isNested, isEmpty }) =>
    isNested ? undefined : { notNumbers: hasStrings, hasFractions, isNative: !hasStrings, isEmpty },
  );
  return { label: file.label, table, hints, locate, isShapeless: table.rowCount === 0 };
}
