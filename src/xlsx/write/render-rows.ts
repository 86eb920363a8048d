import { address, columnLetters, MAX_ROWS } from '../../model/address';
import type { DateSystem } from '../../model/cells/serial-dates';
import { sqlName, sqlString } from '../../model/tokens/sql-renderer';
import { lines, linesInSlices } from '../../tables/export';
import { asText, scaleOf, type Table } from '../../tables/table';
import type { Tables } from '../../tables/tables';
import { encodeEscapes } from '../../workbook/escapes';
import { changeAreas, RELATIVE_ROW } from '../../workbook/formula-syntax';
import type { TableEdit } from '../../workbook/port';
import { serialSql } from '../../workbook/serial-sql';
import { encodeXml } from '../package/xml';
import type { StyledColumn } from './styled-columns';

export interface Rendering {
  edit: TableEdit;
  columns: StyledColumn[];
  dates: DateSystem;
  /** The sheet's namespace prefix, with its colon. */
  prefix: string;
}

/** A template whose fixed parts are XML and whose holes are SQL expressions, as arguments for `concat`. */
const markup =
  (prefix: string) =>
  (fixed: TemplateStringsArray, ...holes: (string | { sql: string })[]): string => {
    const pieces = fixed.map((xml) => xml.replace(/<\/?/g, `$&${prefix}`));
    const parts: string[] = [];
    let text = pieces[0] ?? '';
    holes.forEach((hole, index) => {
      if (typeof hole === 'string') text += hole;
      else {
        parts.push(sqlString(text), hole.sql);
        text = '';
      }
      text += pieces[index + 1];
    });
    return `concat(${[...parts, sqlString(text)].join(', ')})`;
  };

const CONTROL_CHARACTERS = [
  ...Array.from({ length: 32 }, (_, code) => code).filter((code) => ![9, 10, 13].includes(code)),
  0xfffe,
  0xffff,
];

function escapedText(text: string): string {
  const replaced = (inner: string, pairs: [string, string][]) =>
    pairs.reduce((sql, [from, to]) => `replace(${sql}, ${from}, ${sqlString(to)})`, inner);
  const literalEscapes = `regexp_replace(${text}, '_(x[0-9A-Fa-f]{4})', '_x005F_\\1', 'g')`;
  const controls = CONTROL_CHARACTERS.map((code): [string, string] => [
    `chr(${code})`,
    encodeEscapes(String.fromCharCode(code)),
  ]);
  const rare = `regexp_matches(${text}, '_x|[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\x{fffe}\\x{ffff}]')`;
  const entities = [...'&<>\n\r'].map((character): [string, string] => [
    `chr(${character.charCodeAt(0)})`,
    encodeXml(character),
  ]);
  return replaced(`CASE WHEN ${rare} THEN ${replaced(literalEscapes, controls)} ELSE ${text} END`, entities);
}

/** A formula for any row: its relative row numbers count from the first, and wrap round as Excel's do. */
function formulaText(formula: string, firstRow: number): string {
  const pieces = changeAreas(formula, (area) => area.replace(RELATIVE_ROW, (row) => `\0${row}\0`)).split('\0');
  return `concat(${pieces.map((piece, index) => (index % 2 ? `(number + ${Number(piece) - firstRow - 1}) % ${MAX_ROWS} + 1` : sqlString(encodeXml(piece))))})`;
}

function renderCell(
  { values, formula, style }: StyledColumn,
  position: number,
  { edit, dates, prefix }: Rendering,
): string {
  const xml = markup(prefix);
  const letters = columnLetters(edit.area.left + position);
  const row = { sql: 'row' };
  const styled = style ? ` s="${style}"` : '';
  const blank = style ? xml`<c r="${letters}${row}"${styled}/>` : 'NULL';
  if (formula) {
    const text = { sql: formulaText(formula.text, edit.area.top + 1) };
    if (formula.isArray)
      return xml`<c r="${letters}${row}"${styled}><f t="array" ref="${letters}${row}">${text}</f></c>`;
    return xml`<c r="${letters}${row}"${styled}><f>${text}</f></c>`;
  }
  if (!values) return blank;
  const value = sqlName(values.name);
  const number = (sql: string) => xml`<c r="${letters}${row}"${styled}><v>${{ sql }}</v></c>`;
  const plainText = xml`<c r="${letters}${row}"${styled} t="inlineStr"><is><t>${{ sql: asText(values) }}</t></is></c>`;
  const unlessNull = (cell: string) => `CASE WHEN ${value} IS NULL THEN ${blank} ELSE ${cell} END`;
  switch (values.kind) {
    case 'text': {
      if (values.isPlain) return unlessNull(plainText);
      const text = { sql: escapedText(asText(values)) };
      return unlessNull(
        xml`<c r="${letters}${row}"${styled} t="inlineStr"><is><t xml:space="preserve">${text}</t></is></c>`,
      );
    }
    case 'boolean':
      return unlessNull(xml`<c r="${letters}${row}"${styled} t="b"><v>${{ sql: `${value}::INTEGER` }}</v></c>`);
    case 'number': {
      // A narrow decimal turns into text twice as fast as a wide one.
      const scale = scaleOf(values.type);
      return unlessNull(
        number(scale !== undefined && scale <= 10 && values.width <= 18 ? `${value}::DECIMAL(18,${scale})` : value),
      );
    }
    default: {
      const { number: days, fits } = serialSql(value, values, dates);
      return unlessNull(`CASE WHEN ${fits} THEN ${number(days)} ELSE ${plainText} END`);
    }
  }
}

function renderHeader({ edit, columns, prefix: p }: Rendering): string {
  const cells = columns.map(({ name, headerStyle }, position) => {
    const text = `<${p}is><${p}t xml:space="preserve">${encodeXml(encodeEscapes(name))}</${p}t></${p}is>`;
    return `<${p}c r="${address(edit.area.top, edit.area.left + position)}" s="${headerStyle}" t="inlineStr">${text}</${p}c>`;
  });
  return `<${p}row r="${edit.area.top}">${cells.join('')}</${p}row>\n`;
}

/** The table's rows as XML, one on each line, header first. DuckDB writes them, on all its threads. */
export async function* renderRows(rendering: Rendering, rows: Table, tables: Tables): AsyncGenerator<Buffer> {
  const { edit, columns, prefix } = rendering;
  const names = rows.columns.map(({ name }) => name);
  const cells = columns.map((column, position) => {
    const values = column.values && { ...column.values, name: `c${names.indexOf(column.values.name)}` };
    return renderCell({ ...column, values }, position, rendering);
  });
  const number = edit.amendment ? `c${names.length - 1}` : `position + ${edit.area.top + 1}`;
  const select = (slice: string) => `
    SELECT ${markup(prefix)`<row r="${{ sql: 'row' }}">${{ sql: cells.join(', ') }}</row>`}
    FROM (SELECT *, ${number} AS number, number::VARCHAR AS row FROM ${slice})`;
  yield Buffer.from(renderHeader(rendering));
  const blankRow = `(SELECT 0 AS position, * FROM (SELECT 1) LEFT JOIN ${rows.sql} AS renamed(${names.map((_, index) => `c${index}`)}) ON true)`;
  yield* rows.rowCount > 0 ? linesInSlices(tables, rows, select) : lines(tables, select(blankRow));
}
