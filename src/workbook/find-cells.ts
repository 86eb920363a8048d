import { type Area, parseRange, unquoteSheet, WHOLE_SHEET } from '../model/address';
import { Fault, unknown } from '../model/problems';
import { type Layout, type SheetInfo, sameName, type TableInfo } from './port';
import { refuseUnfinished } from './written-columns';

export interface Region {
  sheet: string;
  area: Area;
  startsAtHeader: boolean;
}

/** What a defined name holds when it is neither a formula nor several ranges, nor in another file. */
const ONE_RANGE = /^('([^'[]|'')+'|[^'!([#]+)![$\w:]+$/;

export const findSheet = (layout: Layout, name: string): SheetInfo | undefined =>
  layout.sheets.find((sheet) => sameName(sheet.name, name)) ??
  layout.sheets.find((sheet) => sameName(sheet.name.trim(), unquoteSheet(name.replace(/!$/, '')).trim()));

export function sheetWithCells(sheet: SheetInfo): string {
  if (!sheet.hasCells) throw new Fault(`"${sheet.name}" is a chart, and has no cells. Name a worksheet.`);
  return sheet.name;
}

export function refuseHiddenHeader({ name, hasHeader }: TableInfo): void {
  if (!hasHeader) throw new Fault(`the table ${name} hides its header row. Show it, under Table Design.`);
}

function rangeRegion(layout: Layout, text: string): Region | undefined {
  const range = parseRange(text);
  if (!range) return undefined;
  const sheet = findSheet(layout, range.sheet);
  if (!sheet)
    throw new Fault(
      unknown(
        'sheet',
        range.sheet,
        layout.sheets.map(({ name }) => name),
      ),
    );
  return {
    sheet: sheetWithCells(sheet),
    area: range.area,
    startsAtHeader: range.area.top > 1 || range.area.bottom < WHOLE_SHEET.bottom,
  };
}

function regionOf(layout: Layout, from: string, keepsTotals: boolean): Region {
  const sheet = findSheet(layout, from);
  if (sheet) return { sheet: sheetWithCells(sheet), area: WHOLE_SHEET, startsAtHeader: false };
  const table = layout.tables.find(({ name }) => sameName(name, from.replace(/\[(#all)?\]$/i, '')));
  if (table) {
    refuseHiddenHeader(table);
    const area = { ...table.area, bottom: table.area.bottom - Number(table.hasTotals && !keepsTotals) };
    return { sheet: table.sheet, area, startsAtHeader: true };
  }
  const names = layout.names.filter(({ name }) => sameName(name, from));
  const defined = names.find((name) => name.sheet === undefined) ?? (names.length === 1 ? names[0] : undefined);
  const region =
    defined && !ONE_RANGE.test(defined.formula) ? undefined : rangeRegion(layout, defined?.formula ?? from);
  if (region) return region;
  if (names.length > 0) throw new Fault(`the name ${from} is not one fixed range. Write the range, as in Sheet!A1:D9.`);
  const known = [...layout.sheets, ...layout.tables, ...layout.names.filter(({ name }) => !name.startsWith('_'))];
  throw new Fault(
    unknown(
      'sheet, table or name',
      from,
      known.map(({ name }) => name),
    ),
  );
}

/** The cells that a read_sheet step's `from` means. */
export function findRegion(layout: Layout, from: string, keepsTotals: boolean): Region {
  const region = regionOf(layout, from, keepsTotals);
  refuseUnfinished(layout, region.sheet, region.area);
  return region;
}
