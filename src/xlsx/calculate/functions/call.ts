import { toNumber, toText } from '../coerce';
import type { Compile, Node } from '../expression';
import { type Expression, type Frame, inLineWith, type Mode } from '../frame';
import { isLong } from '../range-cache';
import {
  caught,
  finite,
  firstOf,
  isMany,
  needsExcel,
  paired,
  pairedAt,
  pairedShape,
  Range,
  RangeArray,
  Union,
  type Value,
  Values,
} from '../values';

export interface SheetFunction {
  /**
   * A letter for each parameter, and those in brackets, or else the last, for all further ones.
   * One value is a `n`umber, a `t`ext or any `v`alue, and an array there has the function called for each.
   * A `r`ange is taken as it is, and so is an `a`rray, whose argument works on whole ranges in any formula.
   */
  parameters: string;
  call(given: Value[], frame: Frame): Value;
  /** An array of arguments gives an array of ranges. */
  givesRange?: boolean;
}

/** A function that decides which of its arguments are worked out, and how. */
export type Form = (given: Node[], mode: Mode, compile: Compile) => Expression;

/** The letters of `parameters` vouch for the types of what `call` is given. */
export function takes<Given extends unknown[]>(
  parameters: string,
  call: (given: Given, frame: Frame) => Value,
): SheetFunction {
  return { parameters, call: call as unknown as SheetFunction['call'] };
}

function kindAt(parameters: string, at: number): string {
  const [fixed = '', repeated = fixed.slice(-1)] = parameters.split(/[()]/);
  return fixed[at] ?? (repeated[(at - fixed.length) % repeated.length] as string);
}

const isWhole = (kind: string | undefined): boolean => kind === 'r' || kind === 'a';

function converted(value: Value, kind: string | undefined, { world }: Frame): Value {
  if (value === undefined || isWhole(kind)) return value;
  if (kind === 'n') return toNumber(firstOf(value), world.book.dates);
  return kind === 't' ? toText(firstOf(value)) : firstOf(value);
}

/** The same for two calls with the same ranges and values, as a column of `[@amount]/SUM([amount])` has many. */
function keyOf(values: Value[], kinds: string[]): string | undefined {
  let key = '';
  for (const [at, value] of values.entries()) {
    if (value instanceof Range && (isWhole(kinds[at]) || isMany(value))) key += `(${value.key})`;
    else if (isMany(value) || value instanceof Union || typeof value === 'function') return undefined;
    else key += `(${value === undefined ? '' : JSON.stringify(firstOf(value))})`;
  }
  return key;
}

const sizeOf = (result: Value): number => (result instanceof Values ? result.distinctRows * result.columns : 0);

export function calling(name: string, called: SheetFunction, given: Node[], mode: Mode, compile: Compile): Expression {
  const kinds = given.map((_, at) => kindAt(called.parameters, at));
  const expressions = given.map((node, at) => compile(node, kinds[at] === 'a' && mode === 'one' ? 'most' : mode));
  function callOnce(values: Value[], frame: Frame): Value {
    try {
      const result = called.call(
        values.map((value, at) => converted(value, kinds[at], frame)),
        frame,
      );
      return typeof result === 'number' ? finite(result) : result;
    } catch (error) {
      throw error instanceof Error && !(error instanceof RangeError)
        ? needsExcel(`${name} with such arguments`)
        : error;
    }
  }
  const isSpread = (value: Value, at: number) => (isWhole(kinds[at]) ? value instanceof RangeArray : isMany(value));

  function callForEach(values: Value[], frame: Frame): Value {
    const spread = values.filter(isSpread);
    const callAt = (row: number, column: number) => {
      const picked = values.map((value, at) => {
        if (!isSpread(value, at)) return value;
        return isWhole(kinds[at]) ? (value as RangeArray).rangeAt(row, column) : pairedAt(value, row, column);
      });
      return caught(() => callOnce(picked, frame));
    };
    if (!called.givesRange) return paired(spread, (row, column) => firstOf(callAt(row, column)));
    const { rows, columns } = pairedShape(spread);
    return new RangeArray(rows, columns, callAt);
  }

  const isRepeatable = !/^(RAND|SINGLE|INDIRECT)/.test(name);
  // Such a function has been given a range where it takes one value, and which that was is not known.
  const mayMisread = mode === 'one' && called.parameters === 'r';
  return (frame) => {
    const values = expressions.map((expression, at) =>
      mode === 'one' && !isWhole(kinds[at]) ? inLineWith(expression(frame), frame) : expression(frame),
    );
    const call = () => (values.some(isSpread) ? callForEach(values, frame) : callOnce(values, frame));
    const key = isRepeatable && values.some(isLong) ? keyOf(values, kinds) : undefined;
    const result = key ? frame.world.cache.of(name + key, call, sizeOf) : call();
    if (mayMisread && isMany(result) && values.some((value) => value instanceof Range && isMany(value)))
      throw needsExcel(`${name} with a range in place of one value`);
    return result;
  };
}
