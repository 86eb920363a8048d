import type { DateSystem } from '../../model/cells/serial-dates';
import { toNumber, toText } from './coerce';
import { COMPARISONS } from './compare';
import { BAD_NUMBER, DIVISION_BY_ZERO, finite, type Single } from './values';

export type Operator = (left: Single, right: Single, dates: DateSystem) => Single;

const arithmetic =
  (work: (left: number, right: number) => Single): Operator =>
  (left, right, dates) => {
    const result = work(toNumber(left, dates), toNumber(right, dates));
    return typeof result === 'number' ? finite(result) : result;
  };

/** Where two numbers all but cancel out, what is left is rounding, and Excel gives 0. */
export function settledSum(left: number, right: number): number {
  return Math.abs(left + right) < Math.abs(left) * 2 ** -50 ? 0 : left + right;
}

export function power(base: number, exponent: number): Single {
  if (base === 0 && exponent <= 0) return exponent === 0 ? BAD_NUMBER : DIVISION_BY_ZERO;
  const isOddRoot = base < 0 && Math.abs((1 / exponent) % 2) === 1;
  return isOddRoot ? -((-base) ** exponent) : base ** exponent;
}

export const OPERATORS: Record<string, Operator> = {
  ...COMPARISONS,
  '+': arithmetic((left, right) => left + right),
  '-': arithmetic((left, right) => left - right),
  '*': arithmetic((left, right) => left * right),
  '/': arithmetic((left, right) => (right === 0 ? DIVISION_BY_ZERO : left / right)),
  '^': arithmetic(power),
  '&': (left, right) => toText(left) + toText(right),
};

/** Excel settles a sum only if it is the last thing that a formula does. */
export const LAST_OPERATORS: Record<string, Operator> = {
  ...OPERATORS,
  '+': arithmetic(settledSum),
  '-': arithmetic((left, right) => settledSum(left, -right)),
};
