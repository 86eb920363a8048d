import type { Area } from '../model/address';
import type { Scalar } from '../model/value';

/** What a cell holds. Dates and times are milliseconds, with no zone; text is an index into a pool. */
export const Kind = {
  blank: 0,
  number: 1,
  boolean: 2,
  date: 3,
  datetime: 4,
  time: 5,
  text: 6,
  /** Formatted as Text or typed after an apostrophe: it is never taken for a number or a date. */
  literal: 7,
  error: 8,
} as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

/** Many strings as UTF-8 in one buffer, so that no JavaScript string is made for a cell. */
export class TextPool {
  bytes = Buffer.from(new ArrayBuffer(1 << 12));
  /** String `i` runs from `offsets[i]` to `offsets[i + 1]`. */
  offsets = new Uint32Array(1 << 8);
  size = 0;
  private used = 0;

  /** Adds to the string that the next `finish` ends. */
  append(source: Uint8Array, start: number, end: number): void {
    // A transfer frees the old bytes at once.
    if (this.used + end - start > this.bytes.length)
      this.bytes = Buffer.from(this.bytes.buffer.transfer(Math.ceil(1.5 * (this.used + end - start))));
    const { bytes } = this;
    let at = this.used;
    if (end - start > 64) bytes.set(source.subarray(start, end), at);
    else for (let from = start; from < end; from++) bytes[at++] = source[from] as number;
    this.used += end - start;
  }

  appendText(text: string): void {
    const bytes = Buffer.from(text);
    this.append(bytes, 0, bytes.length);
  }

  finish(): number {
    if (this.size + 2 > this.offsets.length)
      this.offsets = new Uint32Array(this.offsets.buffer.transfer(2 * this.offsets.byteLength));
    this.offsets[this.size + 1] = this.used;
    return this.size++;
  }

  add(text: string): number {
    this.appendText(text);
    return this.finish();
  }

  /** Frees its memory, without waiting for the garbage collector. Its strings are gone. */
  release(): void {
    this.bytes.buffer.transfer(0);
    this.offsets.buffer.transfer(0);
  }

  isEmpty(index: number): boolean {
    return this.offsets[index] === this.offsets[index + 1];
  }

  text(index: number): string {
    return this.bytes.toString('utf8', this.offsets[index], this.offsets[index + 1]);
  }
}

/** Cells below one another, side by side in memory. */
export interface CellRun {
  kinds: Uint8Array;
  values: Float64Array;
}

export const cellRun = (size: number): CellRun => ({ kinds: new Uint8Array(size), values: new Float64Array(size) });

const PAGE_BITS = 10;
const IN_PAGE = (1 << PAGE_BITS) - 1;

/** One column's cells by row index, in pages, so that a sparse sheet stays small. */
export class CellColumn {
  private readonly kinds: Uint8Array[] = [];
  private readonly values: (Float64Array<ArrayBuffer> | Int32Array<ArrayBuffer>)[] = [];

  set(index: number, kind: Kind, value: number): void {
    const page = index >> PAGE_BITS;
    if (this.kinds[page] === undefined) {
      this.kinds[page] = new Uint8Array(IN_PAGE + 1);
      this.values[page] = new Int32Array(IN_PAGE + 1);
    }
    // Texts' indexes and most whole numbers take half the room.
    if (!Object.is(value, value | 0) && this.values[page] instanceof Int32Array)
      this.values[page] = Float64Array.from(this.values[page]);
    (this.kinds[page] as Uint8Array)[index & IN_PAGE] = kind;
    (this.values[page] as Float64Array)[index & IN_PAGE] = value;
  }

  copyTo({ kinds, values }: CellRun, indexes: number[]): void {
    for (let at = 0; at < indexes.length; at++) {
      const index = indexes[at] as number;
      const page = index < 0 ? undefined : this.kinds[index >> PAGE_BITS];
      if (!page) continue;
      kinds[at] = page[index & IN_PAGE] as number;
      values[at] = (this.values[index >> PAGE_BITS] as Float64Array)[index & IN_PAGE] as number;
    }
  }

  kind(index: number): Kind {
    return (this.kinds[index >> PAGE_BITS]?.[index & IN_PAGE] ?? Kind.blank) as Kind;
  }

  value(index: number): number {
    return this.values[index >> PAGE_BITS]?.[index & IN_PAGE] as number;
  }
}

const isoText = (milliseconds: number): string => new Date(milliseconds).toISOString().replace(/(\.000)?Z$/, '');

/** Part of a worksheet, as either a file or Excel gives it. Rows without cells take no room. */
export class Cells {
  /** By the sheet's column number. */
  readonly columns: (CellColumn | undefined)[] = [];
  /** The sheet's number for each row index, ascending. */
  readonly rowNumbers: number[] = [];
  /** A text cell's value `i` is string `i` of the shared pool; `~i` is string `i` of this one. */
  readonly own = new TextPool();
  /** As far as they are known. */
  merged: Area[] = [];
  /** How many cells were set. */
  size = 0;

  constructor(
    readonly sheet: string,
    readonly shared = new TextPool(),
  ) {}

  /** Rows must come in order. */
  set(row: number, column: number, kind: Kind, value: number): void {
    const { rowNumbers, columns } = this;
    if (rowNumbers[rowNumbers.length - 1] !== row) rowNumbers.push(row);
    this.size++;
    columns[column] ??= new CellColumn();
    columns[column].set(rowNumbers.length - 1, kind, value);
  }

  columnNumbers(): number[] {
    return Object.keys(this.columns).map(Number);
  }

  /** An empty string, as a formula may give, is as blank as no cell. */
  kind(index: number, column: number): Kind {
    const cells = this.columns[column];
    const kind = cells?.kind(index) ?? Kind.blank;
    return cells && kind >= Kind.text && this.isEmptyText(cells.value(index)) ? Kind.blank : kind;
  }

  /** One column's cells at the given row indexes, in `room`, which is used again. An index of -1 is a blank. */
  gather(column: number, indexes: number[], room: CellRun): CellRun {
    const run = {
      kinds: room.kinds.subarray(0, indexes.length).fill(Kind.blank),
      values: room.values.subarray(0, indexes.length).fill(0),
    };
    this.columns[column]?.copyTo(run, indexes);
    const { kinds, values } = run;
    for (let at = 0; at < kinds.length; at++) {
      if ((kinds[at] as number) >= Kind.text && this.isEmptyText(values[at] as number)) kinds[at] = Kind.blank;
    }
    return run;
  }

  private isEmptyText(value: number): boolean {
    return value < 0 ? this.own.isEmpty(~value) : this.shared.isEmpty(value);
  }

  scalar(index: number, column: number): Scalar | undefined {
    const kind = this.kind(index, column);
    const value = this.columns[column]?.value(index) ?? 0;
    switch (kind) {
      case Kind.blank:
        return undefined;
      case Kind.number:
        return { type: 'number', text: String(value) };
      case Kind.boolean:
        return { type: 'boolean', text: String(value === 1) };
      case Kind.date:
        return { type: 'date', text: isoText(value).slice(0, 10) };
      case Kind.datetime:
        return { type: 'datetime', text: isoText(value).replace('T', ' ') };
      case Kind.time:
        return { type: 'time', text: isoText(value).slice(11) };
      default:
        return { type: 'string', text: value < 0 ? this.own.text(~value) : this.shared.text(value) };
    }
  }
}
