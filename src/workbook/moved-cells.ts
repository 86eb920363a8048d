import { followFormula } from './follow';
import { shifted } from './formula-syntax';
import type { TableEdit } from './port';

/** A row whose cells, in some columns, go to another with all that they hold. */
export interface MovedRow {
  from: number;
  to: number;
  columns: { was: number; number: number }[];
  /** What one of their formulas is to say there. */
  follow(formula: string): string;
}

/** The user's typed cells and the Total Row, in the order of their new rows. */
export function movedRows(edit: TableEdit): MovedRow[] {
  const { sheet, area, before, origins = [] } = edit;
  const placed = edit.columns.flatMap(({ was, isCarried }, at) =>
    was ? { was, isCarried, number: area.left + at } : [],
  );
  const carried = placed.filter(({ isCarried }) => isCarried);
  const rows = [...(carried.length > 0 ? origins : [])].flatMap((from, index): MovedRow[] => {
    const to = area.top + 1 + index;
    const follow = (formula: string) => followFormula(shifted(formula, to - from, 0), sheet, edit, 'filled');
    return from === 0 ? [] : [{ from, to, columns: carried, follow }];
  });
  if (!before?.hasTotals) return rows;
  const follow = (formula: string) => followFormula(formula, sheet, edit, 'formula');
  return [...rows, { from: before.area.bottom + 1, to: area.bottom + 1, columns: placed, follow }];
}
