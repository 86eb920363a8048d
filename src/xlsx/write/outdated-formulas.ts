import { address } from '../../model/address';
import { followInCell, replacedCells } from '../../workbook/follow';
import { type TableEdit, withTotals } from '../../workbook/port';
import type { Formula, FormulaIndex } from '../formulas/collect';
import { dependents } from '../formulas/dependents';
import { ANY_SHEET, precedentsOf, type SheetArea } from '../formulas/precedents';
import { type FormulaChange, NO_RESULT, type SheetChanges } from './change-formulas';

/** By sheet. */
export type FormulaChanges = Map<string, SheetChanges>;

const isIndirect = ({ text }: { text: string }): boolean => /INDIRECT\(/i.test(text);

function reachedFrom(changed: SheetArea[], formulas: Formula[], index: FormulaIndex): Set<Formula> {
  const { book } = index;
  const pivots = book.worksheets.flatMap((sheet) => index.pivotsOn(sheet));
  return dependents(
    new Map([...formulas, ...pivots].map((formula) => [formula, precedentsOf(formula, book)])),
    changed,
  );
}

export function record(changes: FormulaChanges, change: FormulaChange): void {
  const { sheet, row, column } = change.formula;
  changes.getOrInsertComputed(sheet, () => new Map()).set(address(row, column), change);
}

/** The formulas that lose their stored values when cells change and nothing moves. */
export async function findOutdated(changed: SheetArea[], index: FormulaIndex): Promise<FormulaChanges> {
  const changes: FormulaChanges = new Map();
  for (const formula of reachedFrom(changed, await index.all(), index)) record(changes, { formula, result: NO_RESULT });
  return changes;
}

/** Finds the formulas that a write outdates. They lose their stored values, so that nothing takes those for true. */
export async function findFormulaChanges(edit: TableEdit, index: FormulaIndex): Promise<FormulaChanges> {
  const { book } = index;
  const { before } = edit;
  const changes: FormulaChanges = new Map();
  const all = await index.all();
  // Only INDIRECT can point at a sheet that is not there yet.
  if (edit.isNewSheet && ![...all, ...book.names.map(({ formula }) => ({ text: formula }))].some(isIndirect))
    return changes;
  const replaces = replacedCells(edit);
  const isReplaced = ({ sheet, row, column }: Formula) => sheet === edit.sheet && replaces(row, column);
  const others = all.filter((formula) => !isReplaced(formula));
  const seeds = [edit.area, ...(before ? [before.area] : [])].map((area) => ({
    sheet: edit.sheet,
    area: withTotals(area, edit),
  }));
  seeds.push({ sheet: ANY_SHEET, area: edit.area });
  const outdated = reachedFrom(seeds, others, index);
  const followed = new Map([...outdated].map((formula) => [formula, followInCell(formula, edit)]));
  const isRewritten = (formula: Formula) => (followed.get(formula) ?? formula.text) !== formula.text;
  const groupOf = ({ sheet, group }: Formula) => (group === undefined ? undefined : `${group} ${sheet}`);
  const brokenGroups = new Set(
    all.filter((formula) => isReplaced(formula) || isRewritten(formula)).flatMap((formula) => groupOf(formula) ?? []),
  );
  for (const formula of outdated.union(new Set(others))) {
    const needsText = isRewritten(formula) || brokenGroups.has(groupOf(formula) ?? '');
    const text = needsText ? (followed.get(formula) ?? formula.text) : undefined;
    const result = outdated.has(formula) ? NO_RESULT : undefined;
    if (needsText || result) record(changes, { formula, text, result });
  }
  return changes;
}
