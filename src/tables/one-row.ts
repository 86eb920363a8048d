import { sqlName, sqlString } from '../model/tokens/sql-renderer';
import { unlessRefused } from './query-fault';
import { type Column, isPlain, narrowerTypes, scalarType, type Table } from './table';
import { columnsOf, type Tables } from './tables';
import { guarded, unguarded } from './values';

export type OneRow = Required<Pick<Table, 'columns' | 'texts'>>;

/** With these, a query of single rows may give many or take long, and would then be run twice. Text forgets a collation. */
const NEEDS_TABLE = /\b(range|generate_series|unnest|recursive|union|unpivot|values|collate)\b/i;

const LONGEST_TEXT = 1000;

export const literalsOf = ({ texts }: OneRow): string[] =>
  texts.map((text) => (text === null ? 'NULL' : sqlString(text)));

export function oneRowTable(tables: Tables, row: OneRow, stem?: string): Table {
  const literals = literalsOf(row);
  const values = row.columns.map(({ name, type }, at) => `${literals[at]}::${type} AS ${sqlName(name)}`);
  return { ...row, sql: tables.defer(`SELECT ${values}`, stem), rowCount: 1 };
}

/** An instant's text is in the zone of the run that stored it, so DuckDB has to spell it anew. */
export function storedRow(tables: Tables, columns: Column[], texts: OneRow['texts']): Table {
  const table = oneRowTable(tables, { columns, texts });
  return columns.some(({ type }) => scalarType(type) === 'instant') ? { ...table, texts: undefined } : table;
}

/** The column as a table would have it, if that is plain to see from its only value. */
function settled({ name, type }: Column, text: string | null): Column | undefined {
  const [narrower] = narrowerTypes(type);
  const fits = narrower ? !/^-?\d{19}/.test(text ?? '') : isPlain(type);
  return fits && (text?.length ?? 0) <= LONGEST_TEXT ? { name, type: narrower ?? type } : undefined;
}

/** The result of a query that reads only single rows, if that is one plain row too. Any other, and any fault, is left to `create`. */
export async function queryOneRow(tables: Tables, query: string): Promise<OneRow | undefined> {
  const inputs = tables.deferred.withClause(query);
  if (inputs === undefined || NEEDS_TABLE.test(query)) return undefined;
  const sql = `${inputs} SELECT *, ${guarded('COLUMNS(*)::VARCHAR')} FROM (${query}\n) LIMIT 2`;
  const result = await unlessRefused(tables.connect((connection) => connection.run(sql)));
  if (result?.rowCount !== 1) return undefined;
  const [chunk, width] = [result.getChunk(0), result.columnCount / 2];
  const given = columnsOf(result).slice(0, width);
  const texts = given.map((_, at) => {
    const text = chunk.getColumnVector(width + at).getItem(0);
    return text === null ? null : unguarded(text);
  });
  const columns = given.flatMap((column, at) => settled(column, texts[at] ?? null) ?? []);
  return columns.length === width ? { columns, texts } : undefined;
}
