import { DateTime } from 'luxon';
import { type DateSystem, MS_PER_DAY } from '../../model/cells/serial-dates';
import { BAD_VALUE, CellError, type Single, Uncalculable } from './values';

const NUMBER = /^(?:([-+]?)\$?|\$([-+]))((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(e[-+]?\d+)? ?(%?)$/i;
const TIME = /(?:^| )(\d{1,4})(?::(\d\d?)(?::(\d\d?(?:\.\d+)?))? ?| (?=[ap]m))([ap]m)?$/i;
const DAY_AND_MONTH = /^(\d\d?)([-/.])(\d\d?)\2(\d{4})$/;
const DATE_FORMATS = ['yyyy-M-d', 'yyyy/M/d'].concat(
  ['d#yyyy', '#yyyy', '#d yyyy'].flatMap((order) =>
    ['MMM', 'MMMM'].map((month) => order.replace('#', ` ${month} `).trim()),
  ),
);

/** Numbers and dates whose meaning hangs on the computer's region, or on this year. */
const REGIONAL =
  /^[-+(]?[€£¥]? ?\d[\d.,' ]*[€£¥%]?\)?$|^\d\d?[-/.]\d+([-/.]\d+)?( [\d:]+( ?[ap]m)?)?$|^\d{4}[-/]\d\d?$|^\d+ \d+\/\d+$|^(\d\d?[- ]?)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*([- ]?\d+)?$/i;

/** `4Jan45` as `4 Jan 1945`: Excel's years of two digits end with 2029. */
const spacedOut = (text: string): string =>
  text
    .replace(/[-/, ]+|(?<=\d)(?=[a-z])|(?<=[a-z])(?=\d)/gi, ' ')
    .replace(/\bsept\b/i, 'Sep')
    .replace(/(?<=^\d\d? [a-z]+ |^[a-z]+ \d\d? )\d\d$/i, (year) => (Number(year) < 30 ? '20' : '19') + year);

function dayIn(text: string): DateTime | undefined {
  const [, first, , second, year] = (DAY_AND_MONTH.exec(text) ?? []).map(Number);
  if (first && second && year)
    return first === second || Math.max(first, second) > 12
      ? DateTime.utc(year, Math.min(first, second), Math.max(first, second))
      : undefined;
  const spaced = /[a-z]/i.test(text) ? spacedOut(text) : text;
  if (!/^(\d{4}[-/]\d\d?[-/]\d\d?|(\d\d? )?[a-z]{3,9} (\d\d? )?\d{4})$/i.test(spaced)) return undefined;
  return DATE_FORMATS.values()
    .map((format) => DateTime.fromFormat(spaced, format, { zone: 'utc', locale: 'en-US' }))
    .find((day) => day.isValid);
}

function momentIn(text: string, dates: DateSystem): number | undefined {
  const time = TIME.exec(text);
  const [, hour = 0, minutes = 0, seconds = 0, half] = time ?? [];
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const fraction = (hours * 3600 + Number(minutes) * 60 + Number(seconds)) / 86_400;
  if (time?.index === 0) return fraction;
  const day = dayIn(text.slice(0, time?.index));
  if (!day?.isValid || (day.toISODate() as string) < dates.firstDay) return undefined;
  const serial = day.toMillis() / MS_PER_DAY + dates.epoch;
  return (dates.hasFalseLeapDay && serial < 61 ? serial - 1 : serial) + fraction;
}

/** Excel reads any further digits as 0, so to COUNTIF two long account numbers can be the same. */
const cutToFifteen = (digits: string): string =>
  digits.replace(/^([0.]*[1-9](?:\.?\d){14})(.+)/, (_, kept, rest) => kept + rest.replace(/\d/g, '0'));

/** The number, date or time that a text is, if it can be read in only one way. */
export function numberIn(written: string, dates: DateSystem): number | undefined {
  if (written.length > 40 || !/\d/.test(written)) return undefined;
  const text = written.replace(/^ +| +$/g, '').replace(/^\((\$?[\d,.]+)\)$/, '-$1');
  const [, sign, laterSign, digits, exponent = '', percent] = NUMBER.exec(text) ?? [];
  if (!digits) return momentIn(text, dates);
  const number =
    Number(`${sign ?? laterSign}${cutToFifteen(digits.replaceAll(',', ''))}${exponent}`) / (percent ? 100 : 1);
  return Number.isFinite(number) ? number : undefined;
}

export const isRegional = (text: string): boolean => text.length <= 40 && /\d/.test(text) && REGIONAL.test(text.trim());

export function refuseRegional(text: string): void {
  if (isRegional(text))
    throw new Uncalculable(`takes the text "${text}" for a number or date, which Excel reads by the computer's region`);
}

export function toNumber(value: Single, dates: DateSystem): number {
  if (typeof value === 'number') return value;
  if (value instanceof CellError) throw value;
  if (typeof value !== 'string') return Number(value);
  const number = numberIn(value, dates);
  if (number !== undefined) return number;
  refuseRegional(value);
  throw BAD_VALUE;
}

/** Excel shows, and compares, 15 digits. */
export const asShown = (number: number): number => Number(number.toPrecision(15));

function numberText(number: number): string {
  if (Number.isInteger(number) && Math.abs(number) < 1e15) return String(number);
  const [mantissa = '', power = ''] = asShown(number).toExponential().split('e');
  const [sign, digits, exponent] = [number < 0 ? '-' : '', mantissa.replace(/\D/g, ''), Number(power)];
  if (exponent >= 0 && exponent < 20) return String(asShown(number));
  const plain = exponent < 0 ? `0.${'0'.repeat(-exponent - 1)}${digits}` : undefined;
  return plain && plain.length <= 20 ? sign + plain : `${mantissa}E${power[0]}${power.slice(1).padStart(2, '0')}`;
}

export function toText(value: Single): string {
  if (typeof value === 'string') return value;
  if (value instanceof CellError) throw value;
  return typeof value === 'number' ? numberText(value) : String(value ?? '').toUpperCase();
}

export function toBoolean(value: Single): boolean {
  if (value instanceof CellError) throw value;
  if (typeof value !== 'string') return Boolean(value);
  if (!/^(true|false)$/i.test(value)) throw BAD_VALUE;
  return value.length === 4;
}
