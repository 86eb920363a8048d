import { address } from '../../model/address';
import type { Cursor } from '../read/cursor';

export type RowCells = Map<number, { xml: string; style: number }>;

export const withAddress = (xml: string, at: string): string => xml.replace(/^<[^\s/>]+/, `$& r="${at}"`);

/** Of the cursor's row: those that still hold once its cells have changed. */
export function rowAttributes(cursor: Cursor, unhides: boolean): string {
  const dropped = unhides
    ? /\s(r|spans|hidden|\w+:dyDescent)=("[^"]*"|'[^']*')/g
    : /\s(r|spans|\w+:dyDescent)=("[^"]*"|'[^']*')/g;
  return cursor
    .text(cursor.rowStart, cursor.rowTagEnd)
    .replace(dropped, '')
    .replace(/^<[^\s/>]+|\s*\/?>$/g, '');
}

/** The cursor's cell, with the address that it needs once its neighbours may have changed. */
export function addressedCell(cursor: Cursor): string {
  const xml = cursor.text(cursor.cellStart, cursor.tags.end);
  return cursor.cellHasAddress ? xml : withAddress(xml, address(cursor.row, cursor.column));
}

/** Those of the cursor's row, by column. */
export function cellsIn(cursor: Cursor): RowCells {
  const cells: RowCells = new Map();
  while (cursor.nextCell()) cells.set(cursor.column, { xml: addressedCell(cursor), style: cursor.style });
  return cells;
}
