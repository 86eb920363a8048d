import { cellName, contains } from '../model/address';
import { Fault, listOf } from '../model/problems';
import { unfollowable } from './follow';
import { columnsIn, mentions, tableMeant } from './formula-syntax';
import { type Layout, sameName, type TableEdit, withTotals } from './port';

export interface PlacedFormula {
  sheet: string;
  row: number;
  column: number;
  text: string;
}

/** The formula of a name, a chart or the like, which stands in no cell. */
export const nowhere = (text: string): PlacedFormula => ({ sheet: '', row: 0, column: 0, text });

export const hasColumn = ({ columns }: TableEdit, name: string): boolean =>
  columns.some((column) => sameName(column.name, name));

export function lostColumnsFault(user: string, names: string[], edit: TableEdit): Fault {
  const quoted = listOf(
    names.map((name) => `"${name}"`),
    'and',
  );
  return new Fault(
    names.length === 1
      ? `${user} uses the column ${quoted} of ${edit.name}, which the result no longer has. Keep the column, or change that first.`
      : `${user} uses the columns ${quoted} of ${edit.name}, which the result no longer has side by side. Keep them together, or change that first.`,
  );
}

export function checkFormula(user: string, formula: PlacedFormula, edit: TableEdit, layout: Layout): void {
  for (const mention of mentions(formula.text)) {
    const { area, brackets, sheet = formula.sheet } = mention;
    let lost: string[] = [];
    if (area && sameName(sheet, edit.sheet)) lost = unfollowable(area, edit);
    else if (brackets && tableMeant(mention, formula, layout)?.name === edit.name)
      lost = columnsIn(brackets)
        .filter((name) => !hasColumn(edit, name))
        .slice(0, 1);
    if (lost.length > 0) throw lostColumnsFault(user, lost, edit);
  }
}

/** Refuses an edit that takes a column away from a cell's formula or from a name. */
export function checkFormulasAndNames(edit: TableEdit, formulas: PlacedFormula[], layout: Layout): void {
  const table = edit.before;
  if (!table) return;
  for (const { was = 0, formula } of edit.columns) {
    const first = { sheet: edit.sheet, row: table.area.top + 1, column: was, text: formula?.text ?? '' };
    checkFormula(cellName(edit.sheet, first.row, was), first, edit, layout);
  }
  for (const formula of formulas) {
    const { sheet, row, column } = formula;
    const kept = edit.columns.find(({ was }) => was === column);
    const isGoing =
      contains(withTotals(table.area, edit), row, column) && !(row > table.area.bottom ? kept : kept?.isCarried);
    if (sheet !== edit.sheet || !isGoing) checkFormula(cellName(sheet, row, column), formula, edit, layout);
  }
  for (const { name, sheet, area, formulas: kept } of layout.tables) {
    for (const [at, formula] of kept.entries()) {
      const place = { sheet, row: area.top + 1, column: area.left + at };
      const stays = name !== edit.name || edit.columns.some((each) => each.was === place.column && each.formula);
      if (formula && stays) checkFormula(`a formula of the table ${name}`, { ...place, ...formula }, edit, layout);
    }
  }
  // Excel's own names, such as the print area, give no value.
  for (const { name, formula } of layout.names.filter((each) => !each.name.startsWith('_xlnm.')))
    checkFormula(`the name ${name}`, nowhere(formula), edit, layout);
}
