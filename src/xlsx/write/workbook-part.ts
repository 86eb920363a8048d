import { enclosing, overlaps } from '../../model/address';
import { encodeEscapes } from '../../workbook/escapes';
import { followArea, followName } from '../../workbook/follow';
import { nowhere } from '../../workbook/lost-columns';
import { sameName, type TableEdit } from '../../workbook/port';
import { writtenAfter, writtenFormula, writtenName } from '../../workbook/written-columns';
import { type Book, XLSXWRITER_CALCULATION } from '../book';
import { sourceText } from '../formulas/pivots';
import { precedentsOf } from '../formulas/precedents';
import type { Draft } from '../package/package';
import {
  append,
  attribute,
  child,
  children,
  descendants,
  type Element,
  ensure,
  highest,
  setAttributes,
} from '../package/xml';

const AFTER_CALCULATION = [
  'oleSize',
  'customWorkbookViews',
  'pivotCaches',
  'smartTagPr',
  'smartTagTypes',
  'webPublishing',
  'fileRecoveryPr',
  'webPublishObjects',
  'extLst',
];

export function addSheet(root: Element, name: string, linkNamespace: string, id: string): void {
  const sheets = child(root, 'sheets') as Element;
  const sheetId = highest(children(sheets), 'sheetId') + 1;
  // Some readers know the link only by this prefix, declared at the top.
  if (!root.hasAttribute('xmlns:r')) root.setAttributeNS('http://www.w3.org/2000/xmlns/', 'xmlns:r', linkNamespace);
  append(sheets, 'sheet', { name: encodeEscapes(name), sheetId }).setAttributeNS(linkNamespace, 'r:id', id);
}

export function updateNames(root: Element, edit: TableEdit): void {
  const list = ensure(root, 'definedNames', ['calcPr', ...AFTER_CALCULATION]);
  for (const name of children(list))
    name.textContent = followName(attribute(name, 'name'), name.textContent ?? '', edit);
  const name = writtenName(edit.name);
  const written =
    children(list).find((each) => sameName(attribute(each, 'name'), name)) ??
    append(list, 'definedName', { name, hidden: 1 });
  written.textContent = writtenFormula(writtenAfter(edit));
}

export function calculateOnOpening(root: Element, { storesFalseZeros }: Book): void {
  const calculation = setAttributes(ensure(root, 'calcPr', AFTER_CALCULATION), { fullCalcOnLoad: 1 });
  // The two together are how a file from XlsxWriter is known, whose zeros are not to be believed.
  if (!storesFalseZeros && attribute(calculation, 'calcId') === XLSXWRITER_CALCULATION)
    calculation.removeAttribute('calcId');
}

export function isBuiltOn(source: Element, edit: TableEdit, book: Book): boolean {
  const formula = nowhere(sourceText(source) ?? '');
  const changed = enclosing(edit.area, edit.before?.area ?? edit.area);
  return precedentsOf(formula, book).areas.some((each) => each.sheet === edit.sheet && overlaps(each.area, changed));
}

/** A pivot table holds its own copy of the rows, so one built on this table is told to refresh when it is opened. */
export function refreshPivots(draft: Draft, book: Book, edit: TableEdit): void {
  for (const { target } of book.files.relationships(book.part, 'pivotCacheDefinition')) {
    const [source] = descendants(book.files.xml(target), 'worksheetSource');
    if (!source || !isBuiltOn(source, edit, book)) continue;
    const [own] = descendants(setAttributes(draft.xml(target), { refreshOnLoad: 1 }), 'worksheetSource');
    if (own?.hasAttribute('ref')) own.setAttribute('ref', followArea(attribute(own, 'ref'), edit, 'range'));
  }
}
