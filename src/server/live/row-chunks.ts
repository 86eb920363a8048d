import { linesIn } from '../../files/lines';
import { CHUNK_BYTES, type LiveValue } from '../../model/api/live';
import type { DateSystem } from '../../model/cells/serial-dates';
import { sqlName } from '../../model/tokens/sql-renderer';
import { linesInSlices } from '../../tables/export';
import { asText, type Table } from '../../tables/table';
import type { Tables } from '../../tables/tables';
import type { SheetColumn } from '../../workbook/columns';
import { serialSql } from '../../workbook/serial-sql';

/** Excel's time goes by cells more than by bytes, so even the shortest counts for this much more. */
const BYTES_PER_CELL = 10;

/** SQL for the JSON of what a cell is given. */
function cellJson(column: SheetColumn, dates: DateSystem): string {
  const value = sqlName(column.name);
  const text = `to_json(${asText(column)})::VARCHAR`;
  switch (column.kind) {
    case 'text':
      return text;
    case 'boolean':
      return asText(column);
    case 'number':
      // With no room for whole digits, DuckDB writes .5, which JSON does not allow.
      return /^DECIMAL\((\d+), ?\1\)/.test(column.type) ? `replace(${asText(column)}, '.', '0.')` : asText(column);
    default: {
      const { number, fits } = serialSql(value, column, dates);
      return `CASE WHEN ${fits} THEN (${number})::VARCHAR ELSE ${text} END`;
    }
  }
}

/** The values of these columns, in order, in as many rows at a time as one request should carry. */
export async function* rowChunks(
  columns: SheetColumn[],
  dates: DateSystem,
  rows: Table,
  tables: Tables,
): AsyncGenerator<LiveValue[][]> {
  const positions = new Map(rows.columns.map(({ name }, index) => [name, index]));
  const cells = columns.map(
    (column) => `coalesce(${cellJson({ ...column, name: `c${positions.get(column.name)}` }, dates)}, '""')`,
  );
  const select = (slice: string) => `SELECT concat('[', concat_ws(',', ${cells}), ']') FROM ${slice}`;
  let chunk: string[] = [];
  let weight = 0;
  for await (const lines of linesIn(linesInSlices(tables, rows, select))) {
    for (const line of lines) {
      const more = Buffer.byteLength(line) + BYTES_PER_CELL * columns.length;
      if (weight + more > CHUNK_BYTES && chunk.length > 0) {
        yield JSON.parse(`[${chunk}]`);
        [chunk, weight] = [[], 0];
      }
      chunk.push(line);
      weight += more;
    }
  }
  if (chunk.length > 0) yield JSON.parse(`[${chunk}]`);
}
