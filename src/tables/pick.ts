import { sqlName } from '../model/tokens/sql-renderer';
import { Cells, Kind } from './cells';
import { loadCells } from './sources/append';
import type { Table } from './table';
import type { Tables } from './tables';

/** The rows at these indexes, in that order, with one more column at the end that holds `numbers`. */
export async function pickRows(tables: Tables, rows: Table, indexes: number[], numbers: number[]): Promise<Table> {
  const kinds = new Uint8Array(indexes.length).fill(Kind.number);
  const columns = Object.entries({ source: indexes, number: numbers }).map(([name, values]) => ({
    ...{ name, type: 'BIGINT', kinds },
    values: Float64Array.from(values),
  }));
  const picks = await loadCells(tables, new Cells(''), columns, indexes.length);
  return tables.create(`
    SELECT ${rows.columns.map(({ name }, at) => `c${at} AS ${sqlName(name)}`)}, number AS ${sqlName(tables.newName())}
    FROM ${picks.sql} picks JOIN ${rows.sql} AS given(${rows.columns.map((_, at) => `c${at}`)}) ON given.rowid = source
    ORDER BY picks.rowid`);
}
