import { type Area, enclosing, MAX_COLUMNS, MAX_ROWS, parseArea, WHOLE_SHEET } from '../../model/address';
import { changeAreas, columnsIn, mentions, shifted, tableMeant } from '../../workbook/formula-syntax';
import type { PlacedFormula } from '../../workbook/lost-columns';
import { type Layout, sameName, type TableInfo } from '../../workbook/port';
import type { Book } from '../book';
import type { Formula } from './collect';

export interface SheetArea {
  sheet: string;
  area: Area;
}

/** Stands for the sheets that are yet to be added. No real sheet can have this name. */
export const ANY_SHEET = '*';

/** What a formula's value depends on directly. In doubt it is more, never less. */
export interface Precedents {
  areas: SheetArea[];
  usesClock: boolean;
}

export function sheetsMeant(written: string | undefined, own: string, { sheets }: Layout): string[] {
  if (written === undefined) return [own];
  const [first = -1, last = first] = written
    .split(':')
    .map((name) => sheets.findIndex((sheet) => sameName(sheet.name, name)));
  if (first < 0 || last < 0) return [];
  return sheets
    .slice(Math.min(first, last), Math.max(first, last) + 1)
    .flatMap((sheet) => (sheet.hasCells ? sheet.name : []));
}

function tableArea(table: TableInfo, brackets: string, row: number): Area {
  const indexes = columnsIn(brackets).map((name) => table.columns.findIndex((column) => sameName(column, name)));
  const area = /#This Row|^\[@/i.test(brackets) ? { ...table.area, top: row, bottom: row } : table.area;
  if (indexes.length === 0 || indexes.includes(-1)) return area;
  return { ...area, left: area.left + Math.min(...indexes), right: area.left + Math.max(...indexes) };
}

/** Whether a `:` makes a range of what is not two plain corners, as in `A1:INDEX(C:C,n)`. */
const joinsRanges = (text: string): boolean =>
  text.includes(':') &&
  changeAreas(text, () => '')
    .replace(/"[^"]*"|\[(?:'.|[^[\]'])*\]|'[^']*'/g, '')
    .includes(':');

/** One area on each sheet, around all that are on it. */
function joined(areas: SheetArea[]): SheetArea[] {
  const bySheet = new Map<string, Area>();
  for (const { sheet, area } of areas) bySheet.set(sheet, enclosing(area, bySheet.get(sheet) ?? area));
  return [...bySheet].map(([sheet, area]) => ({ sheet, area }));
}

/** These give one range the size of another, as in `SUMIF(A:A,"x",B1)`. */
const RESIZING = ['SUMIF', 'AVERAGEIF', 'LOOKUP'];

/** Each area at the size of the largest. */
function stretched(areas: SheetArea[]): SheetArea[] {
  const down = Math.max(...areas.map(({ area }) => area.bottom - area.top));
  const across = Math.max(...areas.map(({ area }) => area.right - area.left));
  return areas.map(({ sheet, area }) => ({
    sheet,
    area: { ...area, bottom: Math.min(MAX_ROWS, area.top + down), right: Math.min(MAX_COLUMNS, area.left + across) },
  }));
}

const whole = (sheets: string[]): SheetArea[] => sheets.map((sheet) => ({ sheet, area: WHOLE_SHEET }));

type Placed = PlacedFormula & Partial<Pick<Formula, 'spill'>>;

/** What a formula spells out, itself or in the names that it uses. */
function spelledOut(formula: Placed, book: Book) {
  const found = { areas: [] as SheetArea[], calls: new Set<string>(), hasJoins: false };
  const visited = new Set<unknown>();
  const visit = (text: string) => {
    found.hasJoins ||= joinsRanges(text);
    for (const mention of mentions(text)) {
      const { name = '' } = mention;
      // In A1:Data!A9, what looks like the first of several sheets is a corner.
      const [first = '', last] = mention.sheet?.split(':') ?? [];
      const isCorner =
        last !== undefined && !first.startsWith('[') && !book.sheets.some((each) => sameName(each.name, first));
      if (isCorner) visit(first);
      const sheet = isCorner ? last : mention.sheet || undefined;
      const area = mention.area && parseArea(mention.area);
      if (area) {
        found.areas.push(...sheetsMeant(sheet, formula.sheet, book).map((each) => ({ sheet: each, area })));
        continue;
      }
      if (mention.isCall) found.calls.add(name.toUpperCase());
      const table = mention.isCall ? undefined : tableMeant(mention, formula, book);
      if (table)
        found.areas.push({ sheet: table.sheet, area: tableArea(table, mention.brackets ?? '[]', formula.row) });
      for (const defined of book.namesCalled(name)) {
        const isMeant = defined.sheet === undefined || sameName(defined.sheet, sheet ?? formula.sheet);
        // A name's relative references are written as from A1. A chart stands in no cell, which is row 0.
        if (isMeant && !visited.has(defined) && visited.add(defined))
          visit(formula.row > 0 ? shifted(defined.formula, formula.row - 1, formula.column - 1) : defined.formula);
      }
    }
  };
  visit(formula.text);
  return found;
}

export function precedentsOf(formula: Placed, book: Book): Precedents {
  const { areas, calls, hasJoins } = spelledOut(formula, book);
  const reached = (): SheetArea[] => {
    if (calls.has('INDIRECT')) return whole([ANY_SHEET, ...book.worksheets]);
    if (calls.has('OFFSET')) return whole(areas.map(({ sheet }) => sheet));
    // A what-if table has no text.
    if (formula.text === '' && formula.spill) return whole([formula.sheet]);
    const ranges = hasJoins ? joined(areas) : areas;
    return RESIZING.some((name) => calls.has(name)) ? stretched(ranges) : ranges;
  };
  return { areas: reached(), usesClock: calls.has('TODAY') || calls.has('NOW') };
}
