import type { FieldPacket } from 'mysql2';
import type { Kind, ServerColumn, Shape } from './columns';
import type { Incoming } from './receive';
import type { Unsettled } from './settle';

const KINDS: [RegExp, Kind][] = [
  [/^((tiny|small|medium|big)?int|year|bit)$/, 'integer'],
  [/^decimal$/, 'decimal'],
  [/^double$/, 'double'],
  [/^float$/, 'float'],
  [/char$|text$|^enum$|^set$/, 'text'],
  [/blob$|binary$/, 'blob'],
  [/^json$/, 'json'],
  [/^date$/, 'date'],
  [/^datetime$/, 'datetime'],
  [/^timestamp$/, 'instant'],
  [/^time$/, 'time'],
];

/** From a row of SHOW FULL COLUMNS. */
export function describedColumn([name, written, collation]: (string | null)[]): ServerColumn {
  const [, type = '', first, second] = /^(\w+)(?:\((\d+)(?:,(\d+))?\))?/.exec(written ?? '') ?? [];
  const kind = KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? 'other';
  const numberOf = (digits: string | undefined) => (digits === undefined ? undefined : Number(digits));
  const scale = ['datetime', 'instant', 'time'].includes(kind)
    ? Number(first ?? 0)
    : numberOf(kind === 'integer' ? '0' : second);
  // Unless it is declared NULL, a server may make a TIMESTAMP that takes the present time for no value.
  const declared = `${written}${collation ? ` COLLATE ${collation}` : ''}${kind === 'instant' ? ' NULL' : ''}`;
  return { name: String(name), kind, scale, length: numberOf(first), declared };
}

const DECLARED: Partial<Record<Kind, string>> = {
  ...{ boolean: 'BOOLEAN', integer: 'BIGINT', double: 'DOUBLE', json: 'JSON', blob: 'LONGBLOB' },
  ...{ date: 'DATE', datetime: 'DATETIME(6)', instant: 'TIMESTAMP(6) NULL', time: 'TIME(6)' },
};

const LONGEST_KEY = 255;

/** `collation` is the database's own, if that holds every character. */
export function columnFor(name: string, { kind, scale = 0 }: Shape, isKey: boolean, collation: string): ServerColumn {
  if (kind === 'decimal') return { name, kind, scale, declared: `DECIMAL(38,${Math.min(scale, 30)})` };
  const declared = DECLARED[kind];
  if (declared) return { name, kind, declared: isKey ? declared.replace(' NULL', '') : declared };
  return isKey
    ? { name, kind: 'text', length: LONGEST_KEY, declared: `VARCHAR(${LONGEST_KEY}) COLLATE utf8mb4_bin` }
    : { name, kind: 'text', declared: `LONGTEXT COLLATE ${collation}` };
}

/** The protocol's numbers for types. */
const TYPE = {
  ...{ decimal: [0, 246], integer: [1, 2, 3, 8, 9, 13], float: [4], double: [5], instant: [7], date: [10, 14] },
  ...{ time: [11], datetime: [12], bit: [16], json: [245], null: [6] },
};
const BINARY = 63;
const UNSIGNED = 32;

export type Arrival = Incoming & { unsettled?: Unsettled; isBits?: boolean };

export function arrivalOf(field: FieldPacket): Arrival {
  const { name, columnType = 0, columnLength = 0, decimals, characterSet, flags, extendedFormat } = field;
  const type = (Object.keys(TYPE) as (keyof typeof TYPE)[]).find((each) => TYPE[each].includes(columnType));
  const tentative = (...kinds: Kind[]): Arrival => ({ name, kind: 'text', unsettled: { kinds, scale: decimals } });
  if (type === 'bit') return { ...tentative(columnLength === 1 ? 'boolean' : 'integer', 'decimal'), isBits: true };
  if (columnType === 1 && columnLength === 1) return tentative('boolean', 'integer');
  if (columnType === 8 && Number(flags) & UNSIGNED) return tentative('integer', 'decimal');
  // It may be a length of time, longer than a day or below zero.
  if (type === 'time') return tentative('time');
  if (type === 'decimal')
    return columnLength > 20 ? tentative('decimal') : { name, kind: type, length: columnLength, scale: decimals };
  if (extendedFormat === 'json') return { name, kind: 'json' };
  if (type) return { name, kind: type === 'null' ? 'text' : type };
  return { name, kind: characterSet === BINARY ? 'blob' : 'text' };
}
