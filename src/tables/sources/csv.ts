import { rm, writeFile } from 'node:fs/promises';
import type { LocalFile } from '../../files/find';
import { checkUnpackedSize, isGzipped } from '../../files/read';
import { count, Fault } from '../../model/problems';
import { sqlName, sqlString } from '../../model/tokens/sql-renderer';
import { QueryFault } from '../query-fault';
import type { Table } from '../table';
import { sqlPath, type Tables } from '../tables';
import { batches, type Csv, type CsvOptions, openCsv, topRecords, widest } from './csv-file';
import { type CsvRecord, delimiterInside, isBlank, LONGEST_ROW } from './csv-records';
import { EDGE_ROWS, findClosing, keepsEveryRow, logRepeatedHeaders, openingRows } from './extra-rows';
import { chosenRows, columnNames, emptySource, findHeader, type TopRow } from './header';
import { isRule, RULE } from './labels';
import { withoutRules } from './leave-out';
import { refuseTooSparse, refuseTooWide } from './limits';
import type { Reading, Source } from './source';
import { withoutTotals } from './totals';

/** In bytes: a character may take three, and each value gains quotes. */
const LONGEST_MENDED_ROW = 4 * LONGEST_ROW;
const WIDE_WAY_OUT = 'Check its line ends and the setting delimiter, or export fewer columns.';

const asTopRow = ({ number, fields }: CsvRecord): TopRow => ({
  number,
  width: fields.length,
  cells: new Map(fields.map((text, index): [number, string] => [index + 1, text]).filter(([, text]) => text.trim())),
});

function load(
  tables: Tables,
  path: string,
  delimiter: string,
  skip: number,
  names: string[],
  keepsBlankRows: boolean,
  isMended = false,
): Promise<Table> {
  const columns = names.map((_, index) => `c${index}`);
  const anyFilled = `coalesce(${columns.map((column) => `nullif(ltrim(${column}, ' \t\u00a0'), '')`)}) IS NOT NULL`;
  // Most rows are settled by their first byte, which is far quicker than trimming.
  const isFilled = `CASE WHEN c0 BETWEEN '!' AND '~' THEN true ELSE ${anyFilled} END`;
  // DuckDB would take a \r inside the first row's quotes for the line end.
  const lineOptions = isMended
    ? `new_line = '\\n', max_line_size = ${LONGEST_MENDED_ROW}`
    : `max_line_size = ${LONGEST_ROW}`;
  return tables.create(`
    SELECT ${names.map((name, index) => `${columns[index]} AS ${sqlName(name)}`)}
    FROM read_csv(${sqlPath(path)}, auto_detect = false, header = false, skip = ${skip}, compression = 'none',
      delim = ${sqlString(delimiter)}, quote = '"', escape = '"', ${lineOptions}, hive_partitioning = false,
      columns = {${columns.map((column) => `${column}: 'VARCHAR'`)}})
    ${keepsBlankRows ? '' : `WHERE ${isFilled}`}`);
}

/** The rows with fewer values than the header. */
interface ShortRows {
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
    return `${Array.from({ length: width }, (_, index) => `"${fields[index]?.replaceAll('"', '""') ?? ''}"`)}\n`;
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

async function loadMended(
  csv: Csv,
  after: number,
  names: string[],
  short: ShortRows,
  reading: Reading,
): Promise<Table> {
  const path = reading.tables.scratchFile();
  await writeFile(path, mended(csv, after, names.length, short, reading));
  const table = await load(reading.tables, path, ',', 0, names, reading.settings.header === 'no', true);
  await rm(path);
  return table;
}

/** Undefined if DuckDB refuses the file, or starts at another row: it miscounts those it skips where line ends are mixed. */
async function loadDirectly(
  csv: Csv,
  after: number,
  names: string[],
  top: CsvRecord[],
  tables: Tables,
): Promise<Table | undefined> {
  const table = await load(tables, csv.file.path, csv.delimiter, after, names, false).catch((error) => {
    if (error instanceof QueryFault) return undefined;
    throw error;
  });
  if (!table) return undefined;
  const loaded = await tables.rows(`FROM ${table.sql} LIMIT ${Math.max(1, top.length)}`);
  const isSame = (row: unknown[], at: number) =>
    row.every((value, column) => (value ?? '') === top[at]?.fields[column]);
  if (loaded.length === top.length && loaded.every(isSame)) return table;
  await tables.drop(table);
  return undefined;
}

/** The file's number for a row of the table. */
async function rowNumber(
  csv: Csv,
  after: number,
  row: number,
  isLoaded: (record: CsvRecord) => boolean,
): Promise<number> {
  let remaining = row;
  for await (const records of batches(csv)) {
    for (const record of records) {
      if (record.number > after && isLoaded(record) && remaining-- === 0) return record.number;
    }
  }
  return after + row + 1;
}

/** Where files were joined, a byte-order mark may stand before the header. */
const withoutMark = (text = ''): string => text.replace(/^\ufeff"?(.*?)"?$/s, '$1');

async function withoutRepeats(table: Table, headings: string[], label: string, reading: Reading): Promise<Table> {
  const { tables } = reading;
  const tests = table.columns.map(({ name }, index) => {
    const text = headings[index] ?? '';
    const spellings = index > 0 ? [text] : [text, `\ufeff${text}`, `\ufeff"${text}"`];
    return `coalesce(${sqlName(name)}, '') IN (${spellings.map(sqlString)})`;
  });
  // Two columns rule out nearly every file, and are quicker to plan than a thousand.
  const [likely] = await tables.row(`SELECT count(*) FROM ${table.sql} WHERE ${tests.slice(0, 2).join(' AND ')}`);
  if (likely === 0n) return table;
  const kept = await tables.create(`FROM ${table.sql} WHERE false IN (${tests})`);
  await tables.drop(table);
  logRepeatedHeaders(table.rowCount - kept.rowCount, label, reading);
  return kept;
}

/** Takes out the rows at both ends that are no data, and the nameless empty columns that a trailing delimiter gives. */
async function trim(table: Table, header: TopRow, label: string, reading: Reading) {
  const { tables } = reading;
  const texts = async (clause: string) =>
    (await tables.rows(`FROM ${table.sql} ${clause}`)).map((row) => row.map((value) => String(value ?? '')));
  const { rows: closing, total } = findClosing(
    await texts(`AS renamed(${table.columns.map((_, at) => `c${at}`)}) WHERE rowid >= ${table.rowCount - EDGE_ROWS}`),
    () => label,
    reading,
  );
  const end = table.rowCount - closing;
  const opening = openingRows(await texts(`LIMIT ${Math.min(end, EDGE_ROWS)}`), label, reading);
  const nameless = table.columns.filter((_, index) => !header.cells.has(index + 1));
  const counts =
    nameless.length > 0
      ? await tables.row(
          `SELECT ${nameless.map(({ name }) => `count(nullif(trim(regexp_replace(${sqlName(name)}, ${sqlString(RULE)}, '')), ''))`)} FROM ${table.sql}`,
        )
      : [];
  const kept = table.columns.filter((column) => counts[nameless.indexOf(column)] !== 0n);
  if (opening + closing === 0 && kept.length === table.columns.length) return { table, opening, closing, total };
  const trimmed = await tables.create(
    `SELECT ${kept.map(({ name }) => sqlName(name))} FROM ${table.sql} LIMIT ${end - opening} OFFSET ${opening}`,
  );
  await tables.drop(table);
  return {
    table: trimmed,
    opening,
    closing,
    total: total && kept.map((column) => total[table.columns.indexOf(column)] ?? ''),
  };
}

function warnOfShortRows({ rows, first, atEnd }: ShortRows, closing: number, label: string, { log }: Reading): void {
  const kept = rows - atEnd.slice(atEnd.length - closing).filter(Boolean).length;
  if (kept === 0) return;
  log(
    'warning',
    `${label} has ${count(kept, 'row')} with fewer values than the header, from row ${first}. The missing ones are empty.`,
  );
}

function refuseWrappedRows(top: CsvRecord[], header: TopRow, label: string): void {
  const inside = delimiterInside(
    top.filter(({ number }) => number >= header.number).map(({ fields }) => fields[0] ?? ''),
  );
  if (!inside) return;
  throw new Fault(
    `each row of ${label} is one quoted value with ${JSON.stringify(inside)} inside, as when Excel saves a file that it opened in one column. ` +
      'Use the original file, or set delimiter: comma if it does have one column.',
  );
}

export async function csvSource(file: LocalFile, options: CsvOptions, reading: Reading): Promise<Source> {
  const { tables } = reading;
  await checkUnpackedSize(file, tables.signal);
  const csv = await openCsv(file, options);
  const top = await topRecords(csv, chosenRows(reading)?.[0] ?? 0);
  for (const { fields } of top) refuseTooWide(fields.findLastIndex(Boolean) + 1, file.label, WIDE_WAY_OUT);
  const header = findHeader(top.map(asTopRow), file.label, reading);
  if (top.length === 0) throw emptySource(file.label);
  const after = header?.number ?? Number(csv.namesDelimiter);
  const headings = top.find(({ number }) => number === header?.number)?.fields;
  const width = header && headings ? Math.max(headings.length, ...header.cells.keys()) : await widest(csv);
  refuseTooWide(width, file.label, WIDE_WAY_OUT);
  if (header && width === 1 && options.delimiter === undefined) refuseWrappedRows(top, header, file.label);
  csv.isSpaced = width > 1 && headings?.every((text, index) => text.startsWith(' ') === index > 0);
  const names = columnNames(
    Array.from({ length: width }, (_, index) => ({ number: index + 1, header: header?.cells.get(index + 1) })),
  );

  let table: Table | undefined;
  if (header && csv.encoding === undefined && !isGzipped(file) && !csv.isSpaced) {
    table = await loadDirectly(
      csv,
      after,
      names,
      top.filter(({ number }) => number > after),
      tables,
    );
  }
  const short: ShortRows = { rows: 0, first: 0, atEnd: [] };
  table ??= await loadMended(csv, after, names, short, reading);
  const repeated = header && header.cells.size > 1 && !keepsEveryRow(reading) ? headings : undefined;
  if (repeated) table = await withoutRepeats(table, repeated, file.label, reading);
  const body = header
    ? await trim(table, header, file.label, reading)
    : { table, opening: 0, closing: 0, total: undefined };
  if (header) warnOfShortRows(short, body.closing, file.label, reading);
  const isLoaded = (record: CsvRecord) =>
    !header || !(isBlank(record) || repeated?.every((text, index) => text === withoutMark(record.fields[index])));
  const source: Source = {
    label: file.label,
    table: body.table,
    hints: body.table.columns.map(() => ({})),
    dialect: csv.delimiter,
    locate: async (row) => `row ${await rowNumber(csv, after, row + body.opening, isLoaded)} of ${file.label}`,
  };
  return withoutTotals(await withoutRules(source, file.label, reading), body.total, file.label, reading);
}
