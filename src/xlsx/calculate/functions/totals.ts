import { toNumber } from '../coerce';
import type { Frame } from '../frame';
import { settledSum } from '../operators';
import { cellKey } from '../protocol';
import { isLong } from '../range-cache';
import {
  BAD_NUMBER,
  BAD_VALUE,
  CellError,
  caught,
  DIVISION_BY_ZERO,
  firstOf,
  Matrix,
  matrixOf,
  NOT_AVAILABLE,
  needsExcel,
  paired,
  pairedAt,
  pairedShape,
  Range,
  type Single,
  Union,
  type Value,
  Values,
} from '../values';
import { type SheetFunction, takes } from './call';
import { fromLibrary, LIBRARY } from './library';

const TALLIED = ['SUM', 'AVERAGE', 'MIN', 'MAX', 'COUNT', 'COUNTA'] as const;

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

const separately = (given: Value[]): Value[] => given.flatMap((each) => (each instanceof Union ? each.ranges : [each]));

/** `typed` is what becomes of an argument that is one value, and no cell. */
function visit(given: Value[], typed: (value: Single) => Single, each: (value: Single, times: number) => void): void {
  for (const value of separately(given)) {
    if (!(value instanceof Matrix)) each(typed(firstOf(value)), 1);
    else
      for (let row = 0, rows = value.distinctRows; row < rows; row++)
        for (let column = 0; column < value.columns; column++) each(value.at(row, column), value.weight(row));
  }
}

const asNumber =
  ({ world }: Frame) =>
  (value: Single) =>
    caught(() => toNumber(value, world.book.dates));

/** A column of running totals, such as `SUM($B$2:B2)`, goes on from the row above. Undefined for any other arguments. */
function runningTally([range, ...others]: Value[], frame: Frame, skipped?: Skipped): Tally | undefined {
  if (others.length > 0 || !isLong(range) || range.columns > 1) return undefined;
  const start = () => ({ tally: new Tally(), rows: 0 });
  const running = frame.world.cache.of(
    `running ${range.part(0, 0, 1, 1).key} ${JSON.stringify(skipped)}`,
    start,
    () => 0,
  );
  if (running.rows > range.varied) return undefined;
  const valueAt = skipped ? skipping(range, skipped, frame) : range.at.bind(range);
  for (; running.rows < range.varied; running.rows++) running.tally.add(valueAt(running.rows, 0));
  return running.tally;
}

const total = (name: Total): SheetFunction =>
  takes('r', (given: Value[], frame) => {
    const running = runningTally(given, frame);
    if (running) return running.total(name);
    const tally = new Tally();
    visit(given, name === 'COUNTA' ? (value) => value ?? 0 : asNumber(frame), (value, times) =>
      tally.add(value, times),
    );
    return tally.total(name);
  });

function countBlanks(given: Value[]): number {
  let count = 0;
  visit(given, firstOf, (value, times) => {
    if (value === null || value === '') count += times;
  });
  return count;
}

/** For a function that passes blanks over: a whole column ends where its sheet's cells do. */
const withoutBlankRows = (name: string): [string, SheetFunction] => [
  name,
  takes((LIBRARY.get(name) as SheetFunction).parameters, (given: Value[], frame) =>
    fromLibrary(name)(
      separately(given).map((each) =>
        each instanceof Range ? each.part(0, 0, each.distinctRows, each.columns) : each,
      ),
      frame,
    ),
  ),
];

function sumProduct(given: Value[]): Value {
  const arrays = given.map(matrixOf);
  const { rows, columns, varied } = pairedShape(arrays);
  if (arrays.some((array) => array.rows !== rows || array.columns !== columns)) return BAD_VALUE;
  let sum = 0;
  for (let row = 0; row < Math.min(rows, varied + 1); row++)
    for (let column = 0; column < columns; column++) {
      let product = row < varied ? 1 : rows - row;
      for (const array of arrays) {
        const value = array.at(row, column);
        if (value instanceof CellError) return value;
        product *= typeof value === 'number' ? value : 0;
      }
      sum += product;
    }
  return sum;
}

/** A list's numbers from the least, and the first error among its values. */
function inOrder(list: Value, { world }: Frame): { numbers: Float64Array; error: CellError | undefined } {
  const make = () => {
    const numbers: number[] = [];
    let error: CellError | undefined;
    visit([list], firstOf, (value, times) => {
      if (value instanceof CellError) error ??= value;
      for (let left = times; typeof value === 'number' && left > 0; left--) numbers.push(value);
    });
    return { numbers: new Float64Array(numbers).sort(), error };
  };
  return isLong(list) ? world.cache.of(`in order ${list.key}`, make, ({ numbers }) => numbers.length) : make();
}

/** A column of these sorts its list once. */
const nth = (isFromLargest: boolean): SheetFunction =>
  takes('rn', ([list, at = 0]: [Value, number?], frame) => {
    const { numbers, error } = inOrder(list, frame);
    if (at < 1 || at > numbers.length) return error ?? BAD_NUMBER;
    return error ?? numbers[Math.floor(isFromLargest ? numbers.length - at : at - 1)];
  });

/** For each of the numbers: how many are smaller, equal and larger. */
function standings(numbers: Float64Array): Map<number, [smaller: number, equal: number, larger: number]> {
  const found = new Map<number, [number, number, number]>();
  for (const [at, number] of numbers.entries()) {
    const [smaller = at] = found.get(number) ?? [];
    found.set(number, [smaller, at - smaller + 1, numbers.length - at - 1]);
  }
  return found;
}

const rank = (isAveraged: boolean): SheetFunction =>
  takes('nrn', ([number, list, order = 0]: [number, Value, number?], frame) => {
    const make = () => standings(inOrder(list, frame).numbers);
    const all = isLong(list) ? frame.world.cache.of(`ranks ${list.key}`, make, ({ size }) => size * 4) : make();
    const [smaller = 0, equal = 0, larger = 0] = all.get(number) ?? [];
    return equal === 0 ? NOT_AVAILABLE : (order === 0 ? larger : smaller) + (isAveraged ? (equal + 1) / 2 : 1);
  });

const PASS_BLANKS_OVER = 'AND MEDIAN OR PRODUCT STDEV STDEV.P STDEV.S STDEVP VAR VAR.P VAR.S VARP'.split(' ');

/** The commonest are worked out here, as the library would first make an object of every cell. */
const PLAIN_TOTALS: Record<string, SheetFunction> = {
  ...Object.fromEntries(PASS_BLANKS_OVER.map(withoutBlankRows)),
  ...Object.fromEntries(TALLIED.map((name) => [name, total(name)])),
  COUNTBLANK: takes('r', countBlanks),
  SUMPRODUCT: takes('a', sumProduct),
  LARGE: nth(true),
  SMALL: nth(false),
  RANK: rank(false),
  'RANK.EQ': rank(false),
  'RANK.AVG': rank(true),
};

/** As SUBTOTAL and AGGREGATE number them. From LARGE on, they take a second argument. */
const NUMBERED = `AVERAGE COUNT COUNTA MAX MIN PRODUCT STDEV.S STDEV.P SUM VAR.S VAR.P MEDIAN MODE.SNGL
  LARGE SMALL PERCENTILE.INC QUARTILE.INC PERCENTILE.EXC QUARTILE.EXC`.split(/\s+/);

interface Skipped {
  hidden: boolean;
  filtered: boolean;
  subtotals: boolean;
  errors: boolean;
}

/** Reads an array as if what is skipped were blank. */
function skipping(array: Matrix, skipped: Skipped, { world }: Frame): Matrix['at'] {
  const [sheet, area] = array instanceof Range ? [world.sheet(array.sheet.name), array.area] : [];
  const isSkipped = (row: number, column: number) => {
    if (sheet?.hiddenRows.has(row) && (skipped.hidden || sheet.isFiltered)) {
      if (skipped.hidden || skipped.filtered) return true;
      throw needsExcel('AGGREGATE over filtered rows that it is not told to ignore');
    }
    return (
      skipped.subtotals && /(SUBTOTAL|AGGREGATE)\(/i.test(sheet?.formulas.get(cellKey({ row, column }))?.text ?? '')
    );
  };
  return (row, column) => {
    const value = area && isSkipped(area.top + row, area.left + column) ? null : array.at(row, column);
    return skipped.errors && value instanceof CellError ? null : value;
  };
}

function remaining(given: Value, skipped: Skipped, frame: Frame): Matrix {
  const array = matrixOf(given);
  return new Values(
    array instanceof Range ? array.distinctRows : array.rows,
    array.columns,
    skipping(array, skipped, frame),
  );
}

function numbered(number: number, given: Value[], skipped: Skipped, frame: Frame): Value {
  const name = NUMBERED[Math.trunc(number) - 1];
  if (!name) return BAD_VALUE;
  const tallied = TALLIED.find((each) => each === name);
  const running = tallied && runningTally(given, frame, skipped);
  if (running) return running.total(tallied);
  const call = PLAIN_TOTALS[name]?.call ?? fromLibrary(name);
  if (number < 14)
    return call(
      separately(given).map((each) => remaining(each, skipped, frame)),
      frame,
    );
  const [list, places] = [remaining(given[0], skipped, frame), given[1]];
  return paired([places], (row, column) =>
    firstOf(call([list, toNumber(pairedAt(places, row, column), frame.world.book.dates)], frame)),
  );
}

export const TOTALS: Record<string, SheetFunction> = {
  ...PLAIN_TOTALS,
  SUBTOTAL: takes('nr', ([number, ...given]: [number, ...Value[]], frame) =>
    number % 100 > 11
      ? BAD_VALUE
      : numbered(number % 100, given, { hidden: number > 100, filtered: true, subtotals: true, errors: false }, frame),
  ),
  AGGREGATE: takes('nna', ([number, options = 0, ...given]: [number, number?, ...Value[]], frame) =>
    numbered(
      number,
      given,
      { hidden: options % 2 === 1, filtered: false, subtotals: options < 4, errors: options % 4 > 1 },
      frame,
    ),
  ),
};
