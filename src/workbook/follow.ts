import { type Area, columnLetters, contains, overlaps, parseArea } from '../model/address';
import { changeAreas } from './formula-syntax';
import type { PlacedFormula } from './lost-columns';
import { sameName, type TableEdit, type TableInfo, withTotals } from './port';

/**
 * Where a reference stands. In a `range`, such as a chart's, a lone cell can be all the rows of a one-row table.
 * A `filled` formula is copied down, so its relative rows mean "this row" and never "the last row".
 */
export type Use = 'formula' | 'range' | 'filled';

/** An edit of a table that was there before. */
export type Refresh = TableEdit & { before: TableInfo };

export const isRefresh = (edit: TableEdit): edit is Refresh => edit.before !== undefined;

/** Where a column of the sheet stands after the edit, in the table's rows. Undefined if it is dropped. */
export function movedColumn(column: number, { before, area, columns }: Refresh): number | undefined {
  if (column < before.area.left || column > before.area.right) return column;
  const position = columns.findIndex(({ was }) => was === column);
  return position < 0 ? undefined : area.left + position;
}

const pointsInto = (area: Area, table: Area): boolean =>
  overlaps(area, table) && area.left >= table.left && area.right <= table.right;

/** Where an area's columns stand after the edit. Undefined if all are gone, or another has come between them. */
function movedColumns(area: Area, { area: after, columns }: TableEdit): [left: number, right: number] | undefined {
  const isCovered = ({ was = 0 }) => was >= area.left && was <= area.right;
  const [first, last] = [columns.findIndex(isCovered), columns.findLastIndex(isCovered)];
  const isParted = columns.slice(first, last).some((column) => column.was !== undefined && !isCovered(column));
  return first < 0 || isParted ? undefined : [after.left + first, after.left + last];
}

function spansRows(text: string, area: Area, table: Area, use: Use): boolean {
  if (area.bottom !== table.bottom || area.top > table.top + 1) return false;
  const [first = '', last] = text.split(':');
  if (last === undefined) return use === 'range';
  // $B$2:B9 is the last of a column of running totals.
  return /\$\d/.test(last) || (use !== 'filled' && !/\$\d/.test(first));
}

/** An A1 reference keeps to its columns when they move, and one that spans all of the table's rows keeps doing so. */
export function followArea(text: string, edit: TableEdit, use: Use): string {
  const area = parseArea(text);
  const table = edit.before?.area;
  if (!table || !area || !pointsInto(area, withTotals(table, edit))) return text;
  const endsInTotals = Boolean(edit.before?.hasTotals) && area.bottom === table.bottom + 1;
  const isInTotals = endsInTotals && area.top === area.bottom;
  const isSpan = endsInTotals ? area.top <= table.top + 1 : spansRows(text, area, table, use);
  const isWholeWidth = area.left === table.left && area.right === table.right && area.left < area.right;
  const [left, right] =
    isWholeWidth && (isSpan || area.bottom === table.top)
      ? [edit.area.left, edit.area.right]
      : (movedColumns(area, edit) ?? [area.left, area.right]);
  const bottom = isSpan || isInTotals ? edit.area.bottom + Number(endsInTotals) : area.bottom;
  const top = isInTotals ? bottom : area.top;
  if (left === area.left && right === area.right && bottom === area.bottom) return text;
  const [first = '', last = first] = text.split(':');
  const corner = (like: string, row: number, column: number) =>
    like.replace(/[A-Za-z]+/, columnLetters(column)).replace(/\d+/, String(row));
  return isSpan || text.includes(':')
    ? `${corner(first, top, left)}:${corner(last, bottom, right)}`
    : corner(first, top, left);
}

/** The names of the columns that an A1 reference points at, if it cannot follow them. */
export function unfollowable(text: string, edit: TableEdit): string[] {
  const area = parseArea(text);
  const { before } = edit;
  if (!before || !area || !pointsInto(area, withTotals(before.area, edit)) || movedColumns(area, edit)) return [];
  return before.columns.slice(area.left - before.area.left, area.right - before.area.left + 1);
}

/** Follows each reference in a formula that stands on `sheet`, or on none. */
export const followFormula = (formula: string, sheet: string | undefined, edit: TableEdit, use: Use): string =>
  changeAreas(formula, (area, written) =>
    sameName(written ?? sheet ?? '', edit.sheet) ? followArea(area, edit, use) : area,
  );

/** A print area that holds the table's last row goes on holding it, whatever else is in it. */
function followPrintArea(text: string, edit: TableEdit): string {
  const [area, table] = [parseArea(text), edit.before?.area];
  const followed = followArea(text, edit, 'formula');
  if (!area || !table || !text.includes(':') || !overlaps(area, { ...table, top: table.bottom })) return followed;
  const { bottom } = area.bottom > table.bottom ? withTotals(edit.area, edit) : edit.area;
  return followed.replace(/\d+$/, (last) => String(Math.max(Number(last), bottom)));
}

export const followName = (name: string, formula: string, edit: TableEdit): string =>
  name === '_xlnm.Print_Area'
    ? changeAreas(formula, (area, sheet = '') => (sameName(sheet, edit.sheet) ? followPrintArea(area, edit) : area))
    : followFormula(formula, undefined, edit, 'formula');

/** Whether any of the table's columns is dropped or stands elsewhere after the edit. */
export const movesColumns = ({ before, columns }: TableEdit): boolean =>
  before?.columns.some((_, at) => columns[at]?.was !== before.area.left + at) ?? false;

/** Whether the edit clears a cell of the old table, or fills it anew. */
export function replacedCells(edit: TableEdit): (row: number, column: number) => boolean {
  const { before, amendment, columns } = edit;
  const filled = new Set(amendment?.rows);
  return (row, column) => {
    if (!before || !contains(withTotals(before.area, edit), row, column)) return false;
    if (!amendment || row > before.area.bottom) return true;
    return filled.has(row) && (row >= amendment.firstNew || columns[column - before.area.left]?.values !== undefined);
  };
}

/** For the formula of a cell that stays where it is. */
export const followInCell = ({ text, sheet, row, column }: PlacedFormula, edit: TableEdit): string =>
  followFormula(text, sheet, edit, sheet === edit.sheet && contains(edit.area, row, column) ? 'filled' : 'formula');
