import { toBoolean, toNumber } from '../coerce';
import { isEqual } from '../compare';
import type { Compile, Node } from '../expression';
import { type Expression, type Frame, inLineWith, type Mode } from '../frame';
import {
  BAD_VALUE,
  CellError,
  caught,
  firstOf,
  isMany,
  NOT_AVAILABLE,
  paired,
  pairedAt,
  type Single,
  type Value,
} from '../values';
import type { Form } from './call';

/** Only the branch that is picked is worked out, and a range stays one. An array picks for each of its values. */
function choosing(selector: Expression, branches: Expression[], pick: (value: Single, frame: Frame) => number) {
  return (frame: Frame): Value => {
    const selected = selector(frame);
    if (!isMany(selected)) {
      const branch = branches[pick(firstOf(selected), frame)];
      return branch ? (branch(frame) ?? null) : BAD_VALUE;
    }
    const values = branches.map((branch) => caught(() => branch(frame)));
    return paired([selected, ...values], (row, column) => {
      const picked = pick(pairedAt(selected, row, column), frame);
      return picked in values ? pairedAt(values[picked], row, column) : BAD_VALUE;
    });
  };
}

function single(node: Node, mode: Mode, compile: Compile): Expression {
  const expression = compile(node, mode);
  return mode === 'one' ? (frame) => inLineWith(expression(frame), frame) : expression;
}

const either = (condition: Expression, then: Expression, otherwise: Expression): Expression =>
  choosing(condition, [otherwise, then], (value) => Number(toBoolean(value)));

/** Tests and their results, in turn, and then what is left over. */
function firstTrue(given: Node[], test: (node: Node) => Expression, result: (node: Node) => Expression): Expression {
  const [first, second, ...rest] = given;
  if (given.length < 2) return first ? result(first) : () => NOT_AVAILABLE;
  return either(test(first), result(second), firstTrue(rest, test, result));
}

const replacingErrors =
  (isReplaced: (error: CellError) => boolean): Form =>
  ([tried, instead], mode, compile) => {
    const [first, second] = [single(tried, mode, compile), compile(instead, mode)];
    return (frame) => {
      const value = first(frame);
      const isBad = (each: Single) => each instanceof CellError && isReplaced(each);
      if (!isMany(value)) return isBad(firstOf(value)) ? (second(frame) ?? null) : firstOf(value);
      const other = second(frame);
      return paired([value, other], (row, column) => {
        const each = pairedAt(value, row, column);
        return isBad(each) ? pairedAt(other, row, column) : each;
      });
    };
  };

export const CHOICES: Record<string, Form> = {
  IF(given, mode, compile) {
    const [condition, then, otherwise] = given;
    // A branch that is left empty gives 0, where a blank cell would stay blank.
    const branch = (node: Node) => (node ? compile(node, mode) : () => 0);
    const tested = single(condition, mode === 'all' ? mode : 'one', compile);
    return either(tested, branch(then), given.length > 2 ? branch(otherwise) : () => false);
  },
  IFS: (given, mode, compile) =>
    firstTrue(
      given,
      (node) => single(node, mode, compile),
      (node) => compile(node, mode),
    ),
  SWITCH([subject, ...cases], mode, compile) {
    const switched = single(subject, mode, compile);
    const matching = (node: Node): Expression => {
      const sought = single(node, mode, compile);
      return (frame) => {
        const both = [switched(frame), sought(frame)];
        return paired(both, (row, column) => isEqual(pairedAt(both[0], row, column), pairedAt(both[1], row, column)));
      };
    };
    return firstTrue(cases, matching, (node) => compile(node, mode));
  },
  CHOOSE: ([index, ...options], mode, compile) =>
    choosing(
      single(index, mode, compile),
      options.map((option) => compile(option, mode)),
      (value, { world }) => Math.trunc(toNumber(value, world.book.dates)) - 1,
    ),
  IFERROR: replacingErrors(() => true),
  IFNA: replacingErrors(({ code }) => code === NOT_AVAILABLE.code),
};
