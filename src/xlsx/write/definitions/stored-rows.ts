import { inOrder } from '../../../model/sheets/grid';
import { Cursor } from '../../read/cursor';
import { cellsIn, type RowCells } from '../old-rows';

export interface StoredRow {
  /** Those of its tag, as they are written there. */
  attributes: Map<string, string>;
  cells: RowCells;
}

function readRow(cursor: Cursor): StoredRow {
  const written = cursor.text(cursor.rowStart, cursor.rowTagEnd).matchAll(/\s([^\s=]+)\s*=\s*(["'])(.*?)\2/gs);
  const attributes = new Map([...written].map(([, name = '', , value = '']) => [name, value]));
  return { attributes, cells: cellsIn(cursor) };
}

function rowXml(number: number, { attributes, cells }: StoredRow, prefix: string): string {
  // `spans` only hints at where the cells are, and may no longer be true.
  const kept = [...attributes].flatMap(([name, value]) => (['r', 'spans'].includes(name) ? [] : ` ${name}="${value}"`));
  const inner = inOrder(cells).map(([, { xml }]) => xml);
  return `<${prefix}row r="${number}"${kept.join('')}>${inner.join('')}</${prefix}row>`;
}

/** A sheet's rows, of which the first are taken apart to be changed. The rest stay bytes, however many they are. */
export class StoredRows {
  private readonly opened = new Map<number, StoredRow>();
  private readonly rest: Buffer[] = [];

  static async read(source: AsyncIterable<Buffer>, lastOpened: number): Promise<StoredRows> {
    const stored = new StoredRows();
    const cursor = new Cursor();
    for await (const rows of source) {
      if (stored.rest.length > 0) stored.rest.push(rows);
      for (cursor.tags.reset(rows); stored.rest.length === 0 && cursor.nextRow();) {
        if (cursor.row > lastOpened) stored.rest.push(rows.subarray(cursor.rowStart));
        else stored.add(cursor.row, readRow(cursor));
      }
    }
    return stored;
  }

  /** A row that the sheet lacks is added. */
  row(number: number): StoredRow {
    return this.opened.get(number) ?? this.add(number, { attributes: new Map(), cells: new Map() });
  }

  styleAt(row: number, column: number): number | undefined {
    return this.opened.get(row)?.cells.get(column)?.style;
  }

  xml(prefix: string): (string | Buffer)[] {
    const opened = inOrder(this.opened).map(([number, row]) => rowXml(number, row, prefix));
    return [opened.join(''), ...this.rest];
  }

  /** Some programs write one row in several pieces. */
  private add(number: number, row: StoredRow): StoredRow {
    const merged = { ...row, cells: new Map([...(this.opened.get(number)?.cells ?? []), ...row.cells]) };
    this.opened.set(number, merged);
    return merged;
  }
}
