import { toBoolean } from '../coerce';
import { compare, wildcardTest } from '../compare';
import type { Frame } from '../frame';
import {
  BAD_REFERENCE,
  BAD_VALUE,
  CellError,
  type Matrix,
  matrixOf,
  NOT_AVAILABLE,
  needsExcel,
  Range,
  type Single,
  type Value,
} from '../values';
import { type SheetFunction, takes } from './call';

/** A row or a column to look through. */
class List {
  readonly isDown: boolean;
  /** Up to the first of the rows that are all alike. */
  readonly length: number;

  constructor(readonly matrix: Matrix) {
    if (matrix.rows > 1 && matrix.columns > 1) throw NOT_AVAILABLE;
    this.isDown = matrix.columns === 1;
    this.length = this.isDown ? matrix.distinctRows : matrix.columns;
  }

  at(position: number): Single {
    return this.isDown ? this.matrix.at(position, 0) : this.matrix.at(0, position);
  }

  find(test: (value: Single) => boolean, isBackward: boolean): number {
    for (let step = 0; step < this.length; step++) {
      const position = isBackward ? this.length - 1 - step : step;
      if (test(this.at(position))) return isBackward ? this.lastLike(position) : position;
    }
    return -1;
  }

  lastLike(position: number): number {
    return this.isDown && position >= 0 ? position + this.matrix.weight(position) - 1 : position;
  }
}

const keyOf = (value: Single): Single => (typeof value === 'string' ? value.toLowerCase() : value);

const isComparable = (value: Single, sought: Single): boolean =>
  typeof value === typeof sought && typeof value !== 'object';

function findEqual(list: List, sought: Single, { world }: Frame, isBackward = false): number {
  const key = keyOf(sought);
  const rows = sought === null ? undefined : world.cache.rowsWith(list.matrix, key, keyOf, 'lookup');
  if (!rows) return list.find((value) => keyOf(value) === key, isBackward);
  const isWithin = (row: number) => row < list.matrix.rows;
  return (isBackward ? rows.findLast(isWithin) : rows.find(isWithin)) ?? -1;
}

function findLike(list: List, sought: Single, frame: Frame, isBackward = false): number {
  // A lookup takes a tilde for an escape before any character, so a~b finds ab.
  const pattern = typeof sought === 'string' ? sought.replace(/(~[*?~])|~(?=.)/gs, '$1') : sought;
  const test = typeof pattern === 'string' ? wildcardTest(pattern) : undefined;
  return test ? list.find(test, isBackward) : findEqual(list, pattern, frame, isBackward);
}

/** The last that is not beyond the sought one, by halving, as Excel does even if the list is not in order. */
function findSorted(list: List, sought: Single, direction: number): number {
  let found = -1;
  for (let [low, high] = [0, list.length - 1]; low <= high;) {
    const middle = (low + high) >> 1;
    let probe = middle;
    while (probe <= high && !isComparable(list.at(probe), sought)) probe++;
    const order = probe > high ? 1 : direction * compare(list.at(probe), sought);
    if (order > 0) high = middle - 1;
    else [found, low] = [probe, probe + 1];
    if (order !== 0) continue;
    while (found < high && isComparable(list.at(found + 1), sought) && compare(list.at(found + 1), sought) === 0)
      found++;
    break;
  }
  return list.lastLike(found);
}

/** The nearest on one side of the sought one, in a list in any order. */
function findNearest(list: List, sought: Single, side: number, isBackward: boolean): number {
  let best = -1;
  for (let position = 0; position < list.length; position++) {
    const value = list.at(position);
    if (value === null || value instanceof CellError || side * compare(value, sought) < 0) continue;
    const order = best < 0 ? -1 : side * compare(value, list.at(best));
    if (order < 0 || (order === 0 && isBackward)) best = position;
  }
  return best;
}

function match(sought: Single, list: List, type: number, frame: Frame): number {
  if (sought instanceof CellError) throw sought;
  const position = type === 0 ? findLike(list, sought, frame) : findSorted(list, sought ?? 0, Math.sign(type));
  if (position < 0 || (type === 0 && sought === null)) throw NOT_AVAILABLE;
  return position;
}

function extendedMatch(sought: Single, list: List, how: number, order: number, frame: Frame): number {
  if (sought instanceof CellError) throw sought;
  if (how === 3) throw needsExcel('a lookup by a regular expression');
  if (![-1, 0, 1, 2].includes(how) || ![-2, -1, 1, 2].includes(order)) throw BAD_VALUE;
  const position = (how === 2 ? findLike : findEqual)(list, sought, frame, order === -1);
  return position < 0 && Math.abs(how) === 1 ? findNearest(list, sought, how, order === -1) : position;
}

const edge = (table: Matrix, isDown: boolean, at: number): Matrix =>
  isDown ? table.part(0, at, table.rows, 1) : table.part(at, 0, 1, table.columns);

const tableLookup = (isDown: boolean): SheetFunction =>
  takes('vrnv', (given: [Single, Value, number, Single?], frame) => {
    const [sought, table, at] = [given[0], matrixOf(given[1]), Math.trunc(given[2]) - 1];
    const isSorted = given.length < 4 || toBoolean(given[3] ?? false);
    const position = match(sought, new List(edge(table, isDown, 0)), Number(isSorted), frame);
    if (!(at >= 0)) return BAD_VALUE;
    if (at >= (isDown ? table.columns : table.rows)) return BAD_REFERENCE;
    return isDown ? table.at(position, at) : table.at(at, position);
  });

/** The library looks through a whole list for each formula. These index it once. */
export const LOOKUPS: Record<string, SheetFunction> = {
  VLOOKUP: tableLookup(true),
  HLOOKUP: tableLookup(false),
  MATCH: takes('vrn', (given: [Single, Value, number?], frame) => {
    const [sought, list, type = Number(given.length < 3)] = given;
    return match(sought, new List(matrixOf(list)), type, frame) + 1;
  }),
  LOOKUP: takes('va', ([sought, searched, results]: [Single, Value, Value], frame) => {
    const table = matrixOf(searched);
    const isDown = table.rows >= table.columns;
    const position = match(sought, new List(edge(table, isDown, 0)), 1, frame);
    const last = (isDown ? table.columns : table.rows) - 1;
    const list = results === undefined ? edge(table, isDown, last) : matrixOf(results);
    // A range that is too short is read on beyond its end.
    const isBeyond = !(list instanceof Range) && position >= list.rows * list.columns;
    return isBeyond ? NOT_AVAILABLE : new List(list).at(position);
  }),
  XMATCH: takes('van', ([sought, list, how = 0, order = 1]: [Single, Value, number?, number?], frame) => {
    return extendedMatch(sought, new List(matrixOf(list)), how, order, frame) + 1 || NOT_AVAILABLE;
  }),
  XLOOKUP: takes('vaaan', (given: [Single, Value, Value, Value, number?, number?], frame) => {
    const [sought, searched, returned, otherwise = NOT_AVAILABLE, how = 0, order = 1] = given;
    const [keys, results] = [matrixOf(searched), matrixOf(returned)];
    const isDown = keys.columns === 1 && keys.rows === results.rows;
    if (!isDown && (keys.rows > 1 || keys.columns !== results.columns)) return BAD_VALUE;
    const position = extendedMatch(sought, new List(keys), how, order, frame);
    return position < 0 ? otherwise : edge(results, !isDown, position);
  }),
};
