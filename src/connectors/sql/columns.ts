import { SPELLINGS } from '../../model/tokens/server-spellings';
import type { ServerDialect } from '../../model/tokens/sql-scanner';
import { asText, type Column, isNested, scalarType, scaleOf, type Table } from '../../tables/table';
import type { Tables } from '../../tables/tables';

export type Kind =
  | ('text' | 'json' | 'blob' | 'uuid' | 'boolean')
  | ('integer' | 'decimal' | 'double' | 'float')
  | ('date' | 'datetime' | 'instant' | 'time')
  /** PostgreSQL's. */
  | 'array'
  /** SQLite's. Both take any value, but the first makes a number of text that looks like one. */
  | ('dynamic' | 'any')
  | 'other';

/** What a column can hold. */
export interface Shape {
  kind: Kind;
  /** Decimals of a number, or of a second. */
  scale?: number;
  /** Characters of a text, or digits of a number. */
  length?: number;
}

export interface ServerColumn extends Shape {
  name: string;
  /** Its type, as the server writes it. */
  declared: string;
}

/** A result's column, and where its values go. */
export interface Loaded {
  source: Column;
  target: ServerColumn;
}

export function shapeOf({ type }: Column): Shape {
  const scalar = scalarType(type);
  if (isNested(type)) return { kind: 'json' };
  if (scalar === 'string') return { kind: ({ BLOB: 'blob', UUID: 'uuid' } as const)[type] ?? 'text' };
  if (scalar !== 'number') return { kind: scalar };
  if (type === 'DOUBLE' || type === 'FLOAT') return { kind: 'double' };
  return /^(DECIMAL|UBIGINT|U?HUGEINT|BIGNUM)/.test(type)
    ? { kind: 'decimal', scale: scaleOf(type) ?? 0 }
    : { kind: 'integer', scale: 0 };
}

export const isTemporal = (kind: Kind): boolean => ['date', 'datetime', 'instant', 'time'].includes(kind);

export const namesOf = (columns: ServerColumn[], dialect: ServerDialect, prefix = ''): string =>
  columns.map(({ name }) => prefix + SPELLINGS[dialect].name(name)).join(', ');

export const declarationsOf = (columns: ServerColumn[], dialect: ServerDialect): string[] =>
  columns.map(({ name, declared }) => `${SPELLINGS[dialect].name(name)} ${declared}`);

export const targetsOf = (columns: Loaded[]): ServerColumn[] => columns.map(({ target }) => target);

/** The shape of each of a result's columns. A decimal's `length` is the most digits that any of its values has. */
export async function shapesOf(tables: Tables, rows: Table, dialect: ServerDialect): Promise<Map<Column, Shape>> {
  const shapes = new Map(rows.columns.map((column) => [column, shapeOf(column)]));
  const decimals = dialect === 'sqlite' ? rows.columns.filter((column) => shapeOf(column).kind === 'decimal') : [];
  const measures = decimals.map((column) => `max(length(trim(replace(${asText(column)}, '.', ''), '-0')))`);
  const lengths = decimals.length > 0 ? await tables.row(`SELECT ${measures} FROM ${rows.sql}`) : [];
  for (const [at, column] of decimals.entries())
    shapes.set(column, { ...shapeOf(column), length: Number(lengths[at]) });
  return shapes;
}
