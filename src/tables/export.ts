import { createReadStream } from 'node:fs';
import { discard } from '../files/folders';
import { sqlName, sqlString } from '../model/tokens/sql-renderer';
import { asText, type Column, isNested, scalarType, scaleOf, type Table } from './table';
import { numbered, parquetScan, QUICK_PARQUET, type Tables } from './tables';

/** Has DuckDB write a scratch file, on all its threads, and streams that file's bytes. */
async function* copyOut(tables: Tables, query: string, options: string): AsyncGenerator<Buffer> {
  const path = tables.scratchFile();
  try {
    await tables.run(`COPY (${query}) TO ${sqlString(path)} (${options})`);
    yield* createReadStream(path, { highWaterMark: 1 << 20 });
  } finally {
    discard(path);
  }
}

/** A query of one text column as lines, exactly as they are. */
export const lines = (tables: Tables, query: string): AsyncGenerator<Buffer> =>
  copyOut(tables, query, "FORMAT csv, HEADER false, QUOTE '', ESCAPE '', NEW_LINE '\\n'");

const CELLS_PER_SLICE = 250_000;

/**
 * The same for a table, a slice of rows at a time: memory stays flat, and the next slices are made while this one
 * is used. `select` is given the slice, as `numbered` rows.
 */
export async function* linesInSlices(
  tables: Tables,
  table: Table,
  select: (slice: string) => string,
): AsyncGenerator<Buffer> {
  const size = Math.ceil(CELLS_PER_SLICE / table.columns.length);
  const ahead: { first: Promise<IteratorResult<Buffer>>; rest: AsyncGenerator<Buffer> }[] = [];
  try {
    for (let start = 0; start < table.rowCount || ahead.length > 0; start += size) {
      if (start < table.rowCount) {
        const slice = `FROM ${numbered(table)} WHERE position >= ${start} AND position < ${start + size}`;
        const rest = lines(tables, select(`(${slice})`));
        const first = rest.next();
        first.catch(() => {});
        ahead.push({ first, rest });
        if (ahead.length < 2) continue;
      }
      const { first, rest } = ahead.shift() as (typeof ahead)[number];
      const { done, value } = await first;
      if (!done) yield value;
      yield* rest;
    }
  } finally {
    await Promise.allSettled(ahead.map(({ rest }) => rest.return(undefined)));
  }
}

/** Excel would run such text as a formula; after an apostrophe it shows it. A signed number is harmless. */
const neutralised = (text: string): string => `
  CASE WHEN (${text})[1] IN ('=', '+', '-', '@', chr(9), chr(13)) AND NOT regexp_full_match(${text}, '[-+][\\d.,]*')
  THEN '''' || ${text} ELSE ${text} END`;

/** Until 1972 some zones' offsets had seconds, which ISO 8601 has no place for. Such a moment is written in UTC. */
function instantText(column: Column): string {
  const [name, text] = [sqlName(column.name), asText(column)];
  return `CASE WHEN ${name} >= TIMESTAMPTZ '1973-01-01' THEN ${text} WHEN NOT regexp_matches(${text}, '[+-]\\d\\d:\\d\\d:\\d\\d$') THEN ${text}
    ELSE timezone('UTC', ${name})::VARCHAR || '+00' END`;
}

function csvValue(column: Column): string {
  const type = scalarType(column.type);
  if (type === 'instant') return instantText(column);
  return type === 'string' ? neutralised(asText(column)) : sqlName(column.name);
}

const csvOptions = (delimiter: string, lineEnd = '\n'): string =>
  `FORMAT csv, HEADER false, DELIMITER ${sqlString(delimiter)}, NEW_LINE '${JSON.stringify(lineEnd).slice(1, -1)}'`;

export function csvRows(tables: Tables, table: Table, delimiter: string, lineEnd?: string): AsyncGenerator<Buffer> {
  return copyOut(tables, `SELECT ${table.columns.map(csvValue)} FROM ${table.sql}`, csvOptions(delimiter, lineEnd));
}

export async function* csv(tables: Tables, table: Table, delimiter: string): AsyncGenerator<Buffer> {
  yield* copyOut(
    tables,
    `SELECT ${table.columns.map(({ name }) => neutralised(sqlString(name)))}`,
    csvOptions(delimiter),
  );
  yield* csvRows(tables, table, delimiter);
}

/** For a program to read, so no text is altered for Excel's sake. */
export function savePlainCsv(tables: Tables, table: Table, path: string): Promise<void> {
  const values = table.columns.map(
    (column) => `${(scalarType(column.type) === 'instant' ? instantText : asText)(column)} AS ${sqlName(column.name)}`,
  );
  return tables.run(`COPY (SELECT ${values} FROM ${table.sql}) TO ${sqlString(path)} (FORMAT csv, HEADER true)`);
}

function jsonValue(column: Column): string {
  const name = sqlName(column.name);
  const type = scalarType(column.type);
  if (type === 'datetime') return `replace(${asText(column)}, ' ', 'T')`;
  if (type === 'instant') return `regexp_replace(replace(${instantText(column)}, ' ', 'T'), '([+-]\\d\\d)$', '\\1:00')`;
  if (column.type === 'DOUBLE' || column.type === 'FLOAT') {
    return `CASE WHEN isfinite(${name}) THEN ${asText(column)}::JSON ELSE to_json(${asText(column)}) END`;
  }
  return type === 'string' ? asText(column) : name;
}

/** SQL for a value's JSON text. */
function jsonText(column: Column): string {
  if (column.type === 'JSON') return `translate(${sqlName(column.name)}, chr(10) || chr(13), '')`;
  if (isNested(column.type)) return asText(column);
  const scale = scaleOf(column.type);
  // With no room for whole digits, DuckDB writes .5, which JSON does not allow.
  if (scale !== undefined && column.type === `DECIMAL(${scale},${scale})`)
    return `regexp_replace(${asText(column)}, '^(-?)\\.', '\\10.')`;
  return scale === undefined ? `to_json(${jsonValue(column)})::VARCHAR` : asText(column);
}

/** Built as text, since DuckDB's own JSON writer passes the numbers of nested values through a double. */
function jsonObject({ columns }: Table): string {
  const members = columns.map((column, index) => {
    const key = sqlString(`${index > 0 ? ',' : ''}${JSON.stringify(column.name)}:`);
    return `${key}, coalesce(${jsonText(column)}, 'null')`;
  });
  return `concat('{', ${members}, '}')`;
}

export const jsonLines = (tables: Tables, table: Table): AsyncGenerator<Buffer> =>
  lines(tables, `SELECT ${jsonObject(table)} FROM ${table.sql}`);

export async function* jsonArray(tables: Tables, table: Table): AsyncGenerator<Buffer> {
  const comma = `CASE WHEN row_number() OVER () < ${table.rowCount} THEN ',' END`;
  yield Buffer.from('[\n');
  yield* lines(tables, `SELECT concat(${jsonObject(table)}, ${comma}) FROM ${table.sql}`);
  yield Buffer.from(']\n');
}

/** Parquet would round these, so they travel as text. */
const isRoundedByParquet = (type: string): boolean => /INTERVAL|HUGEINT|BIGNUM|^BIT|^TIME WITH/.test(type);

const forParquet = ({ columns, sql }: Table): string =>
  `SELECT ${columns.map((column) => `${isRoundedByParquet(column.type) ? asText(column) : sqlName(column.name)} AS ${sqlName(column.name)}`)} FROM ${sql}`;

export const parquet = (tables: Tables, table: Table): AsyncGenerator<Buffer> =>
  copyOut(tables, forParquet(table), 'FORMAT parquet');

export const saveResult = (tables: Tables, table: Table, path: string): Promise<void> =>
  tables.run(`COPY (${forParquet(table)}) TO ${sqlString(path)} (${QUICK_PARQUET})`);

/** Gives back the types that Parquet has no place for. */
export function loadResult(tables: Tables, path: string, columns?: Column[]): Promise<Table> {
  const values = columns?.map(({ name, type }) => {
    const isJsonText = isRoundedByParquet(type) && isNested(type);
    const cast = isRoundedByParquet(type) || /ENUM\(|^TIMESTAMP_|\[\d+\]/.test(type) ? `::${type}` : '';
    return `${sqlName(name)}${isJsonText ? '::JSON' : ''}${cast} AS ${sqlName(name)}`;
  });
  return tables.create(`SELECT ${values ?? '*'} FROM ${parquetScan(path)}`);
}
