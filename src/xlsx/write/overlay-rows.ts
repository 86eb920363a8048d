import { wholeLines } from '../../files/lines';
import { address } from '../../model/address';
import { Cursor } from '../read/cursor';
import { cellsIn, rowAttributes } from './old-rows';

export interface Overlay {
  /** Whether a cell gives way to the new row's, or if that has none, is cleared. Undefined: only where that has one. */
  isReplaced?(row: number, column: number): boolean;
  /** The style for a new cell that takes an old one's place. */
  style?(row: number, column: number, old: number): number | undefined;
  /** The rows in between are to show again, as their table's filter is cleared. */
  unhides?: { top: number; bottom: number };
  prefix: string;
}

const withStyle = (xml: string, style: number): string =>
  xml.replace(/^(<[^\s/>]+ r="\w+")( s="\d+")?/, `$1${style ? ` s="${style}"` : ''}`);

function merged(
  old: Cursor,
  given: Cursor | undefined,
  { isReplaced, style, prefix }: Overlay,
  unhides: boolean,
): string {
  const { row } = old;
  const attributes = rowAttributes(old, unhides);
  const [cells, fresh] = [cellsIn(old), given && cellsIn(given)];
  for (const column of new Set(fresh && [...cells.keys(), ...fresh.keys()])) {
    const [was, now] = [cells.get(column), fresh?.get(column)];
    if (!(isReplaced?.(row, column) ?? now)) continue;
    const kept = was && style?.(row, column, was.style);
    const xml = now?.xml ?? `<${prefix}c r="${address(row, column)}"/>`;
    cells.set(column, { xml: kept === undefined ? xml : withStyle(xml, kept), style: 0 });
  }
  const inOrder = [...cells].sort(([a], [b]) => a - b).map(([, { xml }]) => xml);
  return `<${prefix}row r="${row}"${attributes}>${inOrder.join('')}</${prefix}row>\n`;
}

/** Lays rows, one on each line, over a sheet's. What they do not touch stays byte for byte. */
export async function* overlayRows(
  old: AsyncIterable<Buffer>,
  lines: AsyncIterable<Buffer | string> | Iterable<string>,
  overlay: Overlay,
): AsyncGenerator<Buffer | string> {
  const [cursor, given, chunks] = [new Cursor(), new Cursor(), wholeLines(lines)];
  const advance = async (): Promise<boolean> => {
    while (!given.nextRow()) {
      const { done, value } = await chunks.next();
      if (done) return false;
      given.tags.reset(value);
    }
    return true;
  };
  const { top = 0, bottom = 0 } = overlay.unhides ?? {};
  try {
    given.tags.reset(Buffer.alloc(0));
    let hasMore = await advance();
    for await (const rows of old) {
      let copied = 0;
      for (cursor.tags.reset(rows); cursor.nextRow();) {
        const unhides = cursor.row > top && cursor.row <= bottom;
        if (!unhides && !(hasMore && given.row <= cursor.row)) continue;
        yield rows.subarray(copied, cursor.rowStart);
        copied = cursor.rowStart;
        for (; hasMore && given.row < cursor.row; hasMore = await advance())
          yield given.tags.bytes.subarray(given.rowStart, given.tags.bytes.indexOf(10, given.rowStart) + 1);
        const isMet = hasMore && given.row === cursor.row;
        if (!isMet && !unhides) continue;
        yield merged(cursor, isMet ? given : undefined, overlay, unhides);
        copied = cursor.tags.end + Number(rows[cursor.tags.end] === 10);
        if (isMet) hasMore = await advance();
      }
      yield rows.subarray(copied);
    }
    if (hasMore) yield given.tags.bytes.subarray(given.rowStart);
    yield* chunks;
  } finally {
    await chunks.return(undefined);
  }
}
