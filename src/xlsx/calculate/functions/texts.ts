import { numberIn, refuseRegional, toNumber, toText } from '../coerce';
import type { Frame } from '../frame';
import { BAD_VALUE, CellError, Matrix, type Single, Uncalculable, type Value, Values } from '../values';
import { type SheetFunction, takes } from './call';
import { fromLibrary } from './library';

/** TEXT's codes are in the language of whoever wrote them: JJJJ, aaaa-mm or #.##0,00. */
const FOREIGN_CODES = /jj|tt|aa|åå|vv|rr|gg|[#0],[#0]{1,2}(?![#0])|[#0]\.[#0]{3},[#0]|[а-я]{2}/i;

function text([given, format]: [Single, string], frame: Frame): Value {
  if (FOREIGN_CODES.test(format.replace(/"[^"]*"|\\.|\[[^\]]*\]/g, '')))
    throw new Uncalculable(`uses TEXT with the codes "${format}", which are not those of Excel in English`);
  const number = typeof given === 'string' ? numberIn(given, frame.world.book.dates) : undefined;
  if (typeof given === 'string' && number === undefined) refuseRegional(given);
  return typeof given === 'boolean' ? toText(given) : fromLibrary('TEXT')([number ?? given, format], frame);
}

/** The library would spell numbers as JavaScript does. */
function spelled(value: Value): Value {
  const spell = (each: Single) => (typeof each === 'number' || typeof each === 'boolean' ? toText(each) : each);
  if (!(value instanceof Matrix))
    return typeof value === 'object' || typeof value === 'function' ? value : spell(value ?? null);
  return new Values(value.rows, value.columns, (row, column) => spell(value.at(row, column)), value.varied);
}

const momentIn = (part: (serial: number) => number): SheetFunction =>
  takes('v', ([given]: [Single], { world }) => {
    if (given instanceof CellError) return given;
    const isMoment = typeof given === 'string' && /\d[-/:. ,]+[\da-z].*[-/:. ]|\d:\d|^[a-z]{3}/i.test(given.trim());
    return isMoment ? part(toNumber(given, world.book.dates)) : BAD_VALUE;
  });

/** Between text and numbers, where the library would guess at a region. */
export const TEXTS: Record<string, SheetFunction> = {
  TEXT: takes('vt', text),
  VALUE: takes('v', ([given]: [Single], { world }) =>
    typeof given === 'boolean' ? BAD_VALUE : toNumber(given, world.book.dates),
  ),
  DATEVALUE: momentIn(Math.floor),
  TIMEVALUE: momentIn((serial) => serial % 1),
  CONCAT: takes('r', (given: Value[], frame) => fromLibrary('CONCAT')(given.map(spelled), frame)),
  TEXTJOIN: takes('rvr', ([delimiter, skipsBlanks, ...given]: Value[], frame) =>
    fromLibrary('TEXTJOIN')([spelled(delimiter), skipsBlanks ?? true, ...given.map(spelled)], frame),
  ),
};
