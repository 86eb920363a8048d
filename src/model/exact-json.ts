import { fitsDouble, jsonText, type Value } from './value';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.]*(?:[eE][+-]?\d+)?/g;

/** The key of an object that stands in for a number which JSON.parse would round. */
export const LONG_NUMBER = '\u0001';

/** A double beyond 2⁵³ is wrapped up as a number, so that the sandbox can tell it from an id that a script rounded. */
function protect(number: string): string {
  if (number.length < 16) return number;
  const isSafe = Math.abs(Number(number)) <= Number.MAX_SAFE_INTEGER;
  const isDouble = /^-?\d+$/.test(number) ? isSafe : String(Number(number)) === number || fitsDouble(number);
  return isDouble && isSafe ? number : JSON.stringify({ [LONG_NUMBER]: isDouble ? Number(number) : number });
}

/** The same JSON, with each number that a double would round wrapped up as its digits. */
export function protectLongNumbers(json: string): string {
  if (!/[\d.]{16}/.test(json)) return json;
  return json.replace(STRING_OR_NUMBER, (piece) => (piece.startsWith('"') ? piece : protect(piece)));
}

function withIsoTimes(value: Value): Value {
  if (value === null) return null;
  if (value.type === 'list') return { ...value, items: value.items.map(withIsoTimes) };
  if (value.type === 'block')
    return { ...value, entries: new Map([...value.entries].map(([key, entry]) => [key, withIsoTimes(entry)])) };
  if (value.type !== 'datetime' && value.type !== 'instant') return value;
  return { ...value, text: value.text.replace(' ', 'T').replace(/[+-]\d\d$/, '$&:00') };
}

/** Times are spelled as they are in a result's rows, so that a script can compare the two as text. */
export const isoJson = (value: Value): string => jsonText(withIsoTimes(value));

function fromParsed(parsed: unknown): Value {
  if (parsed === null) return null;
  if (Array.isArray(parsed)) return { type: 'list', items: parsed.map(fromParsed) };
  if (typeof parsed !== 'object') {
    return { type: typeof parsed as 'string' | 'number' | 'boolean', text: String(parsed), fromData: true };
  }
  if (LONG_NUMBER in parsed) return { type: 'number', text: String(parsed[LONG_NUMBER]), fromData: true };
  return { type: 'block', entries: new Map(Object.entries(parsed).map(([key, entry]) => [key, fromParsed(entry)])) };
}

export const parseValue = (json: string): Value => fromParsed(JSON.parse(protectLongNumbers(json)));

/** The JSON of data that was parsed with its long numbers wrapped up. */
export const withLongNumbers = (parsed: unknown): string => jsonText(fromParsed(parsed));
