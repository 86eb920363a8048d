import { areaText } from '../../model/address';
import { encodeEscapes } from '../../workbook/escapes';
import { followFormula } from '../../workbook/follow';
import { type TableEdit, withTotals } from '../../workbook/port';
import type { Book } from '../book';
import type { Draft } from '../package/package';
import {
  append,
  child,
  children,
  create,
  descendants,
  type Element,
  highest,
  isOn,
  numberOf,
  recount,
  remove,
  setAttributes,
} from '../package/xml';

export const newTable = (namespace: string): string =>
  `<table xmlns="${namespace}"><autoFilter/><tableColumns/><tableStyleInfo name="TableStyleMedium2" showFirstColumn="0" showLastColumn="0" showRowStripes="1" showColumnStripes="0"/></table>`;

export const hasActiveFilter = (table: Element): boolean =>
  children(child(table, 'autoFilter'), 'filterColumn').some((column) => children(column).length > 0);

/** A filter describes the old rows, and would not be true of the new ones. Buttons that were turned off stay so. */
function clearFilter(filter: Element, { area, before, columns }: TableEdit, { files, part }: Book): void {
  const hidden = children(filter, 'filterColumn').filter((column) => isOn(column, 'hiddenButton'));
  const plain = new Set(hidden.map((column) => area.left + numberOf(column, 'colId')));
  remove(...children(setAttributes(filter, { ref: areaText(area) })));
  const hasNoButtons = plain.size === before?.columns.length;
  // ExcelJS cannot open a table that lists buttons past a calculated column. Only slicers need the filter then.
  const tripsReaders = hasNoButtons && columns.slice(0, -1).some(({ formula }) => formula);
  if (tripsReaders && files.relationships(part, 'slicerCache').length === 0) remove(filter);
  for (const [colId, { was = 0 }] of columns.entries())
    if (plain.has(was) || hasNoButtons) append(filter, 'filterColumn', { colId, hiddenButton: 1 });
}

/** Brings a table's definition in line with its new cells. Columns keep their ids, which slicers go by. */
export function updateTable(table: Element, edit: TableEdit, book: Book): void {
  setAttributes(table, { ref: areaText(withTotals(edit.area, edit)) });
  table.removeAttribute('insertRow');
  const filter = child(table, 'autoFilter');
  if (filter) clearFilter(filter, edit, book);
  remove(child(table, 'sortState'));

  const list = child(table, 'tableColumns') as Element;
  const old = children(list);
  let id = highest(old, 'id');
  remove(...old);
  for (const { name, was, formula } of edit.columns) {
    const column = old[(was ?? 0) - edit.area.left] ?? create(list, 'tableColumn', { id: ++id });
    list.appendChild(setAttributes(column, { name: encodeEscapes(name) }));
    const total = child(column, 'totalsRowFormula');
    if (total) total.textContent = followFormula(total.textContent ?? '', edit.sheet, edit, 'formula');
    const calculated = child(column, 'calculatedColumnFormula');
    if (!formula) remove(calculated);
    else if (calculated)
      calculated.textContent = followFormula(calculated.textContent ?? '', edit.sheet, edit, 'filled');
    else if (children(column).length === 0)
      append(column, 'calculatedColumnFormula', formula.isArray ? { array: 1 } : {}).textContent = formula.text;
  }
  recount(list);
}

/** Excel fills another table's new rows, and its Total Row, from formulas that the table itself keeps. */
export function followInOtherTables(draft: Draft, { tables }: Book, edit: TableEdit): void {
  for (const { part, sheet } of tables.filter(({ name }) => edit.before && name !== edit.name)) {
    for (const formula of ['calculatedColumnFormula', 'totalsRowFormula'].flatMap((name) =>
      descendants(draft.xml(part), name),
    ))
      formula.textContent = followFormula(formula.textContent ?? '', sheet, edit, 'formula');
  }
}
