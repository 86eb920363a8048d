import { decodeEscapes } from '../../workbook/escapes';
import { movesColumns } from '../../workbook/follow';
import { checkFormula, checkFormulasAndNames, hasColumn, lostColumnsFault, nowhere } from '../../workbook/lost-columns';
import { sameName, type TableEdit } from '../../workbook/port';
import type { Book } from '../book';
import type { FormulaIndex } from '../formulas/collect';
import { attribute, child, children, descendants, isOn } from '../package/xml';
import { formulasInXml } from './follow-in-xml';
import { isBuiltOn } from './workbook-part';

/** A slicer knows its table and its column by their ids. */
function checkSlicers(edit: TableEdit, book: Book): void {
  const { files } = book;
  const table = files.xml(book.tables.find(({ name }) => name === edit.name)?.part ?? '');
  for (const { target } of files.relationships(book.part, 'slicerCache')) {
    const [source] = descendants(files.xml(target), 'tableSlicerCache');
    if (attribute(source, 'tableId') !== attribute(table, 'id')) continue;
    const column = children(child(table, 'tableColumns')).find(
      (each) => attribute(each, 'id') === attribute(source, 'column'),
    );
    const name = decodeEscapes(attribute(column, 'name'));
    if (column && !hasColumn(edit, name)) throw lostColumnsFault('a slicer', [name], edit);
  }
}

/** A refresh takes a field that is gone out of the pivot table, and its figures with it. */
function checkPivots(edit: TableEdit, book: Book): void {
  const { files } = book;
  const dropped = edit.before?.columns.filter((name) => !hasColumn(edit, name)) ?? [];
  for (const sheet of dropped.length > 0 ? book.sheets : []) {
    for (const { target } of files.relationships(sheet.part, 'pivotTable')) {
      const [link] = files.relationships(target, 'pivotCacheDefinition');
      const cache = link && files.xml(link.target);
      const source = child(child(cache, 'cacheSource'), 'worksheetSource');
      if (!source || !isBuiltOn(source, edit, book)) continue;
      const names = children(child(cache, 'cacheFields')).map((field) => decodeEscapes(attribute(field, 'name')));
      const shown = children(child(files.xml(target), 'pivotFields')).flatMap((field, at) =>
        field.hasAttribute('axis') || isOn(field, 'dataField') ? (names[at] ?? []) : [],
      );
      const lost = dropped.find((name) => shown.some((each) => sameName(each, name)));
      if (lost) throw lostColumnsFault(`a pivot table on the sheet ${sheet.name}`, [lost], edit);
    }
  }
}

/**
 * Refuses a write that takes a column away from something that uses it. Excel would call the file damaged if a
 * formula named a column that is gone, and an A1 reference would quietly show the column that took its place.
 */
export async function refuseLostColumns(edit: TableEdit, index: FormulaIndex): Promise<void> {
  const { book } = index;
  if (!movesColumns(edit)) return;
  checkFormulasAndNames(edit, await index.all(), book);
  for (const part of book.charts())
    for (const formula of formulasInXml(book.files.text(part))) checkFormula('a chart', nowhere(formula), edit, book);
  for (const name of book.worksheets.filter((sheet) => sheet !== edit.sheet)) {
    for (const formula of formulasInXml((await index.scanned(name)).tail))
      checkFormula(`a rule or a sparkline on the sheet ${name}`, nowhere(formula), edit, book);
  }
  checkSlicers(edit, book);
  checkPivots(edit, book);
}
