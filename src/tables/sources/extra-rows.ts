import { count } from '../../model/problems';
import { isErrorValue } from '../typing/doubts';
import { isWords } from './header';
import { NOTE, STATISTIC, TOTAL, UNIT } from './labels';
import type { Reading } from './source';

/** How many rows at each end of a table are looked at for those that are no data. */
export const EDGE_ROWS = 8;

const filled = (row: string[]): string[] => row.map((text) => text.trim()).filter(Boolean);

export const keepsEveryRow = ({ settings }: Reading): boolean =>
  settings.total_row === 'keep' || settings.header === 'no';

export const logLeftOut = (place: string, what: string, topic: string, { log }: Reading): void =>
  log('info', `${place}: ${what}. Set total_row: keep to read it.`, topic);

/** 1 if the first row below the header only underlines it, or gives the units of the numbers below; says so in the log. */
export function openingRows([first = [], ...below]: string[][], place: string, reading: Reading): number {
  if (keepsEveryRow(reading) || first.length < 2) return 0;
  const isUnderline = first.filter(Boolean).length > 1 && filled(first).every((text) => /^:?-{2,}:?$/.test(text));
  const headsNumbers = (column: number) => {
    const values = filled(below.map((row) => row[column] ?? ''));
    return values.length > 0 && !values.some(isWords);
  };
  const units = first.filter((text, column) => UNIT.test(text.trim()) && headsNumbers(column));
  const isUnits = units.length > 0 && units.length === filled(first).filter((text) => text !== '-').length;
  if (!isUnderline && !isUnits) return 0;
  const what = `the row of ${isUnderline ? 'dashes' : `units (${units.join(', ')})`} below the header is left out`;
  logLeftOut(place, what, what, reading);
  return 1;
}

/** The rows at the end of a table that are no data. */
export interface Closing {
  rows: number;
  /** The Total row that they start with, by column. */
  total?: string[];
}

type Place = (index: number) => string;

/** A figure below a Total may be a late entry, and an error value is a fault wherever it stands. */
function warnOfFigures(rows: string[][], start: number, place: Place, { log }: Reading): void {
  for (const [index, row] of rows.entries()) {
    const values = index < start ? [] : filled(row);
    const isLoneFigure = index > start && values.length === 1 && !row[0]?.trim() && !values.some(isWords);
    const lost = isLoneFigure ? values[0] : values.find(isErrorValue);
    if (lost)
      log('warning', `${place(index)}: a closing row that is left out holds ${lost}. Set total_row: keep to read it.`);
  }
}

function closingTotal(rows: string[][], place: Place, reading: Reading): Closing | undefined {
  const last = rows.map(filled);
  const at = last.findLastIndex(
    ([first = '', ...others]) => TOTAL.test(first) || (others.length > 0 && !STATISTIC.test(first)),
  );
  const [label = '', ...values] = last[at] ?? [];
  const notes = last.length - 1 - at;
  if (!TOTAL.test(label) || (notes > 0 && values.every((text) => isWords(text) && !isErrorValue(text))))
    return undefined;
  const below = notes > 0 ? `, with ${count(notes, 'note')} below it` : '';
  logLeftOut(place(at), `the closing "${label}" row is left out${below}`, 'total', reading);
  return { rows: notes + 1, total: rows[at] };
}

function closingNotes(rows: string[][], place: Place, reading: Reading): Closing | undefined {
  const lastWithValues = rows.findLastIndex(([, ...others]) => filled(others).length > 0);
  const texts = rows.slice(lastWithValues + 1).map(([text = '']) => text.trim());
  // In a list of one column any words may be a value, so only marks end it.
  const isNote = (text: string) => NOTE.test(text) && (rows[0]?.length !== 1 || !/\p{L}/u.test(text));
  // Salesforce puts the report's name above its notes, and the firm's below them.
  const copyright = texts.findIndex((text) => /^copyright .*salesforce/i.test(text));
  const start = copyright > 0 ? copyright - 1 : texts.findIndex(isNote);
  const notes = texts.slice(start);
  if (start < 0 || (copyright <= 0 && !notes.every(isNote))) return undefined;
  const below = notes.length > 1 ? `, with ${notes.length - 1} more below it` : '';
  const what = `the closing note ${JSON.stringify(notes[0]?.slice(0, 80))} is left out${below}`;
  logLeftOut(place(rows.length - notes.length), what, 'notes', reading);
  return { rows: notes.length };
}

/** Which of the last rows to leave out as a closing Total or as notes; says so in the log. */
export function findClosing(rows: string[][], place: Place, reading: Reading): Closing {
  if (keepsEveryRow(reading)) return { rows: 0 };
  const closing = closingTotal(rows, place, reading) ?? closingNotes(rows, place, reading) ?? { rows: 0 };
  warnOfFigures(rows, rows.length - closing.rows, place, reading);
  return closing;
}

export const closingRows = (rows: string[][], place: Place, reading: Reading): number =>
  findClosing(rows, place, reading).rows;

/** Joined exports and printed pages repeat their header. */
export function logRepeatedHeaders(times: number, label: string, reading: Reading): void {
  if (times > 0)
    logLeftOut(label, `the header comes again in ${count(times, 'row')}, and is left out there`, 'repeats', reading);
}
