import { linesIn } from '../files/lines';
import { cellName } from '../model/address';
import { Fault } from '../model/problems';
import type { Cells } from '../tables/cells';
import { linesInSlices } from '../tables/export';
import { keyText } from '../tables/keys';
import { asText, scalarType, type Table } from '../tables/table';
import type { Tables } from '../tables/tables';
import type { SheetColumn } from './columns';
import type { EditColumn } from './port';

/** SQL for a value's text, as far as a cell keeps it. */
function inSheet(column: SheetColumn, name: string): string {
  if (scalarType(column.type) === 'instant') return `date_trunc('millisecond', ${name}::TIMESTAMP)::VARCHAR`;
  return asText({ ...column, name });
}

/** One spelling for a value that is given and for the cell that holds it. An id is the same as a number and as text. */
function spelled(text: string, kind: string): string {
  if (kind === 'number') return String(Number(text));
  if (kind !== 'datetime' && kind !== 'time') return text;
  return text
    .replace(/(\.\d{3})\d+$/, '$1')
    .replace(/(\.\d*[1-9])0+$|\.0+$/, '$1')
    .replace(/ 00:00:00$/, '');
}

export interface Matches {
  /** For each given row, the sheet's row that has its key, or 0. */
  rows: Int32Array;
  /** Whether that row lacks any of its values. */
  differs: Uint8Array;
}

/** Finds the given rows among a table's cells. `compared` may leave out all but the key's columns. */
export async function matchRows(
  cells: Cells,
  key: EditColumn[],
  compared: EditColumn[],
  rows: Table,
  tables: Tables,
): Promise<Matches> {
  const columns = [...key, ...compared];
  const held = (index: number, { was = 0 }: EditColumn) => {
    const value = cells.scalar(index, was);
    return value ? spelled(value.text, value.type) : '';
  };
  const indexes = new Map<string, number>();
  const twins = new Map<string, number>();
  for (let index = 0; index < cells.rowNumbers.length; index++) {
    const id = key.map((column) => held(index, column)).join('\0');
    (indexes.has(id) ? twins : indexes).set(id, index);
  }
  const values = columns.map(({ values: column }) => {
    const own = column as SheetColumn;
    return inSheet(own, `c${rows.columns.findIndex(({ name }) => name === own.name)}`);
  });
  const matches = { rows: new Int32Array(rows.rowCount), differs: new Uint8Array(rows.rowCount) };
  let row = 0;
  for await (const lines of linesIn(
    linesInSlices(tables, rows, (slice) => `SELECT to_json([${values}])::VARCHAR FROM ${slice}`),
  )) {
    for (const line of lines) {
      const given = (JSON.parse(line) as (string | null)[]).map((text, at) =>
        text ? spelled(text, columns[at]?.values?.kind ?? '') : '',
      );
      const id = given.slice(0, key.length).join('\0');
      const index = indexes.get(id);
      if (twins.has(id)) {
        const places = [index, twins.get(id)].map((at = 0) =>
          cellName(cells.sheet, cells.rowNumbers[at] ?? 0, key[0]?.was ?? 1),
        );
        throw new Fault(
          `${places.join(' and ')} both have the key ${keyText(key, given)}. Remove one of those rows, or add a column to the key.`,
          {
            setting: 'key',
          },
        );
      }
      if (index !== undefined) {
        matches.rows[row] = cells.rowNumbers[index] ?? 0;
        matches.differs[row] = Number(compared.some((column, at) => held(index, column) !== given[key.length + at]));
      }
      row++;
    }
  }
  return matches;
}
