import { type Area, cellName, contains, overlaps } from '../model/address';
import { Fault } from '../model/problems';
import { isRefresh, movedColumn } from './follow';
import { type Attachment, type TableEdit, withTotals } from './port';

export interface Place {
  row: number;
  column: number;
}

/** Gives where the edit takes a cell: undefined if its row or its column goes, or nothing tells which row it is. */
export function destinations(edit: TableEdit): (cell: Place) => Place | undefined {
  if (!isRefresh(edit)) return (cell) => cell;
  const { area, before, amendment, origins = [] } = edit;
  const rows = new Map(Array.from(origins, (from, index) => [from, area.top + 1 + index]));
  rows.set(area.top, area.top).set(before.area.bottom + 1, area.bottom + 1);
  return (cell) => {
    if (!contains(withTotals(before.area, edit), cell.row, cell.column)) return cell;
    const [row, column] = [rows.get(cell.row) ?? (amendment && cell.row), movedColumn(cell.column, edit)];
    return row && column ? { row, column } : undefined;
  };
}

function wayOut({ before, origins }: TableEdit, { row }: Place, isGone: boolean): string {
  if (!before || row <= before.area.top || row > before.area.bottom) return 'Move it out of the table.';
  if (!origins) return 'Set key to the columns that tell the rows apart, or use mode: upsert, which moves no row.';
  return `${isGone ? 'Delete it to let the cell go' : "Move it out of the table's rows"}, or use mode: upsert, which moves no row.`;
}

/** Refuses an edit after which a note or a link would be on something else than it was. */
export function refuseStranded(attachments: Attachment[], edit: TableEdit): void {
  const destinationOf = destinations(edit);
  const old = edit.before && withTotals(edit.before.area, edit);
  const firstIn = (area: Area, table: Area) => ({
    row: Math.max(area.top, table.top),
    column: Math.max(area.left, table.left),
  });
  for (const { area, what, isMovable } of attachments) {
    const isInTable = old && overlaps(area, old);
    if (!isInTable && !overlaps(area, withTotals(edit.area, edit))) continue;
    const cell = firstIn(area, isInTable ? old : edit.area);
    const has = `${cellName(edit.sheet, cell.row, cell.column)} has ${what}`;
    if (!isInTable) throw new Fault(`${has}, and the table needs that cell. Move or delete it, or write elsewhere.`);
    const to = destinationOf(cell);
    const isOneCell = area.top === area.bottom && area.left === area.right;
    const stays = to?.row === cell.row && to.column === cell.column && (isOneCell || edit.amendment);
    if (!stays && !(to && isMovable && isOneCell))
      throw new Fault(`${has}, which would end up on another value. ${wayOut(edit, cell, !to)}`);
  }
}
