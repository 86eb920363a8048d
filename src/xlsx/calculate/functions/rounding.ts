import { asShown } from '../coerce';
import { type SheetFunction, takes } from './call';

/** Moves the decimal point of the 15 digits that Excel shows, which multiplying would not do exactly. */
function pointMoved(number: number, places: number): number {
  const [digits, exponent] = number.toExponential(14).split('e');
  return Number(`${digits}e${Number(exponent) + places}`);
}

const rounding = (toWhole: (size: number) => number): SheetFunction =>
  takes('n', ([number = 0, digits = 0]: [number?, number?]) => {
    const places = Math.max(-308, Math.trunc(digits));
    const size = pointMoved(Math.abs(number), Math.min(places, 308));
    return size >= 1e15 ? number : Math.sign(number) * pointMoved(toWhole(size), -places) + 0;
  });

/** The library rounds the binary number, so a sum that shows as 2.5 may go down. Excel rounds what it shows. */
export const ROUNDING: Record<string, SheetFunction> = {
  ROUND: rounding(Math.round),
  ROUNDUP: rounding(Math.ceil),
  ROUNDDOWN: rounding(Math.floor),
  TRUNC: rounding(Math.floor),
  INT: takes('n', ([number = 0]: [number?]) => (Number.isInteger(number) ? number : Math.floor(asShown(number)))),
};
