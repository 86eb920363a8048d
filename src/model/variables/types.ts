import { type Clock, dateOf, datetimeOf, momentOf } from '../clock';
import { parseYesNo, unquote } from '../keywords';
import { Fault } from '../problems';
import { isJsonNumber, isPlainNumber, isScalar, type List, type Scalar, textOf, type Value } from '../value';

export const VARIABLE_TYPES = ['string', 'number', 'date', 'boolean', 'list', 'secret'] as const;
export type VariableType = (typeof VARIABLE_TYPES)[number];

/** The type that a variable with a blank `type` takes from its cell. */
export function typeOfValue(value: Value): VariableType | undefined {
  if (value === null || value.type === 'block' || value.type === 'time') return undefined;
  return value.type === 'datetime' || value.type === 'instant' ? 'date' : value.type;
}

const OFFSET_UNITS = [
  ['seconds', /^(s|secs?|seconds?)$/],
  ['minutes', /^(m|mins?|minutes?)$/],
  ['hours', /^(h|hrs?|hours?)$/],
  ['days', /^(d|days?)$/],
  ['weeks', /^(w|weeks?)$/],
  ['months', /^(mo|months?)$/],
  ['quarters', /^(q|quarters?)$/],
  ['years', /^(y|years?)$/],
] as const;

export function parseOffset(text: string): { unit: (typeof OFFSET_UNITS)[number][0]; amount: number } | undefined {
  const [, sign, digits, word = '', ago] = /^([+−–-])?\s*(\d{1,6})\s*([a-z]+)(\s+ago)?$/.exec(text.toLowerCase()) ?? [];
  const unit = OFFSET_UNITS.find(([, pattern]) => pattern.test(word))?.[0];
  if (!unit || Boolean(sign) === Boolean(ago)) return undefined;
  return { unit, amount: sign === '+' ? Number(digits) : -Number(digits) };
}

const NAMED_DAYS = new Map(Object.entries({ today: 0, yesterday: -1, tomorrow: 1 }));
const DATE_AND_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d{1,6})?)?(Z|[+-]\d\d(?::?\d\d)?)?)?$/;

function parseDate(text: string, clock: Clock): Scalar {
  if (text.toLowerCase() === 'now') return datetimeOf(clock);
  const days = NAMED_DAYS.get(text.toLowerCase());
  const offset = days === undefined ? parseOffset(text) : { unit: 'days', amount: days };
  if (offset) {
    const moment = clock.plus({ [offset.unit]: offset.amount });
    return ['seconds', 'minutes', 'hours'].includes(offset.unit) ? datetimeOf(moment) : dateOf(moment);
  }
  const moment = isoMoment(text);
  if (!moment || !momentOf(text, clock.zone)) {
    throw new Fault(`"${text}" is not a date. Write 2027-01-04, 2027-01-04 09:30, today, now, -7d or 7 days ago.`);
  }
  return moment;
}

function isoMoment(text: string): Scalar | undefined {
  const [, date, time, seconds = ':00', zone] = DATE_AND_TIME.exec(text) ?? [];
  if (!date) return undefined;
  if (!time) return { type: 'date', text: date };
  return { type: zone ? 'instant' : 'datetime', text: `${date} ${time}${seconds}${zone ?? ''}` };
}

/** Text in ISO form as the date or time that it spells; any other value as it is. */
export const asMoment = (value: Value): Value => (value?.type === 'string' && isoMoment(value.text)) || value;

function parseNumber(text: string): Scalar {
  const number = text.replace(/^\+?(-?)0*(?=\d)/, '$1').replace(/^(-?)\./, '$10.');
  if (isJsonNumber(number)) return { type: 'number', text: number };
  throw new Fault(`"${text}" is not a number. Write digits with a point and no thousands separators: 1234.5.`);
}

const LIST_ITEM = /\s*("(?:[^"]|"")*"|“[^“”]*”|'[^']*'|[^,\r\n]*)\s*(?:[,\r\n]|$)/g;

/** Items are parted by commas or line breaks; one that holds a comma stands in quotes. */
function parseList({ text, fromData }: Scalar): List {
  const inner = text.trim().replace(/^\[(.*)\]$/s, '$1');
  const items = [...inner.matchAll(LIST_ITEM)].map(([, item = '']) => item.trimEnd()).filter(Boolean);
  const type = items.every(isPlainNumber) ? 'number' : 'string';
  const unquoted = (item: string) => (item.startsWith('"') ? unquote(item).replaceAll('""', '"') : unquote(item));
  return { type: 'list', items: items.map((item) => ({ type, text: unquoted(item), fromData })) };
}

export function convert(value: Value, type: VariableType | undefined, clock: Clock): Value {
  if (value === null || type === undefined || type === typeOfValue(value)) return value;
  if (!isScalar(value))
    throw new Fault(`the value is a ${value.type}, but the variable's type is ${type}. Clear its type.`);
  const text = textOf(value).trim();
  if (type === 'string' || type === 'secret') return { ...value, type: 'string' };
  if (type === 'list') return parseList(value);
  if (text === '') return null;
  if (type === 'boolean') return { type, text: String(parseYesNo(text)) };
  return type === 'number' ? parseNumber(text) : parseDate(text, clock);
}
