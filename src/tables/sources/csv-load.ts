import { stat, writeFile } from 'node:fs/promises';
import { discard } from '../../files/folders';
import { isGzipped, readText } from '../../files/read';
import { count, Fault } from '../../model/problems';
import { sqlName, sqlString } from '../../model/tokens/sql-renderer';
import { unlessRefused } from '../query-fault';
import type { Table } from '../table';
import { sqlPath, type Tables } from '../tables';
import { type Conversion, earlyConversions } from '../typing/early';
import { batches, type Csv } from './csv-file';
import { type CsvRecord, isBlank, LONGEST_ROW } from './csv-records';
import { EDGE_ROWS } from './extra-rows';
import { isRule } from './labels';
import { refuseTooSparse } from './limits';
import type { Reading } from './source';

/** In bytes: a character may take three, and each value gains quotes. */
const LONGEST_MENDED_ROW = 4 * LONGEST_ROW;

/** In a smaller file, looking at the first rows apart takes longer than it saves. */
const LARGE_FILE = 4 << 20;
const SAMPLE_ROWS = 2000;

interface Layout {
  paths: string[];
  delimiter: string;
  skip: number;
  names: string[];
  keepsBlankRows?: boolean;
  isMended?: boolean;
  /** SQL for further columns. */
  more?: string[];
}

function query(
  { paths, delimiter, skip, names, keepsBlankRows, isMended, more = [] }: Layout,
  conversions?: Map<string, Conversion>,
): string {
  const columns = names.map((_, index) => `c${index}`);
  const anyFilled = `coalesce(${columns.map((column) => `nullif(ltrim(${column}, ' \t\u00a0'), '')`)}) IS NOT NULL`;
  // Most rows are settled by their first byte, which is far quicker than trimming.
  const isFilled = `CASE WHEN c0 BETWEEN '!' AND '~' THEN true ELSE ${anyFilled} END`;
  // DuckDB would take a \r inside the first row's quotes for the line end.
  const lineOptions = isMended
    ? `new_line = '\\n', max_line_size = ${LONGEST_MENDED_ROW}`
    : `max_line_size = ${LONGEST_ROW}`;
  const values = names.map(
    (name, index) => `${conversions?.get(name)?.(`c${index}`) ?? `c${index}`} AS ${sqlName(name)}`,
  );
  return `
    SELECT ${[...values, ...more]}
    FROM read_csv([${paths.map(sqlPath)}], auto_detect = false, header = false, skip = ${skip}, compression = 'none',
      delim = ${sqlString(delimiter)}, quote = '"', escape = '"', ${lineOptions}, hive_partitioning = false,
      columns = {${columns.map((column) => `${column}: 'VARCHAR'`)}})
    ${keepsBlankRows ? '' : `WHERE ${isFilled}`}`;
}

export const strictLine = (fields: string[], width: number): string =>
  `${Array.from({ length: width }, (_, index) => `"${fields[index]?.replaceAll('"', '""') ?? ''}"`)}\n`;

/** A query of files of such lines. */
export const strictRows = (layout: Pick<Layout, 'paths' | 'names' | 'keepsBlankRows' | 'more'>): string =>
  query({ ...layout, delimiter: ',', skip: 0, isMended: true });

/** The rows with fewer values than the header. */
export interface ShortRows {
  rows: number;
  first: number;
  /** For each of the file's last rows, whether it is one. */
  atEnd: boolean[];
}

/** The rows below the header as strict CSV: short ones filled up, long ones refused. */
async function* mended(
  csv: Csv,
  after: number,
  width: number,
  short: ShortRows,
  { tables, settings }: Reading,
): AsyncGenerator<string> {
  const mend = (record: CsvRecord): string => {
    const { number, fields } = record;
    if (fields.slice(width).some((field) => field.trim() !== '')) {
      throw new Fault(
        `row ${number} of ${csv.file.label} has ${count(fields.length, 'value')}, but the header has ${width}. ` +
          `Put quotes round a value that holds the delimiter, or set header or delimiter if they were misjudged.`,
      );
    }
    if (!isBlank(record)) {
      const isShort = fields.length < width && !isRule(fields);
      if (isShort && short.rows++ === 0) short.first = number;
      if (short.atEnd.push(isShort) > EDGE_ROWS) short.atEnd.shift();
    }
    return strictLine(fields, width);
  };
  const keepsBlankRows = settings.header === 'no';
  let [rows, values] = [0, 0];
  for await (const records of batches(csv)) {
    tables.signal.throwIfAborted();
    const kept = records.filter((record) => record.number > after && (keepsBlankRows || !isBlank(record)));
    rows += kept.length;
    values += kept.reduce((sum, { fields }) => sum + fields.length, 0);
    refuseTooSparse(rows, width, values, csv.file.label);
    yield kept.map(mend).join('');
  }
}

export async function loadMended(
  csv: Csv,
  after: number,
  names: string[],
  short: ShortRows,
  reading: Reading,
): Promise<Table> {
  const path = reading.tables.scratchFile();
  await writeFile(path, mended(csv, after, names.length, short, reading));
  const table = await reading.tables.create(
    strictRows({ paths: [path], names, keepsBlankRows: reading.settings.header === 'no' }),
  );
  discard(path);
  return table;
}

/** Undefined if DuckDB refuses the file, or starts at another row: it miscounts those it skips where line ends are mixed. */
async function loadAsText(tables: Tables, sql: string, top: CsvRecord[]): Promise<Table | undefined> {
  const table = await unlessRefused(tables.create(sql));
  if (!table) return undefined;
  const loaded = await tables.rows(`FROM ${table.sql} LIMIT ${Math.max(1, top.length)}`);
  const isSame = (row: unknown[], at: number) =>
    row.every((value, column) => (value ?? '') === top[at]?.fields[column]);
  if (loaded.length === top.length && loaded.every(isSame)) return table;
  await tables.drop(table);
  return undefined;
}

/**
 * Has DuckDB read the file itself, if it can. `top` are the first rows below the header.
 * Of the columns that are `typable`, those of a large file that keep one plain form throughout come with their type.
 */
export async function loadDirectly(
  { file, encoding, delimiter }: Csv,
  after: number,
  names: string[],
  typable: string[],
  top: CsvRecord[],
  reading: Reading,
): Promise<Table | undefined> {
  const { tables } = reading;
  const load = (path: string) => loadUtf8({ paths: [path], delimiter, skip: after, names }, typable, top, reading);
  if (encoding === undefined && !isGzipped(file)) return load(file.path);
  const copy = tables.scratchFile();
  await writeFile(copy, readText(file, encoding), { signal: tables.signal });
  return load(copy).finally(() => discard(copy));
}

async function loadUtf8(
  layout: Layout,
  typable: string[],
  top: CsvRecord[],
  reading: Reading,
): Promise<Table | undefined> {
  const { tables } = reading;
  const {
    paths: [path = ''],
    names,
  } = layout;
  if (typable.length > 0 && (await stat(path)).size > LARGE_FILE) {
    const sample = await loadAsText(tables, `${query(layout)} LIMIT ${SAMPLE_ROWS}`, top);
    if (!sample) return undefined;
    const conversions = await earlyConversions(sample, reading);
    await tables.drop(sample);
    for (const name of new Set(names).difference(new Set(typable))) conversions.delete(name);
    tables.makeRoom();
    const typed = conversions.size > 0 && (await unlessRefused(tables.createInFile(query(layout, conversions))));
    if (typed) return typed;
  }
  return loadAsText(tables, query(layout), top);
}
