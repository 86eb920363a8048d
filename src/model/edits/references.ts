import { type Field, scanField } from '../field';
import { NAME } from '../keywords';
import { Fault, Problems } from '../problems';
import { settingIn, splitDetails } from '../sheets/read-settings';
import { schemasOf } from '../step-types';
import { type Place, placeOf } from '../step-types/declare';
import { string } from '../value';
import type { NamedRow } from './editor';
import { changeDetails } from './row-settings';

export interface Renaming {
  source: 'step' | 'job' | 'global';
  from: string;
  to: string;
}

/** Every word that stands where a name can in a token or in `etl.globals`, and a good many others. */
const CANDIDATE = new RegExp(String.raw`(?<=[{.]\s*|\[\s*['"])${NAME}`, 'gu');

const scan = (text: string, place: Place, problems = new Problems()): Field | undefined =>
  problems.attempt(null, () => scanField({ cell: '', value: string(text) }, place));

function refuseUnreadable(text: string, place: Place, cell: string): void {
  const problems = new Problems();
  if (!scan(text, place, problems))
    throw new Fault(`${cell} may use the name, and must be mended first: ${problems.list()[0]?.message}`, { cell });
}

/**
 * Only the scanners know what is a comment, an escape or JavaScript's own `${…}`. So each word that is spelled like
 * the name is marked in turn, and is a reference if the scanner then reports the marked name.
 */
function renameIn(text: string, place: Place, cell: string, { source, from, to }: Renaming): string {
  const prefix = source === 'step' ? 'step_' : '';
  const marked = `_${from}_being_renamed`;
  const candidates = [...text.matchAll(CANDIDATE)].filter(([word]) => word.normalize() === prefix + from);
  if (candidates.length > 0) refuseUnreadable(text, place, cell);
  return candidates.reduceRight((renamed, { 0: word, index }) => {
    const [before, after] = [renamed.slice(0, index), renamed.slice(index + word.length)];
    const field = scan(before + prefix + marked + after, place);
    if (field?.tokens.some((token) => token.source === source && token.name === marked))
      return before + prefix + to + after;
    const { reads = [], assigns = [] } = field?.globals ?? {};
    if (source !== 'job' || ![...reads, ...assigns].includes(marked)) return renamed;
    const needsBrackets = /\.\s*$/.test(before) && !/^[\p{ID_Start}_]\p{ID_Continue}*$/u.test(to);
    return needsBrackets ? `${before.replace(/(?<!\?)\.\s*$/, '')}['${to}']${after}` : before + to + after;
  }, text);
}

/** A setting that is unknown, or that is one token if it is right, is searched as plain text. */
function searchedAs({ type }: NamedRow, key: string, hasConnection: boolean): Place {
  const schema = type && schemasOf(type).get(key);
  const place = schema ? placeOf(schema, hasConnection) : 'text';
  return place === 'rows' ? 'text' : place;
}

/** Passes each of the row's settings through `change`. */
export function changeSettings(
  { sheet, number }: NamedRow,
  change: (text: string, key: string, cell: string) => string,
): void {
  for (const column of sheet.columns) {
    const key = settingIn(column);
    if (key) sheet.set(number, column, change(sheet.text(number, column), key, sheet.cellName(number, column)));
  }
  const cell = sheet.cellName(number, 'details');
  changeDetails(sheet, number, (line) => (line.key ? { ...line, text: change(line.text, line.key, cell) } : line));
}

/** Renames the references in those cells of the row that take tokens. Says whether there were any. */
export function renameTokens(row: NamedRow, renaming: Renaming): boolean {
  const { sheet, number } = row;
  const before = sheet.grid;
  const hasConnection =
    sheet.text(number, 'details.connection').trim() !== '' ||
    splitDetails(sheet.text(number, 'details')).some(({ key }) => key === 'connection');
  changeSettings(row, (text, key, cell) => renameIn(text, searchedAs(row, key, hasConnection), cell, renaming));
  sheet.set(number, 'if', renameIn(sheet.text(number, 'if'), 'expression', sheet.cellName(number, 'if'), renaming));
  return sheet.grid !== before;
}
