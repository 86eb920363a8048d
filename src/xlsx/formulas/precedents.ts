import { type Area, parseArea, WHOLE_SHEET } from '../../model/address';
import { columnsIn, mentions, tableMeant } from '../../workbook/formula-syntax';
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

export function precedentsOf(
  formula: Pick<Formula, 'sheet' | 'row' | 'column' | 'text'> & Partial<Formula>,
  layout: Book,
): Precedents {
  const found: Precedents = { areas: [], usesClock: false };
  const visited = new Set<unknown>();
  const calls = new Set<string>();
  const visit = (text: string) => {
    for (const mention of mentions(text)) {
      const { name = '', area, sheet } = mention;
      const parsed = area && parseArea(area);
      if (parsed) {
        found.areas.push(...sheetsMeant(sheet, formula.sheet, layout).map((each) => ({ sheet: each, area: parsed })));
        continue;
      }
      if (mention.isCall) calls.add(name.toUpperCase());
      const table = mention.isCall ? undefined : tableMeant(mention, formula, layout);
      if (table)
        found.areas.push({ sheet: table.sheet, area: tableArea(table, mention.brackets ?? '[]', formula.row) });
      for (const defined of layout.namesCalled(name)) {
        const isMeant = defined.sheet === undefined || sameName(defined.sheet, sheet ?? formula.sheet);
        if (isMeant && !visited.has(defined) && visited.add(defined)) visit(defined.formula);
      }
    }
  };
  visit(formula.text);
  found.usesClock = calls.has('TODAY') || calls.has('NOW');
  // These reach cells that the formula does not name; so does a what-if table, which has no text.
  if (calls.has('INDIRECT'))
    found.areas = [ANY_SHEET, ...layout.sheets.flatMap(({ name, hasCells }) => (hasCells ? name : []))].map(
      (sheet) => ({ sheet, area: WHOLE_SHEET }),
    );
  else if (calls.has('OFFSET')) found.areas = found.areas.map(({ sheet }) => ({ sheet, area: WHOLE_SHEET }));
  else if (formula.text === '' && formula.spill) found.areas = [{ sheet: formula.sheet, area: WHOLE_SHEET }];
  return found;
}
