import { type Area, areaText, overlaps, parseArea } from '../../model/address';
import { followFormula, movedColumn, type Refresh } from '../../workbook/follow';
import { shifted } from '../../workbook/formula-syntax';
import { checkFormula, lostColumnsFault, nowhere } from '../../workbook/lost-columns';
import { type Layout, withTotals } from '../../workbook/port';
import { followRuleRanges } from '../../workbook/rule-ranges';
import { attribute, child, descendants, type Element } from '../package/xml';

/** The newer kinds of rule, in a sheet's `extLst`, have an element where the older have an attribute. */
const rangesOf = (rule: Element): Area[] =>
  (child(rule, 'sqref')?.textContent ?? attribute(rule, 'sqref')).split(/\s+/).flatMap((text) => parseArea(text) ?? []);

function setRanges(rule: Element, ranges: Area[]): void {
  const text = ranges.map((area) => areaText(area).replace(/^(\w+):\1$/, '$1')).join(' ');
  const element = child(rule, 'sqref');
  if (element) element.textContent = text;
  else rule.setAttribute('sqref', text);
}

const leftmost = (ranges: Area[]): number => ranges.reduce((least, { left }) => Math.min(least, left), Infinity);

/** The first of a rule's columns that is still there after the edit, and where it then stands. */
function firstKept(ranges: Area[], edit: Refresh): { was: number; now: number } | undefined {
  for (const range of ranges.toSorted((a, b) => a.left - b.left)) {
    for (let was = range.left; was <= range.right; was++) {
      const now = overlaps(range, withTotals(edit.before.area, edit)) ? movedColumn(was, edit) : was;
      if (now) return { was, now };
    }
  }
  return undefined;
}

function followRule(rule: Element, what: string, taken: Area[] | undefined, edit: Refresh, layout: Layout): void {
  const before = rangesOf(rule);
  if (before.length === 0) return;
  const user = `${what} of ${edit.sheet}!${areaText(before[0] as Area)}`;
  const kept = firstKept(before, edit);
  if (!kept) {
    const { columns, area } = edit.before;
    throw lostColumnsFault(user, [columns[leftmost(before) - area.left] ?? ''], edit);
  }
  const after = followRuleRanges(before, taken ?? before, edit);
  const isChanged = String(after.map(areaText)) !== String(before.map(areaText));
  if (isChanged)
    setRanges(
      rule,
      after.sort((a, b) => a.left - b.left || a.top - b.top),
    );
  for (const formula of ['formula', 'formula1', 'formula2', 'f'].flatMap((name) => descendants(rule, name))) {
    if (child(formula, 'f')) continue;
    // A formula is written as the rule's first cell sees it, and that may now be in another column.
    const text = shifted(formula.textContent ?? '', 0, kept.was - leftmost(before));
    checkFormula(user, { ...nowhere(text), sheet: edit.sheet }, edit, layout);
    formula.textContent = shifted(followFormula(text, edit.sheet, edit, 'filled'), 0, leftmost(after) - kept.now);
  }
}

/** Conditional formats and validation keep to their columns, and cover the table's new rows. */
export function followRules(sheet: Element, edit: Refresh, layout: Layout): void {
  for (const rule of descendants(sheet, 'conditionalFormatting'))
    followRule(rule, 'the conditional format', undefined, edit, layout);
  const validations = descendants(sheet, 'dataValidation');
  // A cell can have only one.
  const taken = validations.flatMap(rangesOf);
  for (const rule of validations) followRule(rule, 'the validation', taken, edit, layout);
}
