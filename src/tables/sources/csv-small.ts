import { statSync, writeFileSync } from 'node:fs';
import { isGzipped } from '../../files/read';
import type { Table } from '../table';
import { batches, type Csv } from './csv-file';
import { strictLine, strictRows } from './csv-load';
import { isBlank } from './csv-records';
import { EDGE_ROWS, findClosing, openingRows } from './extra-rows';
import type { TopRow } from './header';
import { isRule } from './labels';
import type { Reading } from './source';
import { haveNoSuspects } from './suspects';

const SMALL_FILE = 64 << 10;

function isAllData(rows: string[][], header: TopRow, width: number, reading: Reading): boolean {
  const quiet = { ...reading, log() {} };
  // A byte-order mark or quotes may stand before a repeated header, so its last cell tells.
  const isOdd = (fields: string[]) =>
    fields.length !== width || fields.at(-1)?.trim() === header.cells.get(width)?.trim() || isRule(fields);
  return (
    header.cells.size === width &&
    !rows.some(isOdd) &&
    haveNoSuspects(rows) &&
    openingRows(rows.slice(0, EDGE_ROWS), '', quiet) + findClosing(rows.slice(-EDGE_ROWS), () => '', quiet).rows === 0
  );
}

/**
 * A small file with nothing but data below its header, as most are. It needs none of the ten queries that tidy a table,
 * and in a stack not even a table. Undefined for any other file.
 */
export async function loadIfPlain(
  csv: Csv,
  header: TopRow,
  names: string[],
  reading: Reading,
): Promise<Table | undefined> {
  if (isGzipped(csv.file) || statSync(csv.file.path).size > SMALL_FILE) return undefined;
  const records = (await Array.fromAsync(batches(csv, SMALL_FILE))).flat();
  const rows = records
    .filter((record) => record.number > header.number && !isBlank(record))
    .map(({ fields }) => fields);
  if (rows.length === 0 || !isAllData(rows, header, names.length, reading)) return undefined;
  const strictCsv = reading.tables.scratchFile();
  writeFileSync(strictCsv, rows.map((fields) => strictLine(fields, names.length)).join(''));
  return {
    sql: reading.tables.defer(strictRows({ paths: [strictCsv], names, keepsBlankRows: true })),
    columns: names.map((name) => ({ name, type: 'VARCHAR' })),
    rowCount: rows.length,
    strictCsv,
  };
}
