import { columnLetters } from '../../model/address';
import { count, Fault } from '../../model/problems';
import type { Reading } from './source';

/** How far down a header is looked for, in rows that are not blank. */
export const HEADER_SEARCH_ROWS = 50;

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

const looksLikeData = (row: TopRow): boolean =>
  !couldBeHeader(row) && [...row.cells.values()].filter(isWords).length * 2 <= row.cells.size;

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
  if (!header || !couldBeHeader(header)) return false;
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

/** The header among a source's first rows. Undefined if it has none, or is not to have one. */
export function findHeader(rows: TopRow[], label: string, { settings, log }: Reading): TopRow | undefined {
  if (settings.header === 'no') return undefined;
  if (settings.header !== undefined) {
    const chosen = rows.find((row) => row.number === settings.header);
    if (chosen) return chosen;
    throw new Fault(`row ${settings.header} of ${label} is empty, so it cannot be the header. Check the number.`, {
      setting: 'header',
    });
  }
  const titles = rows.findIndex((row, index) => !isTitle(row, rows.slice(index + 1)));
  const header = rows[titles];
  if (header && titles > 0)
    log('info', `${label}: the header is row ${header.number}, below ${count(titles, 'title row')}.`, 'titles');
  if (header && looksLikeData(header))
    log(
      'warning',
      `${label}: row ${header.number} is taken as the header, but looks like data. If it is, set header: no.`,
    );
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
