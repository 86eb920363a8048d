import { WHOLE_SHEET } from '../../model/address';
import type { Clock } from '../../model/clock';
import { refuseLongSheet } from '../../model/limits';
import { type Cell, findDefinitionSheets, type Grid } from '../../model/sheets/grid';
import { Kind } from '../../tables/cells';
import type { FormulaIndex } from '../formulas/collect';
import { readCurrent } from './read-current';

/** Nothing can cancel the reading of definitions. */
const PATIENCE = 60;

async function readGrid(index: FormulaIndex, name: string, clock: Clock): Promise<Grid> {
  const occasion = { clock, patience: PATIENCE };
  const { cells, formulas, failures, lineage } = await readCurrent(index, name, WHOLE_SHEET, true, occasion);
  refuseLongSheet(name, cells.rowNumbers);
  // Of two for one cell, the later holds.
  const found: [row: number, column: number, cell: Cell][] = formulas.map(({ row, column }) => [
    row,
    column,
    { type: 'string', text: '' },
  ]);
  const columns = cells.columnNumbers();
  cells.rowNumbers.forEach((row, at) => {
    for (const column of columns) {
      const value = cells.scalar(at, column);
      if (value)
        found.push([row, column, cells.kind(at, column) === Kind.error ? { type: 'error', text: value.text } : value]);
    }
  });
  for (const [{ row, column }, text] of failures) found.push([row, column, { type: 'stale', text }]);
  const rows: Grid['rows'] = new Map();
  for (const [row, column, cell] of found.sort((a, b) => a[0] - b[0] || a[1] - b[1]))
    rows.getOrInsertComputed(row, () => new Map()).set(column, cell);
  const onTheClock = lineage.onTheClock();
  for (const formula of formulas) {
    const cell = rows.get(formula.row)?.get(formula.column) as Cell;
    cell.formula = formula.text;
    if (onTheClock.has(formula)) cell.usesClock = true;
  }
  return { name, rows };
}

/** The definition sheets, and no other. */
export function readGrids(index: FormulaIndex, clock: Clock): Promise<Grid[]> {
  return Array.fromAsync(findDefinitionSheets(index.book.worksheets).values(), (name) => readGrid(index, name, clock));
}
