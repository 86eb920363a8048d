import { buffer } from 'node:stream/consumers';
import type { Content } from '../../files/replace';
import { Book } from '../book';
import { calculate, type Occasion, type Outcomes } from '../calculate/calculate';
import type { CellValue } from '../calculate/protocol';
import { OLD_ERROR } from '../calculate/values';
import { FormulaIndex } from '../formulas/collect';
import { Lineage } from '../formulas/stale';
import { NO_RESULT } from './change-formulas';
import { type FormulaChanges, record } from './outdated-formulas';
import { Patch } from './patch';
import { calculateOnOpening } from './workbook-part';

/** Beyond these, a write leaves the formulas to Excel, or to the step that reads them. */
const [MOST_FORMULAS, PATIENCE] = [100_000, 30];

const isStorable = (value: CellValue): boolean => typeof value !== 'object' || OLD_ERROR.test(value.code);

class ResultsPatch extends Patch {
  apply(outcomes: Outcomes): void {
    const changes: FormulaChanges = new Map();
    for (const [formula, outcome] of outcomes) {
      // An array with a gap would pass for one that has a blank there.
      const result = 'failure' in outcome || !outcome.values.every(isStorable) ? NO_RESULT : outcome;
      record(changes, { formula, result });
    }
    for (const [sheet, onSheet] of changes) this.rewriteFormulas(sheet, onSheet);
    this.outdateCopies(changes, []);
    calculateOnOpening(this.workbook, this.book);
  }
}

/** The patched workbook, with a fresh value for each stale formula on the sheets where the patch has outdated any. */
export async function withResults({ draft, unfinished }: Patch, label: string, occasion: Occasion): Promise<Content> {
  if (unfinished.size === 0) return draft.bytes();
  const index = new FormulaIndex(await Book.open(await buffer(draft.bytes()), label));
  const bySheet = await Array.fromAsync(unfinished, (sheet) => index.of(sheet));
  const wanted = bySheet.filter(({ length }) => length <= MOST_FORMULAS).flat();
  const stale = (await Lineage.of(wanted, index)).stale();
  const outcomes = await calculate(index.book, wanted, stale, { ...occasion, patience: PATIENCE });
  if (outcomes.size === 0) return [index.book.bytes];
  const patch = new ResultsPatch(index);
  patch.apply(outcomes);
  return patch.draft.bytes();
}
