import { type Area, contains } from '../../model/address';
import { Cursor } from '../read/cursor';
import { addressedCell, rowAttributes, withAddress } from './old-rows';

/** What an old row has besides the table's cells. */
interface Remainder {
  attributes: string;
  left: string;
  /** Cells in the table's columns but outside both its old and its new area. */
  middle: string;
  right: string;
}

export interface Splice {
  area: Area;
  before: Area | undefined;
  /** The table's filter is cleared, so the rows that it hid must show again. */
  unhides: boolean;
  prefix: string;
}

function remainderOf(cursor: Cursor, { area, before, unhides }: Splice): Remainder | undefined {
  const attributes = rowAttributes(cursor, unhides);
  const remainder = { attributes, left: '', middle: '', right: '' };
  while (cursor.nextCell()) {
    const { row, column } = cursor;
    if (contains(area, row, column) || (before && contains(before, row, column))) continue;
    const side = column < area.left ? 'left' : column > area.right ? 'right' : 'middle';
    remainder[side] += addressedCell(cursor);
  }
  return attributes || remainder.left || remainder.middle || remainder.right ? remainder : undefined;
}

async function* merged(
  table: AsyncIterable<Buffer | string>,
  remainders: Map<number, Remainder>,
  { area, prefix }: Splice,
): AsyncGenerator<Buffer | string> {
  const rowXml = (row: number, cells: string) => {
    const { attributes, left, middle, right } = remainders.get(row) as Remainder;
    return `<${prefix}row r="${row}"${attributes}>${left}${cells}${middle}${right}</${prefix}row>\n`;
  };
  const lastMerged = Math.min(area.bottom, [...remainders.keys()].at(-1) ?? 0);
  let row = area.top;
  let rest: Buffer = Buffer.alloc(0);
  for await (const piece of table) {
    const chunk = typeof piece === 'string' ? Buffer.from(piece) : piece;
    rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    let [copied, start] = [0, 0];
    for (
      let end = rest.indexOf(10);
      row <= lastMerged && end >= 0;
      start = end + 1, end = rest.indexOf(10, start), row++
    ) {
      if (!remainders.has(row)) continue;
      yield rest.subarray(copied, start);
      yield rowXml(row, rest.toString('utf8', rest.indexOf('>', start) + 1, rest.lastIndexOf('<', end)));
      copied = end + 1;
    }
    const whole = row > lastMerged ? rest.length : start;
    yield rest.subarray(copied, whole);
    rest = rest.subarray(whole);
  }
  for (const number of remainders.keys()) if (number > area.bottom) yield rowXml(number, '');
}

/** A sheet's rows with the table's put in. Cells beside the table, and rows above and below it, stay as they were. */
export async function* spliceRows(
  old: AsyncIterable<Buffer> | Buffer[],
  table: AsyncIterable<Buffer | string>,
  splice: Splice,
): AsyncGenerator<Buffer | string> {
  const { top } = splice.area;
  const bottom = Math.max(splice.area.bottom, splice.before?.bottom ?? 0);
  const remainders = new Map<number, Remainder>();
  const cursor = new Cursor();
  let isWritten = false;
  // The line breaks between the old rows go with them, or each refresh would add its own.
  let isAmongOldRows = false;
  for await (const rows of old) {
    let copied = 0;
    for (cursor.tags.reset(rows); !isWritten && cursor.nextRow();) {
      if (cursor.row < top) continue;
      if (!isAmongOldRows) yield rows.subarray(copied, cursor.rowStart);
      isAmongOldRows = cursor.row <= bottom;
      if (isAmongOldRows) {
        const remainder = remainderOf(cursor, splice);
        if (remainder) remainders.set(cursor.row, remainder);
        copied = cursor.tags.end;
        continue;
      }
      yield* merged(table, remainders, splice);
      isWritten = true;
      const tag = cursor.text(cursor.rowStart, cursor.rowTagEnd);
      yield cursor.rowHasAddress ? tag : withAddress(tag, String(cursor.row));
      copied = cursor.rowTagEnd;
    }
    if (!isAmongOldRows) yield rows.subarray(copied);
  }
  if (!isWritten) yield* merged(table, remainders, splice);
}
