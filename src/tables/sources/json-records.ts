import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat, writeFile } from 'node:fs/promises';
import type { LocalFile } from '../../files/find';
import { discard } from '../../files/folders';
import { readText } from '../../files/read';
import { Fault, unknown } from '../../model/problems';
import { sqlName, sqlString } from '../../model/tokens/sql-renderer';
import { QueryFault } from '../query-fault';
import type { Table } from '../table';
import { sqlPath, type Tables } from '../tables';
import { emptySource } from './header';
import { explainedJson } from './json-faults';
import { JsonGauge, LONG_ARRAY } from './json-gauge';
import { MOST_GROWTH, marked, withWholeNumbers } from './json-numbers';
import { MOST_COLUMNS } from './limits';

export interface JsonOptions {
  isLines: boolean;
  path: string | undefined;
  encoding: string | undefined;
}

/** DuckDB's own size for the buffer that holds a line. */
const USUAL_BUFFER = 2 ** 24;
const SHAPES_AT_ONCE = 10_000;

/** A struct of an object's members. */
export const pick = (object: string, structure: Record<string, unknown>): string =>
  `json_transform(${object}, ${sqlString(JSON.stringify(structure))})`;

export const member = (object: string, key: string): string =>
  key === '' ? `(${object} -> '/')` : `${pick(object, { [key]: 'JSON' })}.${sqlName(key)}`;

/** Each element of an array, or else the value itself, as a row. Without OFFSET, DuckDB parses the array anew for each chunk of rows. */
const elements = (from: string, value: string): string => `
  SELECT unnest(list) AS record FROM (
    SELECT CASE WHEN starts_with(ltrim(value, E' \\t\\r\\n'), '[')
      THEN ${pick(`'{"all":' || value || '}'`, { all: ['JSON'] })}."all" ELSE [value] END AS list
    FROM (SELECT ${value} AS value FROM ${from}) WHERE value IS NOT NULL OFFSET 0)`;

/** A query that gives at most `most` rows. */
async function* inBatches(tables: Tables, query: string, most: number): AsyncGenerator<unknown[][]> {
  if (most <= SHAPES_AT_ONCE) return yield await tables.rows(query);
  const all = await tables.create(query);
  for (let start = 0; start < all.rowCount; start += SHAPES_AT_ONCE)
    yield await tables.rows(`FROM ${all.sql} WHERE rowid BETWEEN ${start} AND ${start + SHAPES_AT_ONCE - 1}`);
  await tables.drop(all);
}

/** The keys in the order in which they first come, and how many members all records have. */
export async function keysOf(
  tables: Tables,
  records: Table,
  label: string,
): Promise<{ keys: string[]; members: number }> {
  const query = `
    SELECT to_json(keys)::VARCHAR AS shape, first, records
    FROM (SELECT json_keys(record) AS keys, min(rowid) AS first, count(*) AS records FROM ${records.sql} GROUP BY keys)
    WHERE keys IS NOT NULL ORDER BY first`;
  const all = new Set<string>();
  let members = 0;
  for await (const some of inBatches(tables, query, records.rowCount)) {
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
    if (all.size > MOST_COLUMNS) break;
  }
  return { keys: [...all], members };
}

/** DuckDB ends a line only at \n. JSON has no bare \r inside a value, so none is changed. */
async function* forParser(texts: AsyncIterable<string>, gauge: JsonGauge): AsyncGenerator<Buffer> {
  for await (const text of withWholeNumbers(texts)) {
    const bytes = Buffer.from(text.replace(/\r\n?/g, '\n'));
    const fractions = gauge.pass(bytes);
    gauge.refuseLargeDocument();
    yield marked(bytes, fractions);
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

async function parseWhole(path: string, tables: Tables, longestLine?: number): Promise<Table> {
  const { size } = await stat(path);
  const options =
    longestLine === undefined
      ? `format = 'unstructured', maximum_object_size = ${size + 1}`
      : `format = 'newline_delimited', maximum_object_size = ${Math.max(USUAL_BUFFER, Math.min(size, longestLine * MOST_GROWTH) + 1)}`;
  return tables.create(elements(`read_json_objects(${sqlPath(path)}, ${options})`, 'json'));
}

async function descend(tables: Tables, documents: Table, path: string[], label: string): Promise<Table> {
  let records = documents;
  for (const key of path) {
    const { keys } = await keysOf(tables, records, label);
    if (records.rowCount > 0 && !keys.includes(key))
      throw new Fault(`${label}: ${unknown('key', key, keys)}`, { setting: 'path' });
    const inner = await tables.create(elements(records.sql, member('record', key)));
    await tables.drop(records);
    records = inner;
  }
  return records;
}

/** The records of a document such as `{"data": […]}`, if `keys` lead to its one long array: that too is streamed. */
async function streamInner(path: string, keys: string[], label: string, tables: Tables): Promise<Table | undefined> {
  const gauge = new JsonGauge(label, false);
  for await (const bytes of createReadStream(path)) gauge.pass(bytes);
  const { start, end } = gauge.longestArray;
  if (end - start <= LONG_ARRAY) return undefined;
  const [part, standIn] = [tables.scratchFile(), `"${randomUUID()}"`];
  async function* outline() {
    yield* createReadStream(path, { end: start });
    yield standIn;
    yield* createReadStream(path, { start: end });
  }
  try {
    await writeFile(part, outline());
    const found = await descend(tables, await parseWhole(part, tables), keys, label);
    const [first] = await tables.row(`SELECT record::VARCHAR FROM ${found.sql} LIMIT 1`);
    if (found.rowCount !== 1 || first !== standIn) return undefined;
    await writeFile(part, createReadStream(path, { start, end }));
    return await streamArray(part, gauge, tables);
  } catch (error) {
    // The whole document tells what is wrong with it, and where.
    if (error instanceof Fault) return undefined;
    throw error;
  } finally {
    discard(part);
  }
}

/** The setting `path` may be written as JSONPath. */
export const plainPath = (path = ''): string => path.replace(/^\$\.?|\[\*?\]/g, '');

/** Each record as JSON text, in the column `record`. */
export async function readRecords(file: LocalFile, options: JsonOptions, tables: Tables): Promise<Table> {
  const { isLines, encoding } = options;
  const keys = plainPath(options.path).split('.').filter(Boolean);
  const [path, gauge] = [tables.scratchFile(), new JsonGauge(file.label, isLines)];
  await writeFile(path, forParser(readText(file, encoding), gauge), { signal: tables.signal });
  if (gauge.size === 0 && !isLines) throw emptySource(file.label);
  let documents: Table | undefined;
  try {
    if (!isLines && gauge.isLongArray) documents = await streamArray(path, gauge, tables);
    else if (!isLines && keys.length > 0 && gauge.size > LONG_ARRAY) {
      const records = await streamInner(path, keys, file.label, tables);
      if (records) return records;
    }
    documents ??= await parseWhole(path, tables, isLines ? gauge.longestLine : undefined);
  } catch (error) {
    throw await explainedJson(error, path, file.label, isLines);
  } finally {
    discard(path);
  }
  return descend(tables, documents, keys, file.label);
}
