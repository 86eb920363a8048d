import { Info } from 'luxon';
import { numberIn, refuseRegional, toBoolean, toNumber, toText } from '../coerce';
import type { Frame } from '../frame';
import {
  BAD_VALUE,
  CellError,
  firstOf,
  Matrix,
  NOT_AVAILABLE,
  needsExcel,
  type Single,
  Uncalculable,
  type Value,
  Values,
} from '../values';
import { type SheetFunction, takes } from './call';
import { fromLibrary } from './library';

/** TEXT's codes are in the language of whoever wrote them: JJJJ, aaaa-mm or #.##0,00. */
const FOREIGN_CODES = /jj|tt|aa|åå|vv|rr|gg|[#0],[#0]{1,2}(?![#0])|[#0]\.[#0]{3},[#0]|[а-я]{2}/i;

const SYSTEM_CODES = /\[\$-(F[48]00|x-sys)/i;

function text([given, format]: [Single, string], frame: Frame): Value {
  if (FOREIGN_CODES.test(format.replace(/"[^"]*"|\\.|\[[^\]]*\]/g, '')))
    throw new Uncalculable(`uses TEXT with the codes "${format}", which are not those of Excel in English`);
  if (SYSTEM_CODES.test(format)) throw needsExcel("TEXT with the computer's own format for dates or times");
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
    const isMoment = typeof given === 'string' && /\d[-/:. ,]+[\da-z].*[-/:. ]|\d:\d|[a-z]{2}/i.test(given.trim());
    return isMoment ? part(toNumber(given, world.book.dates)) : BAD_VALUE;
  });

const MONTH_NAMES = [...Info.months('long', { locale: 'en' }), ...Info.months('short', { locale: 'en' })].map((name) =>
  name.toLowerCase(),
);

/** `MONTH(A1&1)` numbers a month's name. Whether a region takes the 1 for a day or a year, the month is the same. */
function month([given]: [Single], frame: Frame): Value {
  const [, before, after] =
    (typeof given === 'string' && /^(?:0?1[- ]?([a-z]+)|([a-z]+)[- ]?0?1)$/.exec(given.toLowerCase())) || [];
  const at = MONTH_NAMES.indexOf(before ?? after ?? '');
  return at < 0 ? fromLibrary('MONTH')([toNumber(given ?? null, frame.world.book.dates)], frame) : (at % 12) + 1;
}

/** What CHAR and CODE number on Windows. The library takes Unicode's first 256, which lack • and €. */
const CHARACTERS = new TextDecoder('windows-1252').decode(Uint8Array.from({ length: 256 }, (_, code) => code));

function code([text = '']: [string?]): Value {
  if (text === '') return BAD_VALUE;
  if (!CHARACTERS.includes(text.charAt(0))) throw needsExcel("CODE of a character beyond Western Europe's");
  return CHARACTERS.indexOf(text.charAt(0));
}

/** To the library an empty text is #VALUE!, which `if_not_found` does not replace. */
const besideDelimiter = (name: string): SheetFunction =>
  takes('ta', (given: Value[], frame) => {
    const [written, , instance, , matchesEnd = null, otherwise = NOT_AVAILABLE] = given;
    if (written !== '' || instance !== undefined) return fromLibrary(name)(given, frame);
    return toBoolean(firstOf(matchesEnd)) ? '' : otherwise;
  });

/** Between text and numbers, where the library would guess at a region. */
export const TEXTS: Record<string, SheetFunction> = {
  TEXT: takes('vt', text),
  VALUE: takes('v', ([given]: [Single], { world }) =>
    typeof given === 'boolean' ? BAD_VALUE : toNumber(given, world.book.dates),
  ),
  NUMBERVALUE: takes('t', (given: (string | undefined)[], frame) => {
    const [written = '', decimalSign] = given;
    if (decimalSign === undefined && /[.,]/.test(written) && numberIn(written, frame.world.book.dates) === undefined)
      refuseRegional(written);
    return fromLibrary('NUMBERVALUE')(given, frame);
  }),
  TEXTAFTER: besideDelimiter('TEXTAFTER'),
  TEXTBEFORE: besideDelimiter('TEXTBEFORE'),
  MONTH: takes('v', month),
  CHAR: takes('n', ([number = 0]: [number?]) => (number >= 1 && CHARACTERS.charAt(number)) || BAD_VALUE),
  CODE: takes('t', code),
  DATEVALUE: momentIn(Math.floor),
  TIMEVALUE: momentIn((serial) => serial % 1),
  CONCAT: takes('r', (given: Value[], frame) => fromLibrary('CONCAT')(given.map(spelled), frame)),
  TEXTJOIN: takes('rvr', ([delimiter, skipsBlanks = true, ...given]: Value[], frame) =>
    fromLibrary('TEXTJOIN')([spelled(delimiter), skipsBlanks ?? false, ...given.map(spelled)], frame),
  ),
};
