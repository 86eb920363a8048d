import { cellName, MAX_COLUMNS } from '../address';
import { Fault, Problems } from '../problems';
import type { Cell, Grid, SheetKind } from '../sheets/grid';
import { type Row, readSheet, type SheetRows, usable } from '../sheets/rows';
import { fitsDouble, isPlainNumber } from '../value';
import { cellAt, cellOf, refuseFormula, withValues } from './apply-edit';
import type { CellEdit, Entered } from './sheet-edit';
import { kindOf } from './template';

const MOST_CHARACTERS = 32_767;
/** Excel shows no more, and rounds a longer number when its cell is next edited. */
const MOST_DIGITS = 15;

/** The number or boolean that the text spells, else the text. */
function typed(text: string): Entered {
  const trimmed = text.trim();
  if (/^(true|false)$/i.test(trimmed)) return trimmed.toLowerCase() === 'true';
  const isShort = trimmed.replace(/^[-0.]+|\./g, '').length <= MOST_DIGITS;
  return isPlainNumber(trimmed) && fitsDouble(trimmed) && isShort ? Number(trimmed) : text;
}

const isTyped = (cell: Cell | undefined): boolean => cell?.type === 'number' || cell?.type === 'boolean';

const isBlank = (text: string): boolean => text.trim() === '';

/** One definition sheet while it is being changed, with its cells reached by row number and column name. */
export class SheetEditor {
  private readonly planned = new Map<string, CellEdit>();
  private readonly layout: { header: number; columns: Map<string, number> };
  private current: Grid;

  constructor(
    private readonly original: Grid,
    readonly kind: SheetKind,
    { header, columns }: Omit<SheetRows, 'rows'>,
  ) {
    this.layout = { header, columns: new Map(columns) };
    this.current = original;
  }

  get grid(): Grid {
    return this.current;
  }

  get columns(): string[] {
    return [...this.layout.columns.keys()];
  }

  rows(): Row[] {
    return readSheet(this.current, this.kind, new Problems())?.rows ?? [];
  }

  /** The row below everything that the sheet holds. */
  nextRow(): number {
    const filled = [...this.current.rows].findLast(([, cells]) =>
      [...cells.values()].some(({ text }) => !isBlank(text)),
    );
    return (filled?.[0] ?? 0) + 1;
  }

  cellName(row: number, column: string): string {
    return cellName(this.current.name, row, this.layout.columns.get(column) ?? 1);
  }

  content(row: number, column: string): Cell | undefined {
    return cellAt(this.current, row, this.layout.columns.get(column) ?? 0);
  }

  /** Empty if the cell is blank. A formula that gives no value is shown itself. */
  text(row: number, column: string): string {
    const cell = this.content(row, column);
    if (!cell || isBlank(cell.text)) return '';
    const value = new Problems().attempt(null, () => usable(cell));
    return value?.text ?? (cell.formula === undefined ? cell.text : `=${cell.formula}`);
  }

  name(row: number, column: string): string {
    return this.text(row, column).trim().normalize();
  }

  /** A missing column is added. Text stays text, but for a cell that held, or is meant for, numbers and booleans. */
  set(row: number, column: string, text: string): void {
    if ((isBlank(text) ? '' : text) === this.text(row, column)) return;
    const before = this.content(row, column);
    const isMeantAsText = /^(string|secret)$/i.test(this.name(row, 'type'));
    const takesTypes = isTyped(before) || (!before && kindOf(column) === 'general' && !isMeantAsText);
    const value = takesTypes ? typed(text) : text;
    this.put(row, this.position(column), isBlank(text) ? null : value);
  }

  move(row: number, from: string, to: string): void {
    const text = this.text(row, from);
    this.put(row, this.position(to), isTyped(this.content(row, from)) ? typed(text) : text);
    this.put(row, this.position(from), null);
  }

  renameColumn(from: string, to: string): void {
    const position = this.position(from);
    this.put(this.layout.header, position, to);
    this.layout.columns.delete(from);
    this.layout.columns.set(to, position);
  }

  /** Refuses a row that would be passed over as it now stands. */
  refuseComment(row: number): void {
    if (this.rows().some(({ number }) => number === row)) return;
    throw new Fault(`row ${row} of ${this.current.name} would start with #, which makes it a comment. Take the # out.`);
  }

  /** The cells that are no longer what they were. */
  edits(): CellEdit[] {
    return [...this.planned.values()].sort((a, b) => a.row - b.row || a.column - b.column);
  }

  /** Where the column stands, once it is added if need be. */
  position(column: string): number {
    const { header, columns } = this.layout;
    const known = columns.get(column);
    if (known) return known;
    // Notes that stand under no header must not turn into the new column's values.
    const below = [...this.current.rows].filter(([number]) => number >= header);
    let position = Math.max(0, ...(this.current.rows.get(header)?.keys() ?? [])) + 1;
    while (below.some(([, cells]) => cells.has(position))) position++;
    if (position > MAX_COLUMNS)
      throw new Fault(`${this.current.name} has no room for the column ${column}. Remove a column that is not used.`);
    this.put(header, position, column);
    columns.set(column, position);
    return position;
  }

  private put(row: number, column: number, value: Entered): void {
    const sheet = this.current.name;
    const cell = cellName(sheet, row, column);
    const [before, after] = [cellAt(this.original, row, column), cellOf(value)];
    if (String(value).length > MOST_CHARACTERS)
      throw new Fault(`a cell holds at most 32,767 characters, and ${cell} would have more. Shorten it.`, { cell });
    if (before?.type === after?.type && before?.text === after?.text) this.planned.delete(cell);
    else {
      refuseFormula(before, cell);
      this.planned.set(cell, { sheet, row, column, value, was: before?.text ?? '' });
    }
    this.current = withValues(this.current, [{ row, column, value }]);
  }
}
