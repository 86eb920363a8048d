import type { Frame } from '../frame';
import { isLong } from '../range-cache';
import { BAD_NUMBER, CellError, firstOf, NOT_AVAILABLE, type Value } from '../values';
import { type SheetFunction, takes } from './call';
import { visit } from './tally';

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

/** The functions that put a list in order. */
export const RANKS: Record<string, SheetFunction> = {
  LARGE: nth(true),
  SMALL: nth(false),
  RANK: rank(false),
  'RANK.EQ': rank(false),
  'RANK.AVG': rank(true),
};
