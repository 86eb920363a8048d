import type { DateTime, Zone } from 'luxon';
import { momentOf } from '../clock';
import { Fault, nearest } from '../problems';
import { isPlainNumber, isScalar, jsonText, type Scalar, scalarsOf, string, textOf, type Value } from '../value';
import type { Token } from './token';

/** `fraction` is the value's own, since Luxon stops at milliseconds. */
const NAMED: Record<string, (moment: DateTime, fraction: string, hasTime: boolean) => Scalar> = {
  date: (moment) => ({ type: 'date', text: moment.toFormat('yyyy-MM-dd') }),
  datetime: (moment, fraction) => ({ type: 'datetime', text: moment.toFormat('yyyy-MM-dd HH:mm:ss') + fraction }),
  iso: (moment, fraction, hasTime) =>
    hasTime
      ? { type: 'instant', text: moment.toFormat("yyyy-MM-dd'T'HH:mm:ss") + fraction + moment.toFormat('ZZ') }
      : { type: 'date', text: moment.toFormat('yyyy-MM-dd') },
  epoch: (moment) => ({ type: 'number', text: String(moment.toUnixInteger()) }),
};

const FORMAT_NAMES = [...Object.keys(NAMED), 'json'];
const LUXON_FIELD =
  /^(y{1,2}|y{4}|M{1,5}|L{1,5}|dd?|HH?|hh?|mm?|ss?|S|SSS|a|E|E{3,5}|c|c{3,5}|qq?|WW?|kk|kkkk|o|ooo|Z{1,5}|z|X|x)$/;

function fromExcelPattern(pattern: string, hasAmPm: boolean): string {
  return pattern
    .replace(/AM\/PM/gi, 'a')
    .replace(/h/g, hasAmPm ? 'h' : 'H')
    .replace(/Y/g, 'y')
    .replace(/D/g, 'd')
    .replace(/d{3,}/g, (days) => 'E'.repeat(days.length))
    .replace(/(?<![hH]\W?|m)m+(?!\W?s|m)/g, (months) => months.toUpperCase());
}

/** Refuses a pattern that Luxon would take, but read otherwise than its author meant. */
export function checkFormat({ format, text }: Token): void {
  if (format === undefined || FORMAT_NAMES.includes(format.toLowerCase())) return;
  const fields = (pattern: string): string[] => pattern.replace(/'[^']*'/g, ' ').match(/([A-Za-z])\1*/g) ?? [];
  const isValid = (pattern: string) =>
    fields(pattern).length > 0 && fields(pattern).every((field) => LUXON_FIELD.test(field));
  const hasAmPm = /AM\/PM/i.test(format) || fields(format).includes('a');
  const mended = format.replace(/('[^']*')|[^']+/g, (piece, quoted) => quoted ?? fromExcelPattern(piece, hasAmPm));
  if (mended === format && isValid(format)) return;
  if (isValid(mended)) {
    throw new Fault(
      `${text} is written as in Excel. Here MM is the month, dd the day, HH the hour to 23 and mm the minute: write ${mended}.`,
    );
  }
  const guess = nearest(format, FORMAT_NAMES);
  const wayOut = `Use ${FORMAT_NAMES.join(', ')} or a date pattern such as yyyyMMdd, with other letters in 'quotes'.`;
  throw new Fault(`unknown format "${format}". ${guess ? `Did you mean "${guess}"?` : wayOut}`);
}

export function applyFormat(value: Value, { format, text }: Token, zone: Zone): Value {
  if (format === undefined) return value;
  if (format.toLowerCase() === 'json') {
    return { ...string(jsonText(value)), fromData: scalarsOf(value).some((scalar) => scalar.fromData) };
  }
  if (value === null) return null;
  const moment = isScalar(value) ? momentOf(value.text, zone) : undefined;
  if (!moment) throw new Fault(`${text} formats a date, but the value is not one. Give the variable the type date.`);
  const named = Object.hasOwn(NAMED, format.toLowerCase()) ? NAMED[format.toLowerCase()] : undefined;
  if (named) return named(moment, /\.\d+/.exec(textOf(value))?.[0] ?? '', textOf(value).includes(':'));
  const formatted = moment.toFormat(format);
  return { type: isPlainNumber(formatted) && !formatted.includes('.') ? 'number' : 'string', text: formatted };
}
