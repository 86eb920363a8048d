import { sqlName } from '../../model/tokens/sql-renderer';
import { linesInSlices } from '../../tables/export';
import { asText, type Table } from '../../tables/table';
import type { Tables } from '../../tables/tables';
import { isTemporal, type Loaded, shapeOf } from './columns';
import { NO_VALUE } from './lines';

/** PostgreSQL's array for a JSON one. Only what is outside the strings changes. */
const asArray = (json: string): string => String.raw`
  array_to_string(list_transform(regexp_extract_all(${json}, '"(?:[^"\\]|\\.)*"|[^"]+'), lambda piece:
    CASE WHEN piece[1] = '"' THEN '"' || replace(replace(piece::JSON ->> '$', '\', '\\'), '"', '\"') || '"'
    ELSE translate(piece, '[]', '{}') END), '')`;

/**
 * SQL for a value as the text that its target reads exactly. `name` is what SQL calls the source's column.
 * An instant is in UTC, unless the server takes it only as the time that a clock at `offset` minutes shows.
 */
export function textFor({ source, target }: Loaded, name = source.name, offset?: number): string {
  const [from, to] = [shapeOf(source).kind, target.kind];
  const text = asText({ ...source, name });
  const value = sqlName(name);
  if (from === 'blob' || to === 'blob') return `hex(${from === 'blob' ? value : text})`;
  if (from === 'boolean') return to === 'text' || to === 'json' ? text : `${value}::INTEGER::VARCHAR`;
  if (to === 'array' && from === 'json') return asArray(text);
  if ((to === 'integer' || to === 'boolean') && from !== 'integer') return `regexp_replace(${text}, '\\.0+$', '')`;
  if (to === 'instant' || (from === 'instant' && !isTemporal(to))) {
    const isShifted = to === 'instant' && offset !== undefined;
    const moment = `try_cast(${value} AS TIMESTAMPTZ)`;
    const shown = `make_timestamp(epoch_us(${moment}) + ${(isShifted ? offset : 0) * 60_000_000})::VARCHAR`;
    return `CASE WHEN isfinite(${moment}) THEN ${shown}${isShifted ? '' : " || '+00:00'"} ELSE ${text} END`;
  }
  const local = from === 'instant' ? `${value}::TIMESTAMP::VARCHAR` : text;
  return to === 'date' && from !== 'date' ? `regexp_replace(${local}, '[ T]00:00(:00(\\.0+)?)?$', '')` : local;
}

/** Numbers, dates and the like have nothing in them to escape. */
export const mayHoldAnything = ({ source }: Loaded): boolean => ['text', 'json'].includes(shapeOf(source).kind);

/** SQL for text with each backslash, tab, line break and NUL escaped. */
function escaped(text: string): string {
  const controls = Object.entries({ t: 9, n: 10, r: 13, 0: 0 });
  return controls.reduce(
    (inner, [letter, code]) => `replace(${inner}, chr(${code}), '\\${letter}')`,
    `replace(${text}, '\\', '\\\\')`,
  );
}

/** The rows as lines, each made by `line` from SQL for its values' escaped texts. */
export function linesFor(
  tables: Tables,
  rows: Table,
  columns: Loaded[],
  line: (texts: string[]) => string,
  offset?: number,
): AsyncGenerator<Buffer> {
  const texts = columns.map((column) => textFor(column, `c${rows.columns.indexOf(column.source)}`, offset));
  const isRisky = columns.map(mayHoldAnything);
  // One look at a whole row is much quicker than one at each value, and few rows need more.
  const isPlain = `NOT regexp_matches(concat(${[...texts.filter((_, at) => isRisky[at]), "''"]}), '[\\\\\\t\\n\\r\\x00]')`;
  const careful = line(texts.map((text, at) => (isRisky[at] ? escaped(text) : text)));
  return linesInSlices(
    tables,
    rows,
    (slice) => `SELECT CASE WHEN ${isPlain} THEN ${line(texts)} ELSE ${careful} END FROM ${slice}`,
  );
}

export const tabbedLines = (tables: Tables, rows: Table, columns: Loaded[], blobMark: string) =>
  linesFor(tables, rows, columns, (texts) => {
    const fields = columns.map(({ target }, at) =>
      target.kind === 'blob' ? `'${blobMark}' || ${texts[at]}` : texts[at],
    );
    return `concat_ws(chr(9), ${fields.map((field) => `coalesce(${field}, '${NO_VALUE}')`)})`;
  });
