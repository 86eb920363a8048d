import { DuckDBListValue, type DuckDBValue } from '@duckdb/node-api';
import { count, Fault, unknown } from '../model/problems';
import { sqlLiteral, sqlName } from '../model/tokens/sql-renderer';
import type { Value } from '../model/value';
import { asText, type Column, isNested, scalarType, type Table } from './table';
import type { Tables } from './tables';

/** A result becomes a list only up to this size; beyond it, it is better joined as a table. */
const MOST_ITEMS = 100_000;

const itemType = ({ type }: Column): string | undefined =>
  type.endsWith('[]') && !isNested(type.slice(0, -2)) ? type.slice(0, -2) : undefined;

/** DuckDB's client drops a byte-order mark from the start of a text, so each is fetched behind another character. */
export const guarded = (text: string): string => `'.' || ${text}`;
export const unguarded = (text: DuckDBValue | undefined): string => String(text).slice(1);

const scalarOf = (text: string | null, { type }: Column): Value =>
  text === null ? null : { type: scalarType(type), text, fromData: true };

function toValue(text: DuckDBValue | undefined, column: Column): Value {
  if (text === null || text === undefined) return null;
  if (!(text instanceof DuckDBListValue)) return scalarOf(unguarded(text), column);
  return { type: 'list', items: text.items.map((item) => toValue(item, { ...column, type: itemType(column) ?? '' })) };
}

export async function readValues(
  tables: Tables,
  table: Omit<Table, 'rowCount'>,
  columns: Column[],
  limit: number,
  start = 0,
): Promise<Value[][]> {
  const { texts: known } = table;
  if (known)
    return [columns.map((column) => scalarOf(known[table.columns.indexOf(column)] ?? null, column))].slice(
      start,
      start + limit,
    );
  const texts = columns.map((column) =>
    itemType(column)
      ? `list_transform(${sqlName(column.name)}, lambda item: ${guarded('item::VARCHAR')})`
      : guarded(asText(column)),
  );
  const rows = await tables.rows(`SELECT ${texts.join(', ')} FROM ${table.sql} LIMIT ${limit} OFFSET ${start}`);
  return rows.map((row) => columns.map((column, index) => toValue(row[index], column)));
}

export function findColumn(table: Table, name: string): Column {
  const column = table.columns.find((candidate) => candidate.name.toLowerCase() === name.toLowerCase());
  if (!column)
    throw new Fault(
      unknown(
        'column',
        name,
        table.columns.map((candidate) => candidate.name),
      ),
    );
  return column;
}

/** One column of a result's only row: null if there is no row. */
export async function onlyValue(tables: Tables, table: Table, name: string, label: string): Promise<Value> {
  const column = findColumn(table, name);
  if (table.rowCount > 1) {
    throw new Fault(
      `${label} needs a result of one row, but there are ${count(table.rowCount, 'row')}. Narrow it down in a sql step.`,
    );
  }
  return (await readValues(tables, table, [column], 1))[0]?.[0] ?? null;
}

/** A whole result as a value: one cell is itself, one column a list, one row a block. */
export async function wholeValue(tables: Tables, table: Table, label: string): Promise<Value> {
  const { columns, rowCount } = table;
  if (rowCount > (columns.length > 1 ? 1 : MOST_ITEMS)) {
    const size = `${count(rowCount, 'row')} and ${count(columns.length, 'column')}`;
    throw new Fault(
      `${label} is a table of ${size}, and a value is needed here. Narrow it down in a sql step, with count(*) for its size.`,
    );
  }
  const rows = await readValues(tables, table, columns, MOST_ITEMS);
  const [first] = rows;
  if (!first) return null;
  if (columns.length > 1)
    return { type: 'block', entries: new Map(columns.map(({ name }, index) => [name, first[index] ?? null])) };
  return rows.length === 1 ? (first[0] ?? null) : { type: 'list', items: rows.map(([value]) => value ?? null) };
}

/** A result of one cell. */
export const tableOf = (tables: Tables, column: string, value: Value): Promise<Table> =>
  tables.create(`SELECT ${value === null ? 'NULL::VARCHAR' : sqlLiteral(value)} AS ${sqlName(column)}`);
