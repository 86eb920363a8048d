import type { Area } from '../../model/address';
import { cellArea } from '../../model/cells/blocks';
import type { Formula } from './collect';
import type { Precedents, SheetArea } from './precedents';
import { Watchers } from './watchers';

export const areaOf = ({ row, column, spill }: Formula): Area => spill ?? cellArea(row, column);

/** The cells whose values may change with the formula's. */
export const reachOf = (formula: Formula): SheetArea => ({
  sheet: formula.sheet,
  area: formula.reach ?? areaOf(formula),
});

/** The formulas that a change reaches, directly or through other formulas. */
export function dependents(formulas: Map<Formula, Precedents>, changed: SheetArea[]): Set<Formula> {
  const watchers = new Map<string, Watchers<Formula>>();
  for (const [formula, { areas }] of formulas)
    for (const { sheet, area } of areas) watchers.getOrInsertComputed(sheet, () => new Watchers()).add(area, formula);
  const reached = new Set<Formula>();
  const spread = ({ sheet, area }: SheetArea) => {
    for (const formula of watchers.get(sheet)?.take(area) ?? []) reached.add(formula);
  };
  changed.forEach(spread);
  // A set's iterator goes on to the entries that are added meanwhile.
  for (const formula of reached) spread(reachOf(formula));
  return reached;
}
