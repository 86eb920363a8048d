import { type Area, MAX_COLUMNS, MAX_ROWS } from '../../model/address';

/** An error such as `#N/A`. It is a value, and is also thrown, to leave a function that was given one. */
export class CellError {
  constructor(readonly code: string) {}
}

export const NOT_AVAILABLE = new CellError('#N/A');
export const BAD_VALUE = new CellError('#VALUE!');
export const BAD_REFERENCE = new CellError('#REF!');
export const BAD_NUMBER = new CellError('#NUM!');
export const DIVISION_BY_ZERO = new CellError('#DIV/0!');

/** The errors that Excel 2007 had. Newer ones, such as #SPILL!, need parts of their own in a file. */
export const OLD_ERROR = /^#(N\/A|(DIV\/0|VALUE|REF|NUM|NULL)!|NAME\?)$/i;

/** A sheet has no infinity and no NaN. */
export const finite = (number: number): number | CellError => (Number.isFinite(number) ? number : BAD_NUMBER);

/** Excel would give a value that cannot be known here. `reason` goes on from "the formula". */
export class Uncalculable {
  constructor(
    readonly reason: string,
    /** The cell whose formula it is about, once that is known. */
    readonly cell?: string,
  ) {}
}

export const needsExcel = (what: string): Uncalculable =>
  new Uncalculable(`uses ${what}, which only Excel can calculate`);

/** A blank is null. */
export type Single = number | string | boolean | null | CellError;

/** An argument that is left out is undefined. */
export type Value = Single | Matrix | Union | Lambda | undefined;

export abstract class Matrix {
  abstract readonly rows: number;
  abstract readonly columns: number;
  /** All rows below the first so many are alike, which keeps work on a whole column as short as its data. */
  abstract readonly varied: number;
  /** Counts from 0. */
  abstract at(row: number, column: number): Single;

  get isSingle(): boolean {
    return this.rows === 1 && this.columns === 1;
  }

  /** Those that vary, and one that stands for the rest. */
  get distinctRows(): number {
    return Math.min(this.rows, this.varied + 1);
  }

  /** How many rows one of the distinct rows stands for. */
  weight(row: number): number {
    return row < this.varied ? 1 : this.rows - row;
  }

  part(top: number, left: number, rows: number, columns: number): Matrix {
    const varied = Math.max(0, this.varied - top);
    return new Values(rows, columns, (row, column) => this.at(top + row, left + column), varied);
  }
}

const MOST_VALUES = 20_000_000;

export function refuseExcess(rows: number, columns: number): void {
  if (rows * columns > MOST_VALUES) throw needsExcel('an array of more than 20 million values');
}

/** An array that has been worked out. */
export class Values extends Matrix {
  private readonly values: Single[] = [];

  constructor(
    readonly rows: number,
    readonly columns: number,
    valueAt: (row: number, column: number) => Single,
    readonly varied = rows,
  ) {
    super();
    const { distinctRows } = this;
    refuseExcess(distinctRows, columns);
    for (let row = 0; row < distinctRows; row++)
      for (let column = 0; column < columns; column++) this.values.push(valueAt(row, column));
  }

  at(row: number, column: number): Single {
    return this.values[Math.min(row, this.varied) * this.columns + column] as Single;
  }
}

/** A sheet, as a range sees it. */
export interface Sheet {
  readonly name: string;
  readonly lastRow: number;
  at(row: number, column: number): Single;
}

export class Range extends Matrix {
  readonly rows: number;
  readonly columns: number;
  readonly varied: number;

  constructor(
    readonly sheet: Sheet,
    readonly area: Area,
  ) {
    super();
    if (area.top < 1 || area.left < 1 || area.bottom > MAX_ROWS || area.right > MAX_COLUMNS) throw BAD_REFERENCE;
    this.rows = area.bottom - area.top + 1;
    this.columns = area.right - area.left + 1;
    this.varied = Math.max(0, Math.min(this.rows, sheet.lastRow - area.top + 1));
  }

  at(row: number, column: number): Single {
    return this.sheet.at(this.area.top + row, this.area.left + column);
  }

  get key(): string {
    const { top, left, bottom, right } = this.area;
    return `${this.sheet.name}[${top},${left},${bottom},${right}]`;
  }

  /** It may reach beyond this range. */
  override part(down: number, across: number, rows: number, columns: number): Range {
    const [top, left] = [this.area.top + down, this.area.left + across];
    return new Range(this.sheet, { top, left, bottom: top + rows - 1, right: left + columns - 1 });
  }
}

/** What OFFSET and INDIRECT make of an array. A function that takes a range is called for each. */
export class RangeArray extends Values {
  constructor(
    rows: number,
    columns: number,
    readonly rangeAt: (row: number, column: number) => Value,
  ) {
    super(rows, columns, (row, column) => firstOf(rangeAt(row, column)));
  }
}

/** `(A1:A5,C1:C5)` or `Jan:Dec!B2`. */
export class Union {
  constructor(readonly ranges: Range[]) {}
}

export type Lambda = (...given: Value[]) => Value;

export function firstOf(value: Value): Single {
  if (value instanceof Matrix) return value.at(0, 0);
  if (value instanceof Union) return BAD_VALUE;
  return typeof value === 'function' ? new CellError('#CALC!') : (value ?? null);
}

export const isMany = (value: Value): value is Matrix => value instanceof Matrix && !value.isSingle;

export function matrixOf(value: Value): Matrix {
  if (value instanceof Matrix) return value;
  const single = firstOf(value);
  if (single instanceof CellError) throw single;
  return new Values(1, 1, () => single);
}

export function rangeOf(value: Value): Range {
  if (value instanceof Range) return value;
  throw value instanceof CellError ? value : BAD_VALUE;
}

/** Makes a value of an error that `work` throws. */
export function caught<Result>(work: () => Result): Result | CellError {
  try {
    return work();
  } catch (error) {
    if (error instanceof CellError) return error;
    throw error;
  }
}

/** As Excel pairs arrays up: one row or column is repeated, and what lies beyond a longer one is #N/A. */
export function pairedAt(value: Value, row: number, column: number): Single {
  if (!(value instanceof Matrix)) return firstOf(value);
  const [down, across] = [value.rows === 1 ? 0 : row, value.columns === 1 ? 0 : column];
  return down < value.rows && across < value.columns ? value.at(down, across) : NOT_AVAILABLE;
}

/** The size of what several arrays give together. */
export function pairedShape(values: Value[]): { rows: number; columns: number; varied: number } {
  const arrays = values.filter(isMany);
  const rows = Math.max(1, ...arrays.map((array) => array.rows));
  const varied = arrays.map((array) => (array.rows === 1 ? 0 : array.rows === rows ? array.varied : rows));
  return { rows, columns: Math.max(1, ...arrays.map((array) => array.columns)), varied: Math.max(0, ...varied) };
}

/** Calls `work` for each place in these arrays. */
export function paired(values: Value[], work: (row: number, column: number) => Single): Matrix {
  const { rows, columns, varied } = pairedShape(values);
  return new Values(rows, columns, (row, column) => caught(() => work(row, column)), varied);
}
