import { count } from '../../model/problems';
import { sqlName, sqlString } from '../../model/tokens/sql-renderer';
import { numbered, type Tables } from '../tables';
import { keepsEveryRow, logLeftOut } from './extra-rows';
import { RULE } from './labels';
import type { Reading, Source } from './source';

/** A printed list has a line near its top, so a table without one there is not searched. */
const FIRST_ROWS = 200;

/** The source without the rows at these ascending indexes. It still names the right place for each of the others. */
export async function withoutRows(source: Source, rows: number[], tables: Tables): Promise<Source> {
  const { columns } = source.table;
  const table = await tables.create(`
    SELECT ${columns.map(({ name }, at) => `c${at} AS ${sqlName(name)}`)} FROM ${numbered(source.table)} AS numbered
    WHERE numbered.position NOT IN (SELECT unnest('[${rows}]'::BIGINT[])) ORDER BY numbered.position`);
  await tables.drop(source.table);
  const formerRow = (row: number) => rows.reduce((former, gone) => former + Number(gone <= former), row);
  return { ...source, table, locate: (row, column) => source.locate(formerRow(row), column) };
}

/** Leaves out the lines of dashes that part a printed list. */
export async function withoutRules(source: Source, place: string, reading: Reading): Promise<Source> {
  const { columns } = source.table;
  const { tables } = reading;
  if (keepsEveryRow(reading) || columns.length < 2) return source;
  const isRule = `regexp_matches(concat(*COLUMNS(* EXCLUDE position)), ${sqlString(RULE)})`;
  const rulesIn = async (rows: string) =>
    (await tables.rows(`SELECT position FROM ${numbered(source.table)} WHERE ${rows} AND ${isRule}`)).map(Number);
  if ((await rulesIn(`position < ${FIRST_ROWS}`)).length === 0) return source;
  const rules = await rulesIn('true');
  logLeftOut(
    place,
    `${count(rules.length, 'line')} of dashes ${rules.length > 1 ? 'are' : 'is'} left out`,
    'rules',
    reading,
  );
  return withoutRows(source, rules, tables);
}
