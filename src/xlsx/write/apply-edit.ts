import { wholeLines } from '../../files/lines';
import { contains, enclosing } from '../../model/address';
import type { Table } from '../../tables/table';
import type { Tables } from '../../tables/tables';
import { type Amendment, type TableEdit, withTotals } from '../../workbook/port';
import type { FormulaIndex } from '../formulas/collect';
import { type Element, highest, parseXml, setAttributes } from '../package/xml';
import { Damaged } from '../package/zip';
import type { FileSurvey } from '../read/survey';
import type { SheetChanges } from './change-formulas';
import { followInXml } from './follow-in-xml';
import { refuseLostColumns } from './lost-columns';
import { moveAttachments } from './move-attachments';
import { renderMovedCells } from './moved-cells';
import { findFormulaChanges } from './outdated-formulas';
import { type Overlay, overlayRows } from './overlay-rows';
import { Patch } from './patch';
import { renderRows } from './render-rows';
import { aroundRows, followRanges, linkTable, newSheet, updateFrame } from './sheet-frame';
import { spliceRows } from './splice-rows';
import { type StyledColumn, styledColumns } from './styled-columns';
import { followInOtherTables, hasActiveFilter, newTable, updateTable } from './table-part';
import { calculateOnOpening, refreshPivots, updateNames } from './workbook-part';

async function* inTurn(...pieces: (string | AsyncIterable<Buffer | string>)[]): AsyncGenerator<Buffer | string> {
  for (const piece of pieces) yield* typeof piece === 'string' ? [piece] : piece;
}

/** Cells in a table's range that belong to none of its columns would be cleared unseen. */
function refuseMisshapen({ before }: TableEdit): void {
  if (before && before.columns.length !== before.area.right - before.area.left + 1)
    throw new Damaged(`the columns of the table ${before.name} do not match its range`);
}

/** In a row that was there, a cell keeps a style that differs from the first row's: someone has marked it. */
function amending(
  edit: TableEdit,
  { firstNew }: Amendment,
  columns: StyledColumn[],
): Pick<Overlay, 'isReplaced' | 'style'> {
  const { area } = edit;
  return {
    isReplaced(row, number) {
      const column = columns[number - area.left];
      if (row === area.top) return column !== undefined && column.was === undefined;
      return column !== undefined && (row >= firstNew || column.values !== undefined);
    },
    style: (row, number, old) =>
      row < firstNew && old !== 0 && old !== columns[number - area.left]?.firstStyle ? old : undefined,
  };
}

/** A table's new rows on their way into the parts of a package. */
class TablePatch extends Patch {
  constructor(
    index: FormulaIndex,
    private readonly edit: TableEdit,
  ) {
    super(index);
  }

  async apply(survey: FileSurvey | undefined, rows: Table, tables: Tables): Promise<void> {
    const { book, draft, edit, index } = this;
    await refuseLostColumns(edit, index);
    const changes = await findFormulaChanges(edit, index);
    for (const sheet of book.worksheets)
      if (sheet !== edit.sheet) await this.changeOtherSheet(sheet, changes.get(sheet));

    const part = survey ? book.sheet(edit.sheet).part : this.addSheet(edit.sheet);
    const frame = parseXml(survey?.frame ?? newSheet(this.namespace, edit), part);
    const table = this.tableXml(part, frame);
    const [prefix, unhides] = [frame.prefix ? `${frame.prefix}:` : '', hasActiveFilter(table)];
    const columns = await styledColumns(edit, book, this.styles());
    updateTable(table, { ...edit, columns }, book);
    updateFrame(frame, { ...edit, columns }, survey?.lastRow ?? 0);
    followRanges(frame, edit, book);
    if (survey?.attachments.length) moveAttachments(draft, book.files, part, frame, edit);
    const [head, tail] = aroundRows(frame);
    const old = survey ? this.oldRows(edit.sheet, changes.get(edit.sheet)).rows : undefined;
    const moved = await renderMovedCells(index, edit, prefix);
    const rendered = renderRows({ edit, columns, dates: book.dates, prefix }, rows, tables);
    const fresh = moved.length > 0 ? overlayRows(wholeLines(rendered), moved, { prefix }) : rendered;
    const [area, before] = [withTotals(edit.area, edit), edit.before && withTotals(edit.before.area, edit)];
    const body =
      old && edit.amendment
        ? overlayRows(old, fresh, {
            ...amending(edit, edit.amendment, columns),
            unhides: unhides ? before : undefined,
            prefix,
          })
        : spliceRows(old ?? [], fresh, { area, before, unhides, prefix });
    draft.set(part, inTurn(head, body, tail));

    updateNames(this.workbook, edit);
    followInOtherTables(draft, book, edit);
    if (moved.length > 0 || columns.some(({ formula }) => formula)) this.unfinished.add(edit.sheet);
    if (changes.size > 0 || this.unfinished.size > 0) calculateOnOpening(this.workbook, book);
    const written = survey ? [{ sheet: edit.sheet, area: enclosing(area, before ?? area) }] : [];
    // Charts keep their series as A1 ranges even when made from a table, so those are moved with it.
    this.outdateCopies(changes, written, (chart) => followInXml(chart, edit, 'range'));
    if (survey) refreshPivots(draft, book, edit);
    if (before && (await index.of(edit.sheet)).some(({ row, column }) => contains(before, row, column)))
      this.dropCalculationChain();
  }

  private tableXml(sheetPart: string, frame: Element): Element {
    const { book, draft, edit } = this;
    const existing = book.tables.find(({ name }) => name === edit.before?.name);
    if (existing) return draft.xml(existing.part);
    const { name, id: link } = this.addPart((number) => `tables/table${number}.xml`, 'table', sheetPart);
    linkTable(frame, this.linkNamespace, link);
    const others = book.tables.map(({ part }) => book.files.xml(part));
    return setAttributes(draft.xml(name, newTable(this.namespace)), {
      id: highest(others, 'id') + 1,
      name: edit.name,
      displayName: edit.name,
      // It is the default, but ExcelJS takes its absence for none.
      headerRowCount: 1,
      totalsRowShown: 0,
    });
  }

  /** Its formulas may be outdated, and its drop-down lists, conditional formats and sparklines may use the table. */
  private async changeOtherSheet(sheet: string, changes: SheetChanges | undefined): Promise<void> {
    const { tail } = await this.index.scanned(sheet);
    const followed = followInXml(tail, this.edit, 'filled');
    if (changes || followed !== tail) this.rewriteFormulas(sheet, changes, followed);
  }
}

/** `survey` is of the edit's sheet, unless that is new. */
export async function applyEdit(
  index: FormulaIndex,
  edit: TableEdit,
  survey: FileSurvey | undefined,
  rows: Table,
  tables: Tables,
): Promise<Patch> {
  refuseMisshapen(edit);
  const patch = new TablePatch(index, edit);
  await patch.apply(survey, rows, tables);
  return patch;
}
