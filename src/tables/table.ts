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
}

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
