import { DateTime } from 'luxon';
import { isoJson } from '../exact-json';
import { Fault } from '../problems';
import { isJsonNumber, isScalar, type Scalar, type Value } from '../value';
import { type Spelling, sqlLiteral, sqlName, sqlNumber } from './sql-renderer';
import type { ServerDialect } from './sql-scanner';

const INSTANT = /^(\S+)[T ](\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-][\d:]+)$/;

/** An instant's date and time in UTC, with all its decimals. */
function inUtc(text: string): string {
  const [, date, time, fraction = '', offset] = INSTANT.exec(text) ?? [];
  const moment = DateTime.fromISO(`${date}T${time}${offset}`, { zone: 'utc' });
  return moment.isValid ? moment.toFormat('yyyy-MM-dd HH:mm:ss') + fraction : text;
}

/** `typed` spells dates and times. A list or a block is JSON text. */
function literalWith(value: Value, string: (text: string) => string, typed: (scalar: Scalar) => string): string {
  if (value === null || value.type === 'boolean') return sqlLiteral(value);
  if (!isScalar(value)) return string(isoJson(value));
  if (value.type === 'number' && isJsonNumber(value.text)) return sqlNumber(value.text);
  return value.type === 'number' || value.type === 'string' ? string(value.text) : typed(value);
}

const TYPE_NAMES: Record<string, string> = {
  date: 'DATE',
  datetime: 'TIMESTAMP',
  instant: 'TIMESTAMPTZ',
  time: 'TIME',
};

const postgres: Spelling = {
  // With a backslash in it, plain quotes would mean one thing or another by a setting that any statement can change.
  string(text) {
    if (text.includes('\0'))
      throw new Fault('a value holds a NUL character, which PostgreSQL cannot. Remove it first.');
    return `${text.includes('\\') ? ' E' : ''}'${text.replace(/['\\]/g, '$&$&')}'`;
  },
  name: sqlName,
  literal(value) {
    if (value?.type === 'list') return value.items.length > 0 ? `ARRAY[${value.items.map(postgres.literal)}]` : "'{}'";
    return literalWith(value, postgres.string, ({ type, text }) => `${TYPE_NAMES[type]} ${postgres.string(text)}`);
  },
  noItems: undefined,
  keepsTyped: true,
};

const mysql: Spelling = {
  // A doubled quote cannot end the text, whether or not the session takes backslashes as escapes.
  string: (text, quote = "'") =>
    quote +
    text
      .replaceAll('\\', '\\\\')
      .replaceAll('\0', '\\0')
      .replaceAll(quote, quote + quote) +
    quote,
  name: (text) => `\`${text.replaceAll('`', '``')}\``,
  literal: (value) =>
    literalWith(value, mysql.string, ({ type, text }) =>
      type === 'instant'
        ? `CONVERT_TZ(TIMESTAMP ${mysql.string(inUtc(text))}, '+00:00', @@time_zone)`
        : `${TYPE_NAMES[type]} ${mysql.string(text)}`,
    ),
  noItems: 'SELECT NULL FROM DUAL WHERE FALSE',
  keepsTyped: true,
};

const sqlite: Spelling = {
  string(text) {
    const pieces = text.split('\0').map((piece) => `'${piece.replaceAll("'", "''")}'`);
    return pieces.length > 1 ? `(${pieces.join(' || char(0) || ')})` : pieces.join('');
  },
  name: sqlName,
  // It compares times as text, so an instant is spelled as write_table stores one.
  literal: (value) =>
    literalWith(value, sqlite.string, ({ type, text }) =>
      sqlite.string(type === 'instant' ? `${inUtc(text)}+00:00` : text),
    ),
  noItems: ' ',
  keepsTyped: true,
};

export const SPELLINGS: Record<ServerDialect, Spelling> = { postgres, mysql, sqlite };
