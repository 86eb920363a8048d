import type { LocalFile } from '../../files/find';
import { checkUnpackedSize } from '../../files/read';
import { count, Fault } from '../../model/problems';
import { sqlName, sqlString } from '../../model/tokens/sql-renderer';
import type { Column, Table } from '../table';
import { numbered } from '../tables';
import { looksTyped } from '../typing/early';
import { batches, type Csv, type CsvOptions, openCsv, topRecords, widest } from './csv-file';
import { loadDirectly, loadMended, type ShortRows } from './csv-load';
import { type CsvRecord, delimiterInside, isBlank } from './csv-records';
import { loadIfPlain } from './csv-small';
import { EDGE_ROWS, findClosing, keepsEveryRow, logRepeatedHeaders, openingRows } from './extra-rows';
import { chosenRows, columnNames, emptySource, findHeader, type TopRow } from './header';
import { RULE } from './labels';
import { withoutRules } from './leave-out';
import { refuseTooWide } from './limits';
import type { Reading, Source } from './source';
import { withoutTotals } from './totals';

const WIDE_WAY_OUT = 'Check its line ends and the setting delimiter, or export fewer columns.';

const isText = ({ type }: Column): boolean => type === 'VARCHAR';

/** A column under a heading such as 2026 could take a second header for one of its values. */
const isWord = (heading: string | undefined): boolean => heading !== undefined && !looksTyped(heading);

const asTopRow = ({ number, fields }: CsvRecord): TopRow => ({
  number,
  width: fields.length,
  cells: new Map(fields.map((text, index): [number, string] => [index + 1, text]).filter(([, text]) => text.trim())),
});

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
    (await tables.rows(`SELECT * EXCLUDE position FROM ${numbered(table)} ${clause}`)).map((row) =>
      row.map((value) => String(value ?? '')),
    );
  const { rows: closing, total } = findClosing(
    await texts(`WHERE position >= ${table.rowCount - EDGE_ROWS}`),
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

  const repeated = header && header.cells.size > 1 && !keepsEveryRow(reading) ? headings : undefined;
  const isLoaded = (record: CsvRecord) =>
    !header || !(isBlank(record) || repeated?.every((text, index) => text === withoutMark(record.fields[index])));
  const sourceOf = (table: Table, opening: number): Source => ({
    label: file.label,
    table,
    hints: table.columns.map((column) => (isText(column) ? {} : undefined)),
    dialect: csv.delimiter,
    locate: async (row) => `row ${await rowNumber(csv, after, row + opening, isLoaded)} of ${file.label}`,
  });

  let table = header && (await loadIfPlain(csv, header, names, reading));
  if (table) return sourceOf(table, 0);
  if (header && !csv.isSpaced) {
    const typable = names.filter((_, at) => options.isAlone && isWord(header.cells.get(at + 1)));
    const below = top.filter(({ number }) => number > after);
    table = await loadDirectly(csv, after, names, typable, below, reading);
  }
  const short: ShortRows = { rows: 0, first: 0, atEnd: [] };
  table ??= await loadMended(csv, after, names, short, reading);
  // A second header would have kept every column from getting a type.
  if (repeated && table.columns.every(isText)) table = await withoutRepeats(table, repeated, file.label, reading);
  const body = header
    ? await trim(table, header, file.label, reading)
    : { table, opening: 0, closing: 0, total: undefined };
  if (header) warnOfShortRows(short, body.closing, file.label, reading);
  const source = sourceOf(body.table, body.opening);
  return withoutTotals(await withoutRules(source, file.label, reading), body.total, file.label, reading);
}
