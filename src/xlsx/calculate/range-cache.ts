import { type Matrix, Range, type Single, type Value } from './values';

/** Beyond this many cells, all that is kept is dropped. */
const MOST_CELLS = 10_000_000;

/** What a key takes, in cells. */
const ENTRY_CELLS = 10;

/** A shorter range is quicker to go through than to look up. */
export const isLong = (value: Value): value is Range => value instanceof Range && value.varied >= 32;

/** What two values have in common if a search takes them for the same. */
export type KeyOf = (value: Single) => Single;

interface Index {
  rows: Map<Single, number[]>;
  size: number;
}

/** What has been made of ranges, so that a thousand formulas over one table go through it once. */
export class RangeCache {
  private readonly made = new Map<string, unknown>();
  private cells = 0;

  /** `cells` tells how much room what is made takes. */
  of<Made>(key: string, make: () => Made, cells: (made: Made) => number): Made {
    if (this.made.has(key)) return this.made.get(key) as Made;
    const made = make();
    this.count(ENTRY_CELLS + cells(made));
    this.made.set(key, made);
    return made;
  }

  /**
   * The rows of a column of cells that have this key, in order. Undefined for any other list.
   * Ranges that start in one cell share an index, so rows beyond this one's end may be among them.
   */
  rowsWith(list: Matrix, key: Single, keyOf: KeyOf, kind: string): number[] | undefined {
    if (!isLong(list) || list.columns > 1) return undefined;
    const name = `${list.sheet.name}!${list.area.top} ${list.area.left} ${kind}`;
    const index = this.made.getOrInsertComputed(name, (): Index => ({ rows: new Map(), size: 0 })) as Index;
    const before = index.size;
    for (; index.size < list.varied; index.size++)
      index.rows.getOrInsertComputed(keyOf(list.at(index.size, 0)), () => []).push(index.size);
    this.count(index.size - before);
    return index.rows.get(key) ?? [];
  }

  private count(cells: number): void {
    this.cells += cells;
    if (this.cells <= MOST_CELLS) return;
    this.made.clear();
    this.cells = 0;
  }
}
