import { type Area, overlaps, parseArea } from '../../model/address';
import type { FormatKind } from '../../model/cells/format-kinds';
import { momentOf } from '../../model/cells/serial-dates';
import { Cells, Kind } from '../../tables/cells';
import type { Book } from '../book';
import { type Formula, FormulaCollector, type FormulaIndex } from '../formulas/collect';
import { reachOf } from '../formulas/dependents';
import { Damaged } from '../package/zip';
import { CellType, Cursor } from './cursor';
import type { CellFormat } from './number-formats';

function setNumber(
  cells: Cells,
  { row, column }: Cursor,
  number: number,
  format: FormatKind | undefined,
  book: Book,
): void {
  if (!Number.isFinite(number)) throw new Damaged(`row ${row} of ${cells.sheet} has a number that is none`);
  const moment = momentOf(number, format, book.dates);
  if (moment) cells.set(row, column, Kind[moment.type], moment.milliseconds);
  else cells.set(row, column, Kind.number, number);
}

function setIsoDate(cells: Cells, cursor: Cursor): void {
  const text = cursor.valueText().replace(/Z$/, '');
  const [date, time] = /^\d{4}-/.test(text) ? text.split('T') : [undefined, text.replace(/^T/, '')];
  const moment = Date.parse(`${date ?? '1970-01-01'}T${time ?? '00:00'}Z`);
  const kind = time === undefined ? Kind.date : Kind.datetime;
  if (Number.isNaN(moment)) cells.set(cursor.row, cursor.column, Kind.text, ~cells.own.add(text));
  else cells.set(cursor.row, cursor.column, date ? kind : Kind.time, moment);
}

/** Stores the cursor's cell. Gives the index of the shared string that it uses, or -1. */
function setCell(cells: Cells, cursor: Cursor, book: Book, formats: CellFormat[]): number {
  const { row, column, type } = cursor;
  const format = formats[cursor.style];
  const text = format?.isLiteral ? Kind.literal : Kind.text;
  if (cursor.hasInlineText) cells.set(row, column, text, ~cells.own.finish());
  else if (cursor.valueEnd === cursor.valueStart) return -1;
  else if (type === CellType.number) setNumber(cells, cursor, cursor.number(), format?.kind, book);
  else if (type === CellType.shared) {
    const index = cursor.number();
    if (index !== index >>> 0) throw new Damaged(`row ${row} of ${cells.sheet} refers to a text that is none`);
    cells.set(row, column, text, index);
    return index;
  } else if (type === CellType.boolean)
    cells.set(row, column, Kind.boolean, Number(/1|true/i.test(cursor.valueText())));
  else if (type === CellType.isoDate) setIsoDate(cells, cursor);
  else {
    cursor.tags.appendText(cursor.valueStart, cursor.valueEnd, cells.own);
    cells.set(row, column, type === CellType.error ? Kind.error : text, ~cells.own.finish());
  }
  return -1;
}

export interface Found {
  cells: Cells;
  formulas: Formula[];
}

interface Scan {
  signal?: AbortSignal;
  /** In place of the workbook's. */
  formats?: CellFormat[];
  onRow?(cursor: Cursor): void;
}

/** The values in an area of these rows, and all formulas down to its end. */
export async function scanCells(
  book: Book,
  sheet: string,
  area: Area,
  items: AsyncIterable<Buffer>,
  { signal, formats = book.formats, onRow }: Scan,
): Promise<Found & { isWhole: boolean }> {
  const cells = new Cells(sheet, book.strings.pool);
  const collector = new FormulaCollector(book, sheet);
  const cursor = new Cursor();
  let lastString = -1;
  const scan = (rows: Buffer) => {
    for (cursor.tags.reset(rows); cursor.nextRow() && cursor.row <= area.bottom;) {
      onRow?.(cursor);
      while (cursor.nextCell(cells.own)) {
        if (cursor.formulaStart >= 0) collector.add(cursor);
        const isWanted = cursor.row >= area.top && cursor.column >= area.left && cursor.column <= area.right;
        if (isWanted) lastString = Math.max(lastString, setCell(cells, cursor, book, formats));
        else if (cursor.hasInlineText) cells.own.finish();
      }
    }
  };
  for await (const rows of items) {
    signal?.throwIfAborted();
    scan(rows);
    if (cursor.row > area.bottom) break;
  }
  await book.strings.loadThrough(lastString);
  return { cells, formulas: collector.formulas, isWhole: cursor.row <= area.bottom };
}

/** A read does not pay for parsing what follows the rows. */
const mergedIn = (tail: string): Area[] =>
  [...tail.matchAll(/<(?:\w+:)?mergeCell\s+ref=["']([^"']*)/g)].flatMap(([, written = '']) => parseArea(written) ?? []);

/** The stored values in an area, and the formulas that they do or could come from. */
export async function readCells(index: FormulaIndex, sheet: string, area: Area, signal?: AbortSignal): Promise<Found> {
  const { book } = index;
  const sections = book.sectionsOf(sheet);
  const { cells, formulas, isWhole } = await scanCells(book, sheet, area, sections.items(), { signal });
  cells.merged = mergedIn(sections.tail);
  if (isWhole) index.remember(sheet, { formulas, tail: sections.tail });
  return {
    cells,
    formulas: [...formulas, ...index.pivotsOn(sheet)].filter((formula) => overlaps(reachOf(formula).area, area)),
  };
}
