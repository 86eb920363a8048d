import { type Area, WHOLE_SHEET } from '../../model/address';
import { MS_PER_DAY } from '../../model/cells/serial-dates';
import { type Cells, Kind } from '../../tables/cells';
import type { Book } from '../book';
import type { Formula, FormulaIndex } from '../formulas/collect';
import { descendants, parseXml } from '../package/xml';
import { mergedCells } from '../read/frame';
import { scanCells } from '../read/read-cells';
import { cellKey } from './protocol';
import { CellError, type Sheet, type Single } from './values';

/** Stands in the cells whose values are yet to be worked out. */
export abstract class Awaited {
  abstract valueAt(row: number, column: number): Single;
}

/** A sheet's cells, with dates as the numbers that they are. */
export class SheetValues implements Sheet {
  lastRow = 0;
  private columns: ((Single | Awaited | undefined)[] | undefined)[] = [];

  private constructor(
    private readonly book: Book,
    private readonly cells: Cells,
    /** By `cellKey`, the pivot tables too. */
    readonly formulas: Map<number, Formula>,
    readonly hiddenRows: Set<number>,
    /** With a filter on, Excel takes every hidden row for one that is filtered out. */
    readonly isFiltered: boolean,
    /** Merged cells and tables, where no formula can spill. */
    readonly obstacles: Area[],
  ) {
    this.reset();
  }

  static async read(index: FormulaIndex, name: string): Promise<SheetValues> {
    const { book } = index;
    const { part } = book.sheet(name);
    const sections = book.sectionsOf(name);
    const hiddenRows = new Set<number>();
    const { cells, formulas } = await scanCells(book, name, WHOLE_SHEET, sections.items(), {
      formats: [],
      onRow(cursor) {
        if (/\shidden=["'](1|true)/.test(cursor.text(cursor.rowStart, cursor.rowTagEnd))) hiddenRows.add(cursor.row);
      },
    });
    const frame = parseXml(sections.frame(), part);
    const tables = book.tables.filter(({ sheet }) => sheet === name);
    return new SheetValues(
      book,
      cells,
      new Map([...formulas, ...index.pivotsOn(name)].map((formula) => [cellKey(formula), formula])),
      hiddenRows,
      [frame, ...tables.map((table) => book.files.xml(table.part))].some(
        (root) => descendants(root, 'filterColumn').length > 0,
      ),
      [...mergedCells(frame), ...tables.map(({ area }) => area)],
    );
  }

  get name(): string {
    return this.cells.sheet;
  }

  /** Goes back to the stored values. */
  reset(): void {
    this.columns = [];
    this.lastRow = this.cells.rowNumbers.at(-1) ?? 0;
  }

  at(row: number, column: number): Single {
    const value = this.content(row, column);
    return value instanceof Awaited ? value.valueAt(row, column) : value;
  }

  content(row: number, column: number): Single | Awaited {
    return (this.columns[column] ?? this.unpack(column))[row] ?? null;
  }

  fill({ top, left, bottom, right }: Area, content: Single | Awaited): void {
    if (content !== null) this.lastRow = Math.max(this.lastRow, bottom);
    for (let column = left; column <= right; column++) {
      const values = this.columns[column] ?? this.unpack(column);
      for (let row = top; row <= Math.min(bottom, this.lastRow); row++) values[row] = content;
    }
  }

  /** Only the columns that formulas use become JavaScript values. */
  private unpack(column: number): (Single | Awaited | undefined)[] {
    const { rowNumbers, columns } = this.cells;
    const stored = columns[column];
    const values = new Array<Single | Awaited | undefined>(stored ? this.lastRow + 1 : 0);
    for (let at = 0; stored && at < rowNumbers.length; at++)
      values[rowNumbers[at] as number] = this.valueOf(stored.kind(at), stored.value(at));
    this.columns[column] = values;
    return values;
  }

  private valueOf(kind: Kind, value: number): Single {
    if (kind === Kind.number) return value;
    if (kind === Kind.blank) return null;
    if (kind === Kind.boolean) return value === 1;
    if (kind < Kind.text) return value / MS_PER_DAY + (kind === Kind.time ? 0 : this.book.dates.epoch);
    const text = value < 0 ? this.cells.own.text(~value) : this.cells.shared.text(value);
    return kind === Kind.error ? new CellError(text) : text;
  }
}
