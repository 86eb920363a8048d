import { sqlName } from '../../model/tokens/sql-renderer';
import { type Column, decimalType, type Table } from '../../tables/table';
import type { Kind } from './columns';
import { DUCKDB_TYPES } from './receive';
import type { Work } from './session';

const DATE = String.raw`\d{4}-\d\d-\d\d`;
const TIME = String.raw`\d\d:\d\d(:\d\d(\.\d{1,6})?)?`;

const FORMS: Partial<Record<Kind, string>> = {
  boolean: '[01]',
  integer: String.raw`-?\d+`,
  decimal: String.raw`-?(0|[1-9]\d*)(\.\d+)?`,
  date: DATE,
  datetime: `${DATE}([ T]${TIME})?`,
  instant: String.raw`${DATE}[ T]${TIME}(Z|[+-]\d\d(:\d\d){0,2})`,
  time: TIME,
};

/** SQL that is true if the text is exactly such a value. */
function fits(text: string, kind: Kind): string {
  if (kind === 'json') return `json_valid(${text})`;
  if (kind === 'blob') return 'true';
  const [form, type] = [FORMS[kind], DUCKDB_TYPES[kind]];
  return [form && `regexp_full_match(${text}, '${form}')`, type && `try_cast(${text} AS ${type}) IS NOT NULL`]
    .filter(Boolean)
    .join(' AND ');
}

/** A column that arrived as text, since its declared type does not settle what its values are. */
export interface Unsettled {
  /** The first that all its values fit wins. With none, it stays text. */
  kinds: Kind[];
  /** The fewest decimals that it is to have. */
  scale?: number;
}

async function conversionOf(table: Table, column: Column, { kinds, scale = 0 }: Unsettled, { tables, log }: Work) {
  const text = sqlName(column.name);
  const point = `coalesce(nullif(strpos(${text}, '.'), 0), strlen(${text}) + 1)`;
  const [whole, decimals, ...fitting] = await tables.row(`
    SELECT max(${point} - 1 - starts_with(${text}, '-')::INTEGER), max(strlen(${text}) - ${point}),
      ${kinds.map((kind) => `bool_and(${fits(text, kind)})`)}
    FROM ${table.sql} WHERE ${text} IS NOT NULL`);
  const [digits, places] = [Number(whole), Math.max(scale, Number(decimals))];
  const kind = kinds.find((each, index) => fitting[index] !== false && (each !== 'decimal' || digits + places <= 38));
  if (kind === 'decimal') {
    const type = places === 0 && digits <= 18 ? 'BIGINT' : decimalType(places, digits);
    // Text becomes a narrow decimal several times faster than a wide one.
    return { type, value: digits + places <= 18 ? `${text}::DECIMAL(18,${places})` : text };
  }
  if (!kind && kinds.includes('decimal'))
    log(
      'info',
      `column "${column.name}" is read as text, because not all its values are numbers of at most 38 digits.`,
    );
  const type = kind && DUCKDB_TYPES[kind];
  return type ? { type, value: kind === 'blob' ? `unhex(${text}[3:])` : text } : undefined;
}

export async function settle(table: Table, unsettled: (Unsettled | undefined)[], work: Work): Promise<Table> {
  for (const [index, column] of table.columns.entries()) {
    const own = unsettled[index];
    const conversion = own?.kinds.length && (await conversionOf(table, column, own, work));
    if (!conversion) continue;
    const { type, value } = conversion;
    await work.tables.run(`ALTER TABLE ${table.sql} ALTER ${sqlName(column.name)} TYPE ${type} USING ${value}`);
    column.type = type === 'TIMESTAMPTZ' ? 'TIMESTAMP WITH TIME ZONE' : type;
  }
  return table;
}
