import type { DateSystem } from '../../../model/cells/serial-dates';
import { asShown, isRegional, numberIn, refuseRegional } from '../coerce';
import { COMPARISONS, wildcardTest } from '../compare';
import type { Frame } from '../frame';
import { isLong, type KeyOf } from '../range-cache';
import {
  BAD_VALUE,
  CellError,
  type Matrix,
  matrixOf,
  OLD_ERROR,
  pairedShape,
  Range,
  type Single,
  type Value,
} from '../values';
import { type SheetFunction, takes } from './call';
import { Tally, type Total } from './tally';

interface Condition {
  test(value: Single): boolean;
  /** Only cells with this key pass. */
  key?: Single;
}

/** A condition takes the text 007 for the number 7, and the text TRUE or #N/A in its own wording for that value. */
const keying =
  (dates: DateSystem): KeyOf =>
  (value) => {
    if (value instanceof CellError) return value.code;
    const number = typeof value === 'string' ? numberIn(value, dates) : value;
    if (typeof number === 'number') return Number.isInteger(number) ? number : asShown(number);
    return typeof value === 'string' ? value.toLowerCase() : value;
  };

function operandIn(text: string, isOrdered: boolean, dates: DateSystem): Single {
  if (/^(true|false)$/i.test(text)) return text.length === 4;
  if (OLD_ERROR.test(text)) return new CellError(text.toUpperCase());
  const number = numberIn(text, dates);
  // A label such as 10-20 finds the cells with that label in any region.
  if (number === undefined && isOrdered) refuseRegional(text);
  return number ?? text;
}

function conditionOf(criterion: Single, dates: DateSystem): Condition {
  const keyOf = keying(dates);
  const [, sign = '', text] = typeof criterion === 'string' ? (/^(<>|[<>]?=?)(.*)$/s.exec(criterion) ?? []) : [];
  const isOrdered = /^[<>]=?$/.test(sign);
  const operand = text === undefined ? (criterion ?? 0) : operandIn(text, isOrdered, dates);
  if (isOrdered) {
    const holds = COMPARISONS[sign] as (one: Single, other: Single) => boolean;
    return { test: (value) => typeof value === typeof operand && typeof value !== 'object' && holds(value, operand) };
  }
  if (operand === '') return { test: (value) => (sign ? (value === null) === (sign === '=') : (value ?? '') === '') };
  const [like, key] = [typeof operand === 'string' ? wildcardTest(operand) : undefined, keyOf(operand)];
  if (sign !== '<>') return like ? { test: like } : { test: (value) => keyOf(value) === key, key };
  // To this sign alone, a number and its text differ.
  const isNumberAsText = (value: Single) => typeof operand === 'number' && typeof value === 'string';
  return { test: (value) => (like ? !like(value) : isNumberAsText(value) || keyOf(value) !== key) };
}

/** From 1930 to 2100. */
const LIKELY_DAYS = [10_958, 73_051] as const;

/** A label such as Jan-27 or 20,5 is a date or a fraction in some regions, which matters if the range has any. */
function refuseDoubtfulLabel(criterion: Value, range: Matrix, { world }: Frame): void {
  const label = typeof criterion === 'string' ? criterion.replace(/^(<>|=)/, '') : '';
  if (!isRegional(label) || numberIn(label, world.book.dates) !== undefined) return;
  const isFraction = /^-?[\d.]*,\d+%?$/.test(label);
  const isLike = (value: Single) =>
    typeof value === 'number' &&
    (isFraction ? !Number.isInteger(value) : value > LIKELY_DAYS[0] && value < LIKELY_DAYS[1]);
  const search = () => {
    for (let row = 0; row < range.distinctRows; row++)
      for (let column = 0; column < range.columns; column++) if (isLike(range.at(row, column))) return true;
    return false;
  };
  if (isLong(range) ? world.cache.of(`doubt ${isFraction} ${range.key}`, search, () => 0) : search())
    refuseRegional(label);
}

/** Calls `found` for the places where all ranges meet their criteria. */
function eachMatch(
  pairs: Value[],
  totalled: Matrix | undefined,
  frame: Frame,
  found: (row: number, column: number, times: number) => void,
): void {
  const { world } = frame;
  const { dates } = world.book;
  const conditions = pairs.flatMap((given, at) => {
    if (at % 2 === 1) return [];
    const [range, criterion] = [matrixOf(given), (pairs[at + 1] as Single) ?? null];
    refuseDoubtfulLabel(criterion, range, frame);
    return { range, ...conditionOf(criterion, dates) };
  });
  const ranges = [...conditions.map(({ range }) => range), ...(totalled ? [totalled] : [])];
  const { rows, columns, varied } = pairedShape(ranges);
  if (ranges.some((range) => range.rows !== rows || range.columns !== columns)) throw BAD_VALUE;
  const [candidates] = conditions
    .map(({ range, key }) => (key === undefined ? undefined : world.cache.rowsWith(range, key, keying(dates), 'if')))
    .filter((each) => each !== undefined)
    .sort((a, b) => a.length - b.length);
  const count = candidates?.length ?? Math.min(rows, varied + 1);
  for (let at = 0; at < count; at++) {
    const row = candidates?.[at] ?? at;
    if (row >= rows) break;
    for (let column = 0; column < columns; column++)
      if (conditions.every(({ range, test }) => test(range.at(row, column))))
        found(row, column, row < varied ? 1 : rows - row);
  }
}

function totalWhere(name: Total, totalled: Matrix, pairs: Value[], frame: Frame): Value {
  const tally = new Tally();
  eachMatch(pairs, totalled, frame, (row, column, times) => tally.add(totalled.at(row, column), times));
  return tally.total(name);
}

const withMany = (name: Total): SheetFunction =>
  takes('r(rv)', ([totalled, ...pairs]: Value[], frame) => totalWhere(name, matrixOf(totalled), pairs, frame));

/** Of the range to total, only the first cell counts: it takes the size of the other. */
const withOne = (name: Total): SheetFunction =>
  takes('rvr', ([tested, criterion, totalled = tested]: Value[], frame) => {
    const { rows, columns } = matrixOf(tested);
    const sized = totalled instanceof Range ? totalled.part(0, 0, rows, columns) : matrixOf(totalled);
    return totalWhere(name, sized, [tested, criterion], frame);
  });

const countWhere = takes('(rv)', (pairs: Value[], frame) => {
  let count = 0;
  eachMatch(pairs, undefined, frame, (_, __, times) => {
    count += times;
  });
  return count;
});

/** SUMIF and its kin, which go through only the rows that an index has for one of their criteria. */
export const CONDITIONS: Record<string, SheetFunction> = {
  SUMIF: withOne('SUM'),
  AVERAGEIF: withOne('AVERAGE'),
  SUMIFS: withMany('SUM'),
  AVERAGEIFS: withMany('AVERAGE'),
  MINIFS: withMany('MIN'),
  MAXIFS: withMany('MAX'),
  COUNTIF: countWhere,
  COUNTIFS: countWhere,
};
