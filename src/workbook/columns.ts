import { MAX_COLUMNS, MAX_ROWS } from '../model/address';
import { count, Fault } from '../model/problems';
import { sqlName, sqlString } from '../model/tokens/sql-renderer';
import { asText, type Column, scalarType, scaleOf, type Table } from '../tables/table';
import type { Tables } from '../tables/tables';

const LONGEST_TEXT = 32_767;
const LONGEST_HEADER = 255;
const WIDEST = 60;
/** Longer text would make rows so tall that the table is hard to look through. */
const LONGEST_WRAPPED = 5 * WIDEST;
/** A width counts digits, and capital letters are wider. */
const LETTER_WIDTH = 1.2;
/** Excel keeps 15 digits. */
const LARGEST_EXACT = 1e15;

/** A result's column, and how a sheet will hold it. */
export interface SheetColumn extends Column {
  kind: 'text' | 'number' | 'boolean' | 'date' | 'datetime' | 'time';
  format: string;
  /** In characters. */
  width: number;
  /** Some text has several lines, which Excel shows only in a cell that wraps. */
  wraps: boolean;
  /** The text has nothing in it that XML must escape or might trim. */
  isPlain: boolean;
}

const NOT_PLAIN = sqlString('[&<>\\x00-\\x1f\\x{fffe}\\x{ffff}]|_x|^ | $|^$');

/** The numbers from which a column's format and width follow. */
function measures(column: Column): string[] {
  const name = sqlName(column.name);
  switch (scalarType(column.type)) {
    case 'string': {
      const text = asText(column);
      return [
        `max(length(${text}))`,
        `max(strlen(${text}))`,
        `bool_or(regexp_matches(${text}, ${NOT_PLAIN}))`,
        `bool_or(contains(${text}, chr(10)))`,
      ];
    }
    case 'number':
      return [`max(abs(${name}::DOUBLE))`];
    case 'datetime':
    case 'instant':
    case 'time':
      return [`bool_or(millisecond(${name}) % 1000 <> 0)`];
    default:
      return ['0'];
  }
}

function present(
  column: Column,
  [first = 0, bytes = 0, isEscaped, hasLines]: number[],
): Omit<SheetColumn, keyof Column> {
  const kind = scalarType(column.type);
  const fraction = first ? '.000' : '';
  const shown = (as: SheetColumn['kind'], format: string, width = format.length) => ({
    kind: as,
    format,
    width,
    wraps: false,
    isPlain: !isEscaped,
  });
  if (kind === 'string') {
    // Characters of three bytes are mostly East Asian, and twice as wide.
    const width = Math.ceil(Math.max(first * LETTER_WIDTH, (first + bytes) / 2));
    const wraps = Boolean(hasLines) && first <= LONGEST_WRAPPED;
    return { ...shown('text', '@', Math.min(WIDEST, width)), wraps };
  }
  if (kind === 'boolean') return shown(kind, 'General');
  if (kind === 'date') return shown(kind, 'yyyy-mm-dd');
  if (kind === 'time') return shown(kind, `hh:mm:ss${fraction}`);
  if (kind !== 'number') return shown('datetime', `yyyy-mm-dd hh:mm:ss${fraction}`);
  if (column.type === 'DOUBLE' || column.type === 'FLOAT') return shown(kind, 'General', 12);
  const digits = Math.floor(Math.log10(Math.max(1, first))) + 2;
  const scale = Math.min(scaleOf(column.type) ?? 0, 10);
  if (first >= LARGEST_EXACT) return shown('text', '@', digits + scale);
  if (scale > 0) return shown(kind, `#,##0.${'0'.repeat(scale)}`, Math.ceil((digits * 4) / 3) + scale);
  // Whole numbers are often ids or years, so they get no thousands separator.
  return shown(kind, '0', digits);
}

const refusal = (reason: string): Fault => new Fault(reason, { setting: 'from' });

/** The rows are searched only if the column's measures show that one may be unfit. */
async function refuseUnfit(tables: Tables, rows: Table, column: Column, [first, bytes = 0]: number[]): Promise<void> {
  const refuseRow = async (condition: string, reason: string) => {
    const row = await tables.firstRow(rows, condition);
    if (row !== undefined) throw refusal(`row ${row + 1} of column "${column.name}" ${reason}`);
  };
  if (column.name.length > LONGEST_HEADER)
    throw refusal(`the column name "${column.name.slice(0, 40)}…" is longer than a table allows. Name it with AS.`);
  if (!Number.isFinite(first))
    await refuseRow(
      `NOT isfinite(${sqlName(column.name)})`,
      'is infinite or not a number, which a sheet cannot hold. Replace it in a sql step.',
    );
  if (bytes > LONGEST_TEXT)
    // Excel counts an emoji as two characters.
    await refuseRow(
      `length(regexp_replace(${asText(column)}, '[\\x{10000}-\\x{10ffff}]', 'xx', 'g')) > ${LONGEST_TEXT}`,
      'is longer than the 32,767 characters that a cell holds. Shorten it in a sql step.',
    );
}

/** DuckDB tells É from é, and a table does not. */
function refuseTwins(columns: Column[]): void {
  const seen = new Map<string, string>();
  for (const { name } of columns) {
    const twin = seen.get(name.toLowerCase());
    if (twin !== undefined)
      throw refusal(`the columns "${twin}" and "${name}" have the same name to Excel. Rename one with AS.`);
    seen.set(name.toLowerCase(), name);
  }
}

/** Looks through a result for what a sheet cannot hold, and for how best to show the rest. */
export async function describeColumns(tables: Tables, rows: Table): Promise<SheetColumn[]> {
  if (rows.rowCount >= MAX_ROWS || rows.columns.length > MAX_COLUMNS) {
    const size = `${count(rows.rowCount, 'row')} and ${count(rows.columns.length, 'column')}`;
    throw refusal(
      `the result has ${size}, and a sheet holds 1,048,575 by 16,384. Group the rows first, or write a CSV or Parquet file.`,
    );
  }
  const found = (await tables.row(`SELECT count(*), ${rows.columns.flatMap(measures)} FROM ${rows.sql}`))
    .slice(1)
    .map(Number);
  refuseTwins(rows.columns);
  const columns: SheetColumn[] = [];
  for (const column of rows.columns) {
    const numbers = found.splice(0, measures(column).length);
    await refuseUnfit(tables, rows, column, numbers);
    columns.push({ ...column, ...present(column, numbers) });
  }
  return columns;
}
