import { sqlName } from '../model/tokens/sql-renderer';
import type { ScalarType } from '../model/value';

export interface Column {
  name: string;
  /** As DuckDB writes it: `BIGINT`, `DECIMAL(20,2)`. */
  type: string;
}

/** Rows held in DuckDB. A table never changes once a step has given it as its result. */
export interface Table {
  /** How SQL refers to it. */
  sql: string;
  columns: Column[];
  rowCount: number;
  /** The Parquet file that holds the rows, if `sql` names a view of one. */
  file?: string;
  /** A file of its rows as `strictLine` writes them, if the table is deferred. */
  strictCsv?: string;
  /** The values of its only row as text, if they are at hand without the database. */
  texts?: (string | null)[];
}

/** A type whose values come back unchanged from text, and from Parquet. */
export const isPlain = (type: string): boolean =>
  /^((TINY|SMALL|BIG)INT|INTEGER|DECIMAL\([\d, ]+\)|DOUBLE|BOOLEAN|VARCHAR|DATE|TIME|TIMESTAMP( WITH TIME ZONE)?)$/.test(
    type,
  );

export const isNested = (type: string): boolean => /^(STRUCT|MAP|UNION|TUPLE|VARIANT)\b|\]$|^JSON$/.test(type);

export function scalarType(type: string): ScalarType {
  if (isNested(type)) return 'string';
  if (/^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL|DOUBLE|FLOAT|BIGNUM)/.test(type)) return 'number';
  if (type.startsWith('TIMESTAMP')) return /ZONE|TZ/.test(type) ? 'instant' : 'datetime';
  return ({ BOOLEAN: 'boolean', DATE: 'date', TIME: 'time' } as const)[type] ?? 'string';
}

export const scaleOf = (type: string): number | undefined => {
  const scale = /^DECIMAL\(\d+, ?(\d+)\)$/.exec(type)?.[1];
  return scale === undefined ? undefined : Number(scale);
};

/** SQL for a column's values as text, with nothing lost. Nested values are JSON; `to_json` would round the numbers of what already is. */
export const asText = ({ name, type }: Column): string =>
  isNested(type) && type !== 'JSON' ? `to_json(${sqlName(name)})::VARCHAR` : `${sqlName(name)}::VARCHAR`;

/**
 * The type for exact numbers. It is wider than 18 digits, where ordinary products would overflow,
 * and narrower than 38, where DuckDB rounds a number that it has to combine with a finer one.
 */
export const decimalType = (scale: number, wholeDigits = 0): string =>
  `DECIMAL(${Math.min(38, Math.max(18, wholeDigits) + scale)},${scale})`;

/** Numbers with more decimals than this were computed, not typed: they are doubles, if a double holds them. */
export const MOST_EXACT_DECIMALS = 10;

/** For a type that only a calculation gives: those that later steps and Parquet handle exactly, the best first. */
export function narrowerTypes(type: string): string[] {
  if (type.endsWith('HUGEINT')) return ['BIGINT', 'DECIMAL(38,0)', 'VARCHAR'];
  if (type === '"NULL"') return ['VARCHAR'];
  const scale = type.startsWith('DECIMAL(38') ? scaleOf(type) : undefined;
  return scale === undefined ? [] : [scale === 0 ? 'BIGINT' : decimalType(scale)];
}

/** A view of a file has none. */
export const needsRowIds = (sql: string): boolean => /\browid\b/i.test(sql);
