import type { LocalFile } from '../../files/find';
import { Fault } from '../../model/problems';
import { sqlName } from '../../model/tokens/sql-renderer';
import type { Table } from '../table';
import { columnNames, plainName } from './header';
import { columnValue, type JsonColumn, survey } from './json-columns';
import { sqlUnmarked } from './json-numbers';
import { type JsonOptions, keysOf, member, pick, readRecords } from './json-records';
import { refuseTooSparse, refuseTooWide } from './limits';
import type { Reading, Source } from './source';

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
  const records = await readRecords(file, options, tables);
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
