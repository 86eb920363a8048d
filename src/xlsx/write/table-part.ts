import { areaText } from '../../model/address';
import { followFormula } from '../../workbook/follow';
import { type TableEdit, withTotals } from '../../workbook/port';
import {
  append,
  attribute,
  child,
  children,
  create,
  type Element,
  encodeEscapes,
  recount,
  remove,
  setAttributes,
} from '../package/xml';

export const newTable = (namespace: string): string =>
  `<table xmlns="${namespace}"><autoFilter/><tableColumns/><tableStyleInfo name="TableStyleMedium2" showFirstColumn="0" showLastColumn="0" showRowStripes="1" showColumnStripes="0"/></table>`;

export const hasActiveFilter = (table: Element): boolean =>
  child(child(table, 'autoFilter'), 'filterColumn') !== undefined;

/** Brings a table's definition in line with its new cells. Columns keep their ids, which slicers go by. */
export function updateTable(table: Element, edit: TableEdit): void {
  const ref = areaText(edit.area);
  setAttributes(table, { ref: areaText(withTotals(edit.area, edit)) });
  table.removeAttribute('insertRow');
  // A filter or sort describes the old rows, and would not be true of the new ones.
  const filter = child(table, 'autoFilter');
  if (filter) remove(...children(setAttributes(filter, { ref })));
  remove(child(table, 'sortState'));

  const list = child(table, 'tableColumns') as Element;
  const old = children(list);
  let id = Math.max(0, ...old.map((column) => Number(attribute(column, 'id'))));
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
