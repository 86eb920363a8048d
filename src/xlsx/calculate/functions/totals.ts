import { toNumber } from '../coerce';
import type { Frame } from '../frame';
import {
  BAD_VALUE,
  CellError,
  caught,
  firstOf,
  matrixOf,
  pairedShape,
  Range,
  type Single,
  type Value,
} from '../values';
import { type SheetFunction, takes } from './call';
import { fromLibrary, LIBRARY } from './library';
import { runningTally, separately, TALLIED, Tally, type Total, visit } from './tally';

const asNumber =
  ({ world }: Frame) =>
  (value: Single) =>
    caught(() => toNumber(value, world.book.dates));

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

const PASS_BLANKS_OVER = 'AND MEDIAN OR PRODUCT STDEV STDEV.P STDEV.S STDEVP VAR VAR.P VAR.S VARP'.split(' ');

/** The commonest are worked out here, as the library would first make an object of every cell. */
export const TOTALS: Record<string, SheetFunction> = {
  ...Object.fromEntries(PASS_BLANKS_OVER.map(withoutBlankRows)),
  ...Object.fromEntries(TALLIED.map((name) => [name, total(name)])),
  COUNTBLANK: takes('r', countBlanks),
  SUMPRODUCT: takes('a', sumProduct),
};
