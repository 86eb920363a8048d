import type { Frame } from '../frame';
import { settledSum } from '../operators';
import { isLong } from '../range-cache';
import { CellError, DIVISION_BY_ZERO, firstOf, Matrix, type Range, type Single, Union, type Value } from '../values';

export const TALLIED = ['SUM', 'AVERAGE', 'MIN', 'MAX', 'COUNT', 'COUNTA'] as const;

export type Total = (typeof TALLIED)[number];

/** What some values come to. */
export class Tally {
  private filled = 0;
  private count = 0;
  private error: CellError | undefined;
  private before = 0;
  private last = 0;
  private least = Number.POSITIVE_INFINITY;
  private most = Number.NEGATIVE_INFINITY;

  add(value: Single, times = 1): void {
    if (value !== null) this.filled += times;
    if (value instanceof CellError) this.error ??= value;
    if (typeof value !== 'number') return;
    this.count += times;
    this.before += this.last;
    this.last = value * times;
    if (value < this.least) this.least = value;
    if (value > this.most) this.most = value;
  }

  total(name: Total): Single {
    if (name === 'COUNT' || name === 'COUNTA') return name === 'COUNT' ? this.count : this.filled;
    if (this.error) return this.error;
    if (name === 'MIN' || name === 'MAX') return this.count === 0 ? 0 : name === 'MIN' ? this.least : this.most;
    const sum = settledSum(this.before, this.last);
    return name === 'SUM' ? sum : this.count === 0 ? DIVISION_BY_ZERO : sum / this.count;
  }
}

export const separately = (given: Value[]): Value[] =>
  given.flatMap((each) => (each instanceof Union ? each.ranges : [each]));

/** `typed` is what becomes of an argument that is one value, and no cell. */
export function visit(
  given: Value[],
  typed: (value: Single) => Single,
  each: (value: Single, times: number) => void,
): void {
  for (const value of separately(given)) {
    if (!(value instanceof Matrix)) each(typed(firstOf(value)), 1);
    else
      for (let row = 0, rows = value.distinctRows; row < rows; row++)
        for (let column = 0; column < value.columns; column++) each(value.at(row, column), value.weight(row));
  }
}

/** A way to read a range's cells other than as they are. */
interface Reading {
  name: string;
  of(range: Range): Matrix['at'];
}

/** A column of running totals, such as `SUM($B$2:B2)`, goes on from the row above. Undefined for any other arguments. */
export function runningTally([range, ...others]: Value[], frame: Frame, reading?: Reading): Tally | undefined {
  if (others.length > 0 || !isLong(range) || range.columns > 1) return undefined;
  const start = () => ({ tally: new Tally(), rows: 0 });
  const running = frame.world.cache.of(`running ${range.part(0, 0, 1, 1).key} ${reading?.name}`, start, () => 0);
  if (running.rows > range.varied) return undefined;
  const valueAt = reading?.of(range) ?? range.at.bind(range);
  for (; running.rows < range.varied; running.rows++) running.tally.add(valueAt(running.rows, 0));
  return running.tally;
}
