import { type Area, areaText, cellName, contains, WHOLE_SHEET } from '../../../model/address';
import { cellArea } from '../../../model/cells/blocks';
import type { Clock } from '../../../model/clock';
import {
  applyEdit,
  type CellEdit,
  holdsFormula,
  refuseOutdated,
  type SheetEdit,
  type SheetTemplate,
} from '../../../model/edits';
import { Fault } from '../../../model/problems';
import { findDefinitionSheets, type Grid } from '../../../model/sheets/grid';
import { checkNewSheet } from '../../../workbook/find-target';
import { sameName } from '../../../workbook/port';
import type { FormulaIndex } from '../../formulas/collect';
import { areaOf } from '../../formulas/dependents';
import { ANY_SHEET } from '../../formulas/precedents';
import { type Element, parseXml } from '../../package/xml';
import { mergedCells } from '../../read/frame';
import { readGrids } from '../../read/read-grids';
import { surveySheet } from '../../read/survey';
import type { SheetChanges } from '../change-formulas';
import { findOutdated } from '../outdated-formulas';
import { Patch } from '../patch';
import { aroundRows, followRanges } from '../sheet-frame';
import { calculateOnOpening } from '../workbook-part';
import { changeTable, planTableChange, type TableChange } from './covering-table';
import { type EditedSheet, editedSheet, protectedSheet, SheetCells } from './sheet-cells';
import { StoredRows } from './stored-rows';
import { templateSheet } from './template-sheet';

interface PlannedSheet {
  sheet: EditedSheet;
  frame: Element;
  tables: TableChange[];
}

function editedSheets(grids: Grid[], { cells }: SheetEdit): EditedSheet[] {
  return [...findDefinitionSheets(grids.map(({ name }) => name))].flatMap(([kind, name]) => {
    const own = cells.filter(({ sheet }) => sheet === name);
    const grid = grids.find((each) => each.name === name) as Grid;
    const [after = grid] = applyEdit([grid], { newSheets: [], cells: own });
    return own.length > 0 ? editedSheet(kind, grid, after, own) : [];
  });
}

/** Of merged cells, only the first is shown. */
function refuseHidden({ sheet, row, column, value }: CellEdit, merged: Area[]): void {
  const area = merged.find((each) => contains(each, row, column));
  if (!area || value === null || (row === area.top && column === area.left)) return;
  const cell = cellName(sheet, row, column);
  throw new Fault(`${cell} is hidden in the merged cells ${areaText(area)}. Unmerge them in Excel first.`, { cell });
}

/** Changed cells and new sheets on their way into the parts of a package. */
class DefinitionsPatch extends Patch {
  async apply(edit: SheetEdit, clock: Clock): Promise<void> {
    const grids = await readGrids(this.index, clock);
    refuseOutdated(grids, edit);
    const planned = await Promise.all(editedSheets(grids, edit).map((sheet) => this.plan(sheet)));
    const outdated = await findOutdated(
      [
        ...edit.cells.map((cell) => ({ sheet: cell.sheet, area: cellArea(cell.row, cell.column) })),
        ...planned.flatMap(({ tables }) => tables),
        ...edit.newSheets.map(() => ({ sheet: ANY_SHEET, area: WHOLE_SHEET })),
      ],
      this.index,
    );
    if (outdated.size > 0) calculateOnOpening(this.workbook, this.book);
    this.outdateCopies(outdated, []);
    for (const each of planned) {
      await this.changeSheet(each, outdated.get(each.sheet.grid.name));
      outdated.delete(each.sheet.grid.name);
    }
    for (const [sheet, changes] of outdated) this.rewriteFormulas(sheet, changes);
    for (const template of edit.newSheets) this.addTemplate(template);
  }

  private async plan(sheet: EditedSheet): Promise<PlannedSheet> {
    const { book, index } = this;
    const { name } = sheet.grid;
    const survey = await surveySheet(index, name);
    const frame = parseXml(survey.frame, book.sheet(name).part);
    const merged = mergedCells(frame);
    // A grid does not show which cells a formula spills into.
    const formulas = (await index.of(name)).map(areaOf);
    for (const cell of sheet.cells) {
      if (formulas.some((area) => contains(area, cell.row, cell.column)))
        throw holdsFormula(cellName(name, cell.row, cell.column));
      refuseHidden(cell, merged);
    }
    const own = book.tables.filter((table) => table.sheet === name);
    const tables: TableChange[] = [];
    for (const table of own) {
      const obstacles = [...survey.obstacles, ...own.filter((other) => other !== table)].map(({ area }) => area);
      const change = await planTableChange(table, sheet, obstacles, index);
      if (change) tables.push(change);
    }
    if (tables.length > 0 && survey.isProtected) throw protectedSheet(sheet.cells[0] as CellEdit);
    return { sheet, frame, tables };
  }

  private async changeSheet({ sheet, frame, tables }: PlannedSheet, formulas: SheetChanges | undefined): Promise<void> {
    const { book, draft } = this;
    const { part } = book.sheet(sheet.grid.name);
    const { sections, rows: old } = this.oldRows(sheet.grid.name, formulas);
    const rows = await StoredRows.read(old, Math.max(...sheet.cells.map(({ row }) => row)));
    new SheetCells(sheet, frame, rows, this.styles(), book.formats).write(sections.prefix);
    for (const table of tables) {
      changeTable(draft.xml(table.before.part), table);
      followRanges(frame, table, book);
    }
    const [head, tail] = aroundRows(frame);
    draft.set(part, [head, ...rows.xml(sections.prefix), tail]);
  }

  private addTemplate(template: SheetTemplate): void {
    const { name } = template;
    if (this.book.sheets.some((sheet) => sameName(sheet.name, name)))
      throw new Fault(`the workbook already has a sheet ${name}, so nothing was saved. Look at it, and save again.`);
    checkNewSheet(this.book, name);
    this.draft.set(this.addSheet(name), templateSheet(template, this.namespace, this.styles()));
  }
}

export async function editDefinitions(index: FormulaIndex, edit: SheetEdit, clock: Clock): Promise<Patch> {
  const patch = new DefinitionsPatch(index);
  await patch.apply(edit, clock);
  return patch;
}
