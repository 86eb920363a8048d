import { sqlName } from '../../model/tokens/sql-renderer';
import type { Tables } from '../tables';
import type { Source } from './source';

/** The source without the rows at these ascending indexes. It still names the right place for each of the others. */
export async function withoutRows(source: Source, rows: number[], tables: Tables): Promise<Source> {
  const { sql, columns } = source.table;
  const table = await tables.create(`
    SELECT ${columns.map(({ name }, at) => `c${at} AS ${sqlName(name)}`)} FROM ${sql} AS renamed(${columns.map((_, at) => `c${at}`)})
    WHERE rowid NOT IN (SELECT unnest('[${rows}]'::BIGINT[])) ORDER BY rowid`);
  await tables.drop(source.table);
  const formerRow = (row: number) => rows.reduce((former, gone) => former + Number(gone <= former), row);
  return { ...source, table, locate: (row, column) => source.locate(formerRow(row), column) };
}
