import { columnLetters } from '../../model/address';
import { count, Fault } from '../../model/problems';
import { isErrorValue, isPlaceholder } from '../typing/doubts';
import { interlock, joinRows, needsRowAbove } from './header-rows';
import type { Reading } from './source';

/** How far down a header is looked for, in rows that are not blank. */
export const HEADER_SEARCH_ROWS = 50;

const MOST_FIELD_ROWS = 6;

/** A row that is not blank: its text by column number. */
export interface TopRow {
  number: number;
  cells: Map<number, string>;
  /** How many values a line of text has, the empty ones too. */
  width?: number;
}

export const isWords = (text: string): boolean => !/^[\s\p{Sc}(+-]*\d[\d\s\p{Sc}.,:/%)TZ+-]*$/u.test(text);
const isAllWords = (row: TopRow): boolean => [...row.cells.values()].every(isWords);

/** `Region, 2025, 2026` is a header too. */
const couldBeHeader = (row: TopRow): boolean =>
  [...row.cells].every(([column, text]) => isWords(text) || (column > 1 && /^\d{1,2}$|(19|20)\d\d/.test(text)));

/** No column is called `5.00`, and the first is not called by a date. */
const isValue = (text: string, column: number): boolean =>
  text.length < 60 &&
  !isWords(text) &&
  (/^\D*[\d,.' ]*\d[.,]\d\d\D*$/.test(text)
    ? !/\d\.\d\d?\.\d/.test(text)
    : column === 1 && /\d[./-]\d+[./-]\d/.test(text));

const looksLikeData = (row: TopRow): boolean =>
  [...row.cells].some(([column, text]) => isValue(text, column)) ||
  (!couldBeHeader(row) && [...row.cells.values()].filter(isWords).length * 2 <= row.cells.size);

/** Whether a row of words stands above a column of nothing but numbers or dates. */
const headsValues = (row: TopRow, below: TopRow[]): boolean =>
  isAllWords(row) &&
  [...row.cells.keys()].some((column) => {
    const values = below.slice(0, 5).flatMap(({ cells }) => cells.get(column) ?? []);
    return values.length > 0 && !values.some(isWords);
  });

/** How many rows such as `Branch, Leeds` stand in a block of their own above a table that is no wider. */
function wordsAboveTable(rows: TopRow[]): number {
  const size = rows.findIndex((row, index) => index > 0 && row.number - 1 > (rows[index - 1]?.number ?? 0));
  const [block, [header, ...below]] = [rows.slice(0, size), rows.slice(size)];
  if (size < 1 || !header || header.cells.size < 2 || !headsValues(header, below)) return 0;
  const isNoWider = (row: TopRow) => row.cells.size <= header.cells.size && isAllWords(row);
  // A lone row above a gap is the header, if what follows it could be data with a word for "none".
  const isNew = [...header.cells.values()].every((text) => !isPlaceholder(text) && !isErrorValue(text));
  return isNew && size <= MOST_FIELD_ROWS && block.every(isNoWider) ? size : 0;
}

/** Whether a row that is wider than the top one is a lone odd row of its table, rather than the start of another. */
function isOddRow(row: TopRow, top: TopRow, below: TopRow[], startsBlock: boolean): boolean {
  const above = below.indexOf(row);
  const after = below.slice(above + 1);
  const isRare = (isWider: (other: TopRow) => boolean) => after.filter(isWider).length * 4 < Math.max(1, after.length);
  const isLonger = ({ width = 0 }: TopRow) => width > (top.width ?? 0);
  if (isLonger(row) && after.length > 0) return isRare(isLonger);
  const isList = above >= 3 && (after.length > 0 || isLonger(row));
  return !startsBlock && (top.cells.size > 1 || isList) && isRare((other) => other.cells.size > top.cells.size);
}

function isTitle(row: TopRow, below: TopRow[]): boolean {
  const startsBlock = (other: TopRow) => other.number - 1 > (below[below.indexOf(other) - 1] ?? row).number;
  const [first = ''] = row.cells.values();
  if (first.startsWith('```') && below.length > 0) return true;
  const isLabelled = first.trim().endsWith(':') || (first.startsWith('#') && first.length > 2);
  const header = below.find(
    (other) =>
      other.cells.size > row.cells.size || (isLabelled && other.cells.size === row.cells.size && startsBlock(other)),
  );
  if (!header) return false;
  // Columns may be called by numbers, such as those of accounts.
  if (!couldBeHeader(header))
    return row.cells.size === 1 && header.cells.size > 2 && startsBlock(header) && below[0] === header;
  if (isLabelled) return true;
  if (isOddRow(header, row, below, startsBlock(header))) return false;
  if (startsBlock(header)) return true;
  const lacksOnlyItsCorner = [...header.cells.keys()].slice(1).every((column) => row.cells.has(column));
  if (lacksOnlyItsCorner) return false;
  if (row.cells.size === 1) return true;
  // As in `Who,,Amounts` above `name,city,net`: spread-out words, then the only full row of words.
  const columns = [...row.cells.keys()];
  const hasGap = Math.max(...columns) - Math.min(...columns) >= columns.length;
  const namesGroups = hasGap && below[0] === header && below.length > 1 && !below.slice(1).some(isAllWords);
  return isAllWords(header) && (!isAllWords(row) || row.cells.size * 2 <= header.cells.size || namesGroups);
}

/** The first and last of the rows that the `header` setting names. */
export function chosenRows({ settings: { header } }: Reading): [first: number, last: number] | undefined {
  if (typeof header === 'number') return [header, header];
  return header === 'no' ? undefined : header;
}

function chosenHeader(rows: TopRow[], [first, last]: [number, number], label: string): TopRow {
  const empty = [first, last].find((number) => !rows.some((row) => row.number === number));
  if (empty === undefined) return rows.filter(({ number }) => number >= first && number <= last).reduce(joinRows);
  throw new Fault(`row ${empty} of ${label} is empty, so it cannot be the header. Check the number.`, {
    setting: 'header',
  });
}

/** The indexes of the header's first and last rows. */
function headerRows(rows: TopRow[]): [number, number] {
  const untitled = rows.findIndex((row, index) => !isTitle(row, rows.slice(index + 1)));
  const at = untitled + wordsAboveTable(rows.slice(untitled));
  const areOne = (first: number) => {
    const [upper, lower, ...below] = rows.slice(first);
    return upper && lower && interlock(upper, lower) && headsValues(lower, below);
  };
  const [above, row] = [rows[at - 1], rows[at]];
  if (above && row && (needsRowAbove(above, row) || areOne(at - 1))) return [at - 1, at];
  return [at, areOne(at) ? at + 1 : at];
}

/** The header among a source's first rows. Undefined if it has none, or is not to have one. */
export function findHeader(rows: TopRow[], label: string, reading: Reading): TopRow | undefined {
  const { settings, log } = reading;
  if (settings.header === 'no') return undefined;
  const chosen = chosenRows(reading);
  if (chosen) return chosenHeader(rows, chosen, label);
  if (rows.length === 0) return undefined;
  const [titles, last] = headerRows(rows);
  const header = rows.slice(titles, last + 1).reduce(joinRows);
  const below = titles > 0 ? `, below ${count(titles, 'title row')}` : '';
  if (last > titles)
    log('info', `${label}: the header is rows ${header.number - 1}-${header.number}${below}.`, 'two rows');
  else if (titles > 0) log('info', `${label}: the header is row ${header.number}${below}.`, 'titles');
  if (looksLikeData(header))
    log(
      'warning',
      `${label}: row ${header.number} is taken as the header, but looks like data. If it is, set header: no; if not, header: ${header.number}.`,
    );
  for (const { number, cells } of rows.slice(0, last + 1)) {
    const error = cells.values().find(isErrorValue);
    if (error)
      log('warning', `${label}: row ${number}, ${number < header.number ? 'above' : 'in'} the header, shows ${error}.`);
  }
  return header;
}

/** A name as someone would type it: without invisible marks, line breaks, or the separate accents that macOS saves. */
export const plainName = (name: string): string =>
  name
    .replace(/[\u200b\u200e\u200f\ufeff]/g, '')
    .replace(/[\s\0]+/g, ' ')
    .trim()
    .normalize();

/** Names that SQL can tell apart. A column with no header is called by its letter. */
export function columnNames(columns: { number: number; header: string | undefined }[]): string[] {
  const headers = columns.map(({ header = '' }) => plainName(header));
  const written = new Set(headers.map((name) => name.toLowerCase()));
  const taken = new Set<string>();
  return columns.map(({ number }, index) => {
    const name = headers[index] || columnLetters(number);
    const isFree = (each: string) =>
      !taken.has(each.toLowerCase()) && (each === headers[index] || !written.has(each.toLowerCase()));
    let unique = name;
    for (let copy = 2; !isFree(unique); copy++) unique = `${name}_${copy}`;
    taken.add(unique.toLowerCase());
    return unique;
  });
}

export const emptySource = (label: string): Fault =>
  new Fault(`${label} is empty: it has not even a header row. Check that it is the right one.`);
