import { count } from '../../model/problems';
import { sqlName, sqlString } from '../../model/tokens/sql-renderer';
import type { Tables } from '../tables';
import { keepsEveryRow, logLeftOut } from './extra-rows';
import { RULE } from './labels';
import type { Reading, Source } from './source';

/** A printed list has a line near its top, so a table without one there is not searched. */
const FIRST_ROWS = 200;

/** The source without the rows at these ascending indexes. It still names the right place for each of the others. */
export async function withoutRows(source: Source, rows: number[], tables: Tables): Promise<Source> {
  const { sql, columns } = source.table;
  const table = await tables.create(`
    SELECT ${columns.map(({ name }, at) => `c${at} AS ${sqlName(name)}`)} FROM ${sql} AS renamed(${columns.map((_, at) => `c${at}`)})
    WHERE rowid NOT IN (SELECT unnest('[${rows}]'::BIGINT[])) ORDER BY renamed.rowid`);
  await tables.drop(source.table);
  const formerRow = (row: number) => rows.reduce((former, gone) => former + Number(gone <= former), row);
  return { ...source, table, locate: (row, column) => source.locate(formerRow(row), column) };
}

/** Leaves out the lines of dashes that part a printed list. */
export async function withoutRules(source: Source, place: string, reading: Reading): Promise<Source> {
  const { sql, columns } = source.table;
  const { tables } = reading;
  if (keepsEveryRow(reading) || columns.length < 2) return source;
  const isRule = `regexp_matches(concat(*COLUMNS(*)), ${sqlString(RULE)})`;
  const renamed = `${sql} AS renamed(${columns.map((_, at) => `c${at}`)})`;
  const rulesIn = async (rows: string) =>
    (await tables.rows(`SELECT rowid FROM ${renamed} WHERE ${rows} AND ${isRule}`)).map(Number);
  if ((await rulesIn(`rowid < ${FIRST_ROWS}`)).length === 0) return source;
  const rules = await rulesIn('true');
  logLeftOut(
    place,
    `${count(rules.length, 'line')} of dashes ${rules.length > 1 ? 'are' : 'is'} left out`,
    'rules',
    reading,
  );
  return withoutRows(source, rules, tables);
}
