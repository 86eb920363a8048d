import { cellName } from '../../model/address';
import { cellArea, cellsOf, plainBlock } from '../../model/cells/blocks';
import { holdsFormula } from '../../model/edits/apply-edit';
import type { CellEdit, SheetEdit } from '../../model/edits/sheet-edit';
import { Fault } from '../../model/problems';
import { addSheet } from './add-sheet';
import { enter } from './enter';
import { rangeAt } from './ranges';
import { blockOf, loadParts, readDateSystem } from './read-cells';
import { GRID_PARTS, gridCell } from './read-grids';

async function refuseUnwritable(context: Excel.RequestContext, { newSheets }: SheetEdit, cells: CellEdit[]) {
  const sheets = context.workbook.worksheets.load('items/name,items/protection/protected');
  const structure = context.workbook.protection.load('protected');
  await context.sync();
  const find = (name: string) => sheets.items.find((sheet) => sheet.name.toLowerCase() === name.toLowerCase());
  for (const { name } of newSheets) {
    if (find(name)) throw new Fault(`there is a sheet ${name} already. Rename it, and try again.`);
    if (structure.protected)
      throw new Fault(
        `the sheet ${name} cannot be added, as the workbook's structure is protected. Switch off Review > Protect Workbook.`,
      );
  }
  for (const { sheet: name, row, column } of cells) {
    const sheet = find(name);
    if (!sheet) throw new Fault(`there is no sheet ${name} any more. Bring it back, and try again.`);
    if (sheet.protection.protected)
      throw new Fault(`the sheet ${name} is protected. Choose Review > Unprotect Sheet, and try again.`, {
        cell: cellName(name, row, column),
      });
  }
}

/** Gives each cell's number format, once all are known to hold what the edit was planned on. */
async function refuseChanged(context: Excel.RequestContext, cells: CellEdit[]): Promise<Map<CellEdit, string>> {
  const loaded = cells.map((edit) => {
    const area = cellArea(edit.row, edit.column);
    const range = loadParts(rangeAt(context.workbook.worksheets.getItem(edit.sheet), area), GRID_PARTS);
    return { edit, area, range, anchor: range.getSpillParentOrNullObject().load('address') };
  });
  const dates = await readDateSystem(context);
  for (const { edit, area, range, anchor } of loaded) {
    const [found] = cellsOf(blockOf(range, area, GRID_PARTS));
    const cell = cellName(edit.sheet, edit.row, edit.column);
    // The edit was planned on a grid, which shows neither a formula that gives a blank nor where one spills.
    if (found?.formula !== undefined || !anchor.isNullObject) throw holdsFormula(cell);
    if ((found ? gridCell(found, dates).text : '') === edit.was) continue;
    throw new Fault(`${cell} was changed meanwhile, so nothing was written. Look at it, and try again.`, { cell });
  }
  return new Map(loaded.map(({ edit, range }) => [edit, range.numberFormat[0]?.[0]]));
}

export async function editSheets(context: Excel.RequestContext, edit: SheetEdit): Promise<void> {
  const onOldSheets = edit.cells.filter(({ sheet }) => !edit.newSheets.some(({ name }) => name === sheet));
  await refuseUnwritable(context, edit, onOldSheets);
  const formats = await refuseChanged(context, onOldSheets);
  const checks = edit.newSheets.map((template) => addSheet(context.workbook, template));
  for (const cell of edit.cells) {
    const sheet = context.workbook.worksheets.getItem(cell.sheet);
    const area = cellArea(cell.row, cell.column);
    checks.push(enter(sheet, cell.sheet, plainBlock(area, [[cell.value ?? '']])));
    const format = formats.get(cell) ?? (typeof cell.value === 'string' ? '@' : 'General');
    rangeAt(sheet, area).numberFormat = [[format]];
  }
  await context.sync();
  for (const check of checks) check();
}
