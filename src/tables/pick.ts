import { sqlName } from '../model/tokens/sql-renderer';
import { Cells, Kind } from './cells';
import { loadCells } from './sources/append';
import type { Table } from './table';
import { numbered, type Tables } from './tables';

/** The rows at these indexes, in that order, with one more column at the end that holds `numbers`. */
export async function pickRows(tables: Tables, rows: Table, indexes: number[], numbers: number[]): Promise<Table> {
  const cells = new Cells('');
  for (const [row, index] of indexes.entries()) {
    cells.set(row, 0, Kind.number, index);
    cells.set(row, 1, Kind.number, numbers[row] as number);
  }
  const columns = ['source', 'number'].map((name, number) => ({ name, type: 'BIGINT', number }));
  const picks = await loadCells(tables, cells, columns, cells.rowNumbers);
  return tables.create(`
    SELECT ${rows.columns.map(({ name }, at) => `c${at} AS ${sqlName(name)}`)}, number AS ${sqlName(tables.newName())}
    FROM ${picks.sql} picks JOIN ${numbered(rows)} ON position = source
    ORDER BY picks.rowid`);
}
