import { type Area, areaText, cellName, contains, overlaps } from '../../../model/address';
import type { CellEdit } from '../../../model/edits';
import { Fault } from '../../../model/problems';
import { encodeEscapes } from '../../../workbook/escapes';
import { columnsIn, mentions, tableMeant } from '../../../workbook/formula-syntax';
import { nowhere } from '../../../workbook/lost-columns';
import { sameName, type TableEdit } from '../../../workbook/port';
import type { BookTable } from '../../book';
import type { FormulaIndex } from '../../formulas/collect';
import { append, child, children, type Element, highest, recount } from '../../package/xml';
import type { EditedSheet } from './sheet-cells';

export type TableChange = TableEdit & { before: BookTable };

function refusal({ sheet, row, column }: CellEdit, reason: string): Fault {
  const cell = cellName(sheet, row, column);
  return new Fault(`${cell} cannot be changed, as ${reason}`, { cell });
}

function refuseManagedCells({ name, area, isQuery, hasTotals }: BookTable, cells: CellEdit[]): void {
  for (const cell of cells.filter(({ row, column }) => contains(area, row, column))) {
    if (isQuery) throw refusal(cell, `Power Query or a connection fills the table ${name}. Change its source instead.`);
    if (hasTotals && cell.row === area.bottom)
      throw refusal(cell, `it is in the Total Row of the table ${name}. Turn that off, under Table Design.`);
  }
}

/** As in Excel, a table takes in what is entered right beside or below it, unless something is in the way. */
function grownArea(table: BookTable, { header, columns, cells }: EditedSheet, obstacles: Area[]): Area {
  let { area } = table;
  const holdsDefinitions = [...columns.keys()].some((column) => contains(table.area, header, column));
  if (!holdsDefinitions || table.isQuery || !table.hasHeader || area.top !== header) return area;
  const filled = cells.filter(({ value }) => (value ?? '') !== '');
  const grow = (next: () => Area, isWanted: (cell: CellEdit, wider: Area) => boolean) => {
    while (filled.some((cell) => isWanted(cell, next())) && !obstacles.some((other) => overlaps(other, next())))
      area = next();
  };
  grow(
    () => ({ ...area, right: area.right + 1 }),
    ({ row, column }, { right }) => row === header && column === right,
  );
  if (!table.hasTotals)
    grow(
      () => ({ ...area, bottom: area.bottom + 1 }),
      ({ row, column }, longer) => row === longer.bottom && contains(longer, row, column),
    );
  return area;
}

/** Excel calls a file damaged if a formula names a column that its table lacks. */
async function refuseUsedName(cell: CellEdit, old: string, table: BookTable, index: FormulaIndex): Promise<void> {
  const { book } = index;
  const users = [
    ...(await index.all()).map((at) => ({ ...at, user: cellName(at.sheet, at.row, at.column) })),
    ...book.names.map(({ name, formula }) => ({ ...nowhere(formula), user: `the name ${name}` })),
  ];
  const found = users.find((formula) =>
    mentions(formula.text).some(
      (mention) =>
        columnsIn(mention.brackets ?? '[]').some((name) => sameName(name, old)) &&
        tableMeant(mention, formula, book) === table,
    ),
  );
  if (found)
    throw refusal(cell, `${found.user} uses the column "${old}" of the table ${table.name}. Change that first.`);
}

/** What the edit does to one of the sheet's tables. Undefined if it keeps its range and its columns. */
export async function planTableChange(
  table: BookTable,
  sheet: EditedSheet,
  obstacles: Area[],
  index: FormulaIndex,
): Promise<TableChange | undefined> {
  refuseManagedCells(table, sheet.cells);
  const area = grownArea(table, sheet, obstacles);
  const headers = sheet.cells.filter(
    ({ row, column }) => table.hasHeader && row === area.top && contains(area, row, column),
  );
  if (headers.length === 0 && area === table.area) return undefined;
  const names = [...table.columns];
  for (const { column, value } of headers) names[column - area.left] = typeof value === 'string' ? value : '';
  for (const cell of headers) {
    const [old, name = ''] = [table.columns[cell.column - area.left], names[cell.column - area.left]];
    if (name === '' || names.filter((other) => sameName(other, name)).length > 1)
      throw refusal(cell, `each column of the table ${table.name} needs a name of its own. Choose another name.`);
    if (old !== undefined && !sameName(old, name)) await refuseUsedName(cell, old, table, index);
  }
  const columns = names.map((name, at) => ({ name, was: at < table.columns.length ? area.left + at : undefined }));
  return { sheet: table.sheet, isNewSheet: false, name: table.name, before: table, area, columns };
}

/** No row moves, so the table's filter and sort stay. */
export function changeTable(root: Element, { area, before, columns }: TableChange): void {
  root.setAttribute('ref', areaText(area));
  const filtered = { ...area, bottom: area.bottom - Number(before.hasTotals) };
  child(root, 'autoFilter')?.setAttribute('ref', areaText(filtered));
  const list = child(root, 'tableColumns') as Element;
  const old = children(list);
  let id = highest(old, 'id');
  for (const [at, { name }] of columns.entries())
    (old[at] ?? append(list, 'tableColumn', { id: ++id })).setAttribute('name', encodeEscapes(name));
  recount(list);
}
