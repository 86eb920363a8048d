import { type Area, address, overlaps } from '../../model/address';
import { calculate, type Occasion } from '../calculate/calculate';
import type { Formula, FormulaIndex } from '../formulas/collect';
import { areaOf } from '../formulas/dependents';
import { Lineage } from '../formulas/stale';
import { changeFormulas, type FormulaChange, NO_RESULT } from '../write/change-formulas';
import { type Found, readCells, scanCells } from './read-cells';

export interface Current extends Found {
  lineage: Lineage;
  /** Each goes on from "in this cell,". */
  failures: Map<Formula, string>;
}

function explained({ pivot, hasValue }: Formula, failure: string): string {
  if (pivot)
    return 'the pivot table is out of date, as a job has written its rows. Open the workbook in Excel and save it, or read the rows and use PIVOT in a sql step.';
  // With a value of its own, it is stale by the clock, and a save would not help.
  const wayOut = hasValue
    ? 'Change the formula, or work the value out in a sql step.'
    : 'Open the workbook in Excel and save it, or work the value out in a sql step.';
  return `the formula ${failure}. ${wayOut}`;
}

/** The values in an area as they are now. Unless the workbook is the one that is run, any stored value will do. */
export async function readCurrent(
  index: FormulaIndex,
  sheet: string,
  area: Area,
  isOwn: boolean,
  occasion: Occasion,
): Promise<Current> {
  const { book } = index;
  const stored = await readCells(index, sheet, area, occasion.signal);
  const { formulas } = stored;
  const lineage = await Lineage.of(isOwn ? formulas : formulas.filter(({ hasValue }) => !hasValue), index);
  const outcomes = await calculate(book, formulas, isOwn ? lineage.stale() : lineage.withoutValues(), occasion);
  const failures = new Map<Formula, string>();
  if (outcomes.size === 0) return { ...stored, lineage, failures };
  const changes = new Map<string, FormulaChange>();
  for (const [formula, outcome] of outcomes) {
    const hasFailed = 'failure' in outcome;
    if (hasFailed && overlaps(areaOf(formula), area)) failures.set(formula, explained(formula, outcome.failure));
    changes.set(address(formula.row, formula.column), { formula, result: hasFailed ? NO_RESULT : outcome });
  }
  const rows = changeFormulas(book.sectionsOf(sheet), changes);
  const { cells } = await scanCells(book, sheet, area, rows, occasion);
  cells.merged = stored.cells.merged;
  return { cells, formulas, lineage, failures };
}
