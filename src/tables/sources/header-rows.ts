import type { TopRow } from './header';

/** One header from two rows. A name in the upper stands for the columns up to the next, as a merged cell does. */
export function joinRows(upper: TopRow, lower: TopRow): TopRow {
  const cells = new Map<number, string>();
  let group: string | undefined;
  for (const column of [...new Set([...upper.cells.keys(), ...lower.cells.keys()])].sort((a, b) => a - b)) {
    const own = lower.cells.get(column)?.trim();
    group = upper.cells.get(column)?.trim() ?? (cells.has(column - 1) ? group : undefined);
    cells.set(column, [...new Set([group, own])].filter(Boolean).join(' '));
    if (!own) group = undefined;
  }
  return { ...lower, cells };
}

const hasTwins = ({ cells }: TopRow): boolean => new Set(cells.values()).size < cells.size;

/** Whether only the row above tells this one's columns apart, as `Q1` and `Q2` do for `Actual, Budget, Actual, Budget`. */
export const needsRowAbove = (upper: TopRow, lower: TopRow): boolean =>
  upper.number === lower.number - 1 && upper.cells.size > 1 && hasTwins(lower) && !hasTwins(joinRows(upper, lower));

/** Whether the rows mesh like `Region, Sales, ` and ` , Net, Tax`: the first name is only above, and some only below. */
export function interlock(upper: TopRow, lower: TopRow): boolean {
  const [first = 0, ...others] = upper.cells.keys();
  return (
    upper.number === lower.number - 1 &&
    [...lower.cells.keys()].every((column) => column > first) &&
    others.some((column) => lower.cells.has(column) && !upper.cells.has(column + 1) && lower.cells.has(column + 1))
  );
}
