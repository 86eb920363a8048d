import { Fault } from '../../model/problems';
import type { Kind, ServerColumn, Shape } from './columns';

const KINDS: Record<string, Kind> = {
  ...{ bool: 'boolean', int2: 'integer', int4: 'integer', int8: 'integer', oid: 'integer', numeric: 'decimal' },
  ...{ float4: 'float', float8: 'double', text: 'text', varchar: 'text', bpchar: 'text', uuid: 'uuid', bytea: 'blob' },
  ...{ date: 'date', timestamp: 'datetime', timestamptz: 'instant', time: 'time', json: 'json', jsonb: 'json' },
};

/** From a type's name and category in pg_type, and the number that holds its length or its decimals. */
export function shapeOfType(name: string, category: string, modifier: number): Shape {
  if (name === 'money') return { kind: 'decimal', scale: 2 };
  const kind = category === 'A' ? 'array' : (KINDS[name] ?? 'other');
  if (kind === 'integer') return { kind, scale: 0 };
  if (modifier < 0) return { kind };
  if (kind === 'text') return { kind, length: modifier - 4 };
  if (kind !== 'decimal') return { kind, scale: modifier };
  return { kind, length: (modifier - 4) >> 16, scale: (((modifier - 4) & 0x7ff) ^ 1024) - 1024 };
}

const DECLARED: Partial<Record<Kind, string>> = {
  ...{ boolean: 'boolean', integer: 'bigint', decimal: 'numeric', double: 'double precision', uuid: 'uuid' },
  ...{ date: 'date', datetime: 'timestamp', instant: 'timestamptz', time: 'time', json: 'jsonb', blob: 'bytea' },
};

const LONGEST_NAME = 63;

export function refuseLongName(name: string): void {
  if (Buffer.byteLength(name) > LONGEST_NAME)
    throw new Fault(`PostgreSQL would cut the name "${name}" at ${LONGEST_NAME} bytes. Give it a shorter one.`);
}

/** A numeric has no scale, so that no later load is too fine for it. */
export function columnFor(name: string, { kind }: Shape): ServerColumn {
  refuseLongName(name);
  return { name, kind, declared: DECLARED[kind] ?? 'text' };
}

/** `table` is SQL for its oid. A domain counts as the type that it is made from. */
export const columnsQuery = (table: string): string => `
  SELECT a.attname, coalesce(b.typname, t.typname), t.typcategory, CASE WHEN b.oid IS NULL THEN a.atttypmod ELSE t.typtypmod END,
    format_type(a.atttypid, a.atttypmod) || CASE WHEN a.attcollation <> t.typcollation THEN ' COLLATE ' || a.attcollation::regcollation ELSE '' END
  FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid LEFT JOIN pg_type b ON b.oid = t.typbasetype
  WHERE a.attrelid = ${table} AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`;
