import { CellError, Matrix, matrixOf, type Value, Values } from '../values';
import { type SheetFunction, takes } from './call';
import { fromLibrary } from './library';

type Span = [start: number, length: number];

const taken = (size: number, count = size): Span =>
  count < 0 ? [Math.max(0, size + count), Math.min(size, -count)] : [0, Math.min(size, count)];

const left = (size: number, count = 0): Span => [Math.max(0, count), size - Math.abs(count)];

/** A part of a range is a range, which SUBTOTAL, ROW and `:` need. */
const cutting = (span: (size: number, count?: number) => Span): SheetFunction =>
  takes('an', ([given, ...counts]: [Value, number?, number?]) => {
    const array = matrixOf(given);
    const [down, across] = counts.map((count) => count && Math.trunc(count));
    const [[top, rows], [first, columns]] = [span(array.rows, down), span(array.columns, across)];
    return rows > 0 && columns > 0 ? array.part(top, first, rows, columns) : new CellError('#CALC!');
  });

/** An error takes one place in the stack, where the library would give it for the whole. */
const stacking = (name: string): SheetFunction =>
  takes('a', (given: Value[], frame) =>
    fromLibrary(name)(
      given.map((each) => (each instanceof CellError ? new Values(1, 1, () => each) : each)),
      frame,
    ),
  );

/** Whole columns end with their data, if the blank rows below it are left out anyway. */
const filter = takes('a', ([array, kept, ...rest]: Value[], frame) => {
  const isByRow = array instanceof Matrix && kept instanceof Matrix && kept.rows === array.rows && kept.columns === 1;
  const isCut = isByRow && kept.distinctRows > 1 && !kept.at(kept.rows - 1, 0);
  const both = isCut ? [array, kept].map((each) => each.part(0, 0, kept.distinctRows, each.columns)) : [array, kept];
  return fromLibrary('FILTER')([...both, ...rest], frame);
});

/** Functions that cut arrays and put them together. */
export const ARRAYS: Record<string, SheetFunction> = {
  TAKE: cutting(taken),
  DROP: cutting(left),
  HSTACK: stacking('HSTACK'),
  VSTACK: stacking('VSTACK'),
  FILTER: filter,
};
