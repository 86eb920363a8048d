import { columnLetters, columnNumber, contains, MAX_COLUMNS, MAX_ROWS, unquoteSheet } from '../model/address';
import { MOST } from '../model/limits';
import { Fault } from '../model/problems';
import { type Layout, sameName, type TableInfo } from './port';

/** Something in a formula that points elsewhere. */
export interface Mention {
  /** As written before the `!`: a sheet, `First:Last`, or another file's `[1]Sheet`. */
  sheet: string | undefined;
  /** `A1`, `$A$1:B9`, `A:C` or `2:5`. */
  area: string | undefined;
  /** A function, a defined name or a table. */
  name: string | undefined;
  isCall: boolean;
  /** A structured reference's `[...]`. */
  brackets: string | undefined;
}

const WORD = String.raw`[\p{L}\p{M}\p{N}_.\\?]`;
const SHEET = String.raw`('(?:[^']|'')+'|(?:\[\d+\])?${WORD}*(?::${WORD}+)?)!`;
const [COLUMN, ROW] = [String.raw`\$?[A-Za-z]{1,3}`, String.raw`\$?\d{1,7}`];
const AREA = `(${COLUMN}${ROW}(?::${COLUMN}${ROW})?|${COLUMN}:${COLUMN}|${ROW}:${ROW})(?!${WORD}|[(\\[!])`;
const INSIDE = String.raw`(?:'.|[^\[\]'])`;
const BRACKETS = String.raw`(\[(?:${INSIDE}|\[${INSIDE}*\])*\])`;
const PIECE = new RegExp(
  String.raw`"(?:[^"]|"")*"|#[A-Z/0]+[!?]|(?:${SHEET})?(?:${AREA}|(${WORD}+)?${BRACKETS}|(${WORD}+)(\()?)`,
  'gu',
);

/** The search goes back over each unclosed quote or bracket, so its time is bounded only by the length. */
function withinLimit(formula: string): string {
  if (formula.length <= MOST.cellLength) return formula;
  throw new Fault(`the formula =${formula.slice(0, 40)}… is far longer than Excel allows. Shorten or remove it.`);
}

function mentionOf([, sheet, area, table, brackets, word, call]: (string | undefined)[]): Mention | undefined {
  if (!area && !brackets && (!word || /^[\d.]/.test(word))) return undefined;
  return {
    sheet: sheet === undefined ? undefined : unquoteSheet(sheet),
    area,
    name: table ?? word,
    isCall: call !== undefined,
    brackets,
  };
}

export const mentions = (formula: string): Mention[] =>
  [...withinLimit(formula).matchAll(PIECE)].flatMap((match) => mentionOf(match) ?? []);

/** The formula with each A1 reference replaced by what `change` makes of it. */
export function changeAreas(formula: string, change: (area: string, sheet: string | undefined) => string): string {
  return withinLimit(formula).replace(PIECE, (whole, sheet: string | undefined, area: string | undefined) =>
    area ? whole.slice(0, -area.length) + change(area, sheet === undefined ? undefined : unquoteSheet(sheet)) : whole,
  );
}

const wrapped = (number: number, most: number): number => ((((number - 1) % most) + most) % most) + 1;

export const RELATIVE_ROW = /(?<![$\d])\d+/g;

/** The formula as Excel would write it in a cell so many rows and columns away. */
export function shifted(formula: string, rows: number, columns: number): string {
  if (rows === 0 && columns === 0) return formula;
  return changeAreas(formula, (area) =>
    area
      .replace(RELATIVE_ROW, (row) => String(wrapped(Number(row) + rows, MAX_ROWS)))
      .replace(/(?<![$A-Za-z])[A-Za-z]+/g, (letters) =>
        columnLetters(wrapped(columnNumber(letters) + columns, MAX_COLUMNS)),
      ),
  );
}

/** The columns that a structured reference names, without `#All` and the like. */
export function columnsIn(brackets: string): string[] {
  const inner = brackets.slice(1, -1);
  const items = /^[\s@]*\[/.test(inner)
    ? [...inner.matchAll(/\[((?:'.|[^[\]'])*)\]/g)].map(([, item = '']) => item)
    : [inner.replace(/^@/, '')];
  return items.filter((item) => item !== '' && !item.startsWith('#')).map((item) => item.replace(/'(.)/g, '$1'));
}

/** A structured reference without a table's name means the table that its cell is in. */
export function tableMeant(
  { name, sheet }: Partial<Mention>,
  at: { sheet: string; row: number; column: number },
  { tables }: Layout,
): TableInfo | undefined {
  if (sheet?.startsWith('[')) return undefined;
  return tables.find((table) =>
    name ? sameName(table.name, name) : table.sheet === at.sheet && contains(table.area, at.row, at.column),
  );
}
