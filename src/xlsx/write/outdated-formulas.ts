import { address } from '../../model/address';
import { followInCell, replacedCells } from '../../workbook/follow';
import { type TableEdit, withTotals } from '../../workbook/port';
import type { Book } from '../book';
import type { Formula, FormulaIndex } from '../formulas/collect';
import { dependents } from '../formulas/dependents';
import { ANY_SHEET, precedentsOf, type SheetArea } from '../formulas/precedents';
import { encodeXml } from '../package/xml';
import { Cursor } from '../read/cursor';

export interface FormulaChange {
  /** Its own text, where it can no longer keep or share the one it had. */
  text: string | undefined;
  dropsValue: boolean;
}

/** By sheet, then by address. */
export type FormulaChanges = Map<string, Map<string, FormulaChange>>;

const isIndirect = ({ text }: { text: string }): boolean => /INDIRECT\(/i.test(text);

const reachedFrom = (changed: SheetArea[], formulas: Formula[], book: Book): Map<Formula, unknown> =>
  dependents(
    new Map(formulas.map((formula) => [formula, precedentsOf(formula, book)])),
    changed.map((area) => ({ ...area, cause: true })),
  );

function record(changes: FormulaChanges, { sheet, row, column }: Formula, change: FormulaChange): void {
  changes.set(sheet, (changes.get(sheet) ?? new Map()).set(address(row, column), change));
}

/** The formulas that lose their stored values when cells change and nothing moves. */
export async function findOutdated(changed: SheetArea[], index: FormulaIndex): Promise<FormulaChanges> {
  const changes: FormulaChanges = new Map();
  for (const formula of reachedFrom(changed, await index.all(), index.book).keys())
    if (formula.hasValue) record(changes, formula, { text: undefined, dropsValue: true });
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
  const outdated = reachedFrom(seeds, others, book);
  const followed = new Map([...outdated.keys()].map((formula) => [formula, followInCell(formula, edit)]));
  const isRewritten = (formula: Formula) => (followed.get(formula) ?? formula.text) !== formula.text;
  const groupOf = ({ sheet, group }: Formula) => (group === undefined ? undefined : `${group} ${sheet}`);
  const brokenGroups = new Set(
    all.filter((formula) => isReplaced(formula) || isRewritten(formula)).flatMap((formula) => groupOf(formula) ?? []),
  );
  for (const formula of others) {
    const needsText = isRewritten(formula) || brokenGroups.has(groupOf(formula) ?? '');
    if (!needsText && !(outdated.has(formula) && formula.hasValue)) continue;
    const change = {
      text: needsText ? (followed.get(formula) ?? formula.text) : undefined,
      dropsValue: outdated.has(formula),
    };
    record(changes, formula, change);
  }
  return changes;
}

function changedCell(cursor: Cursor, { text, dropsValue }: FormulaChange, prefix: string): string {
  const opening = cursor.text(cursor.cellStart, cursor.cellTagEnd);
  let formula = cursor.text(cursor.formulaStart, cursor.formulaEnd);
  if (text !== undefined) {
    const tag = formula.slice(0, formula.indexOf('>')).replace(/\/$/, '');
    formula = `${/["']shared["']/.test(tag) ? `<${prefix}f` : tag}>${encodeXml(text)}</${prefix}f>`;
  }
  if (!dropsValue) return opening + formula + cursor.text(cursor.formulaEnd, cursor.tags.end);
  return `${opening.replace(/\s(t|vm)=("[^"]*"|'[^']*')/g, '')}${formula}</${prefix}c>`;
}

export async function* changeFormulas(
  old: AsyncIterable<Buffer>,
  changes: Map<string, FormulaChange>,
  prefix: () => string,
): AsyncGenerator<Buffer> {
  const cursor = new Cursor();
  for await (const rows of old) {
    const pieces: Buffer[] = [];
    let copied = 0;
    for (cursor.tags.reset(rows); cursor.nextRow(); ) {
      while (cursor.nextCell()) {
        const change = cursor.formulaStart >= 0 && changes.get(address(cursor.row, cursor.column));
        if (!change) continue;
        pieces.push(rows.subarray(copied, cursor.cellStart), Buffer.from(changedCell(cursor, change, prefix())));
        copied = cursor.tags.end;
      }
    }
    yield Buffer.concat([...pieces, rows.subarray(copied)]);
  }
}
