import type { Area } from '../../model/address';
import type { Book } from '../book';
import type { Position } from './protocol';
import type { RangeCache } from './range-cache';
import type { SheetValues } from './sheet-values';
import { BAD_VALUE, isMany, Range, type Value } from './values';

/** The workbook, as a formula sees it. */
export interface World {
  readonly book: Book;
  readonly now: number;
  readonly cache: RangeCache;
  sheet(name: string): SheetValues;
  /** The cells that the formula there fills, if it is one that spills. */
  spillOf(position: Position): Area | undefined;
  /** The value of a defined name's formula for this cell. */
  evaluateName(formula: string, frame: Frame): Value;
}

/** The cell that a formula is being worked out for. */
export interface Frame extends Position {
  world: World;
  /** How far that is from the cell that the text was written for. */
  down: number;
  across: number;
  /** Those of LET and LAMBDA, in lower case. */
  names?: Map<string, Value>;
}

export type Expression = (frame: Frame) => Value;

/**
 * What becomes of a range where one value is wanted. An array formula works on `all` its cells. Any other takes the
 * `one` in its own row or column, but for the arguments of functions such as SUMPRODUCT, where `most` work on all: IF does not.
 */
export type Mode = 'one' | 'most' | 'all';

/** Excel's implicit intersection. */
export function inLineWith(value: Value, { row, column }: Position): Value {
  if (!(value instanceof Range && isMany(value))) return value;
  const down = value.rows === 1 ? 0 : row - value.area.top;
  const across = value.columns === 1 ? 0 : column - value.area.left;
  const isWithin = down >= 0 && down < value.rows && across >= 0 && across < value.columns;
  return isWithin ? value.part(down, across, 1, 1) : BAD_VALUE;
}
