import type { Formula, FormulaIndex } from './collect';
import { dependents, reachOf } from './dependents';
import { ANY_SHEET, type Precedents, precedentsOf } from './precedents';

/** A pivot table keeps its values until it is refreshed, whatever its rows do. */
const NO_PRECEDENTS: Precedents = { areas: [], usesClock: false };

/** Some formulas, and all on the sheets that they read, directly or through others. */
export class Lineage {
  private constructor(
    private readonly formulas: Map<Formula, Precedents>,
    private readonly isUncalculated: boolean,
  ) {}

  static async of(wanted: Formula[], index: FormulaIndex): Promise<Lineage> {
    const formulas = new Map<Formula, Precedents>();
    const add = (formula: Formula) =>
      formulas.getOrInsertComputed(formula, () => (formula.pivot ? NO_PRECEDENTS : precedentsOf(formula, index.book)));
    wanted.forEach(add);
    const loaded = new Set([ANY_SHEET]);
    for (const { areas } of formulas.values())
      for (const { sheet } of areas)
        if (!loaded.has(sheet) && loaded.add(sheet))
          [...(await index.of(sheet)), ...index.pivotsOn(sheet)].forEach(add);
    return new Lineage(formulas, index.book.isUncalculated);
  }

  withoutValues(): Set<Formula> {
    return new Set(this.formulas.keys().filter(({ hasValue }) => !hasValue));
  }

  onTheClock(): Set<Formula> {
    return this.reachedFrom((_, { usesClock }) => usesClock);
  }

  /** Those whose stored values may be wrong. A write drops the values that it outdates, so it leaves no other trace. */
  stale(): Set<Formula> {
    return this.reachedFrom(
      ({ hasValue, pivot }, { usesClock }) => usesClock || !hasValue || (this.isUncalculated && !pivot),
    );
  }

  private reachedFrom(isCause: (formula: Formula, precedents: Precedents) => boolean): Set<Formula> {
    const causes = new Set<Formula>();
    for (const [formula, precedents] of this.formulas) if (isCause(formula, precedents)) causes.add(formula);
    if (causes.size === 0 || causes.size === this.formulas.size) return causes;
    return causes.union(dependents(this.formulas, [...causes].map(reachOf)));
  }
}
