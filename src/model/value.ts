export type ScalarType = 'string' | 'number' | 'boolean' | 'date' | 'datetime' | 'instant' | 'time';

/** A single value. It is held as text, so that no digit or microsecond is lost to a float or a Date. */
export interface Scalar {
  type: ScalarType;
  text: string;
  /** It came from rows rather than from the workbook's author, so it may not steer a path. */
  fromData?: boolean;
}

export interface List {
  type: 'list';
  items: Value[];
}

export interface Block {
  type: 'block';
  entries: Map<string, Value>;
}

export type Value = Scalar | List | Block | null;

export const string = (text: string): Scalar => ({ type: 'string', text });

export const isScalar = (value: Value): value is Scalar => value !== null && 'text' in value;

/** A number spelled the one way that loses nothing when it is read as a number: `007` and `+81` are not. */
export const isPlainNumber = (text: string): boolean => /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text);

export const isJsonNumber = (text: string): boolean => /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(text);

export function scalarsOf(value: Value): Scalar[] {
  if (value === null) return [];
  if (isScalar(value)) return [value];
  return (value.type === 'list' ? value.items : [...value.entries.values()]).flatMap(scalarsOf);
}

export function textOf(value: Value): string {
  if (value === null) return '';
  if (isScalar(value)) return value.text;
  return value.type === 'list' ? value.items.map(textOf).join(', ') : jsonText(value);
}

/** JSON with every digit of every number. */
export function jsonText(value: Value): string {
  if (value === null) return 'null';
  if (value.type === 'list') return `[${value.items.map(jsonText).join(',')}]`;
  if (value.type === 'block') {
    return `{${[...value.entries].map(([key, entry]) => `${JSON.stringify(key)}:${jsonText(entry)}`).join(',')}}`;
  }
  const isBare = value.type === 'boolean' || (value.type === 'number' && isJsonNumber(value.text));
  return isBare ? value.text : JSON.stringify(value.text);
}

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

const significantDigits = (number: string): string => number.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');

/** Whether a JavaScript number holds exactly these digits. */
export const fitsDouble = (number: string): boolean =>
  isJsonNumber(number) && significantDigits(String(Number(number))) === significantDigits(number);

/** The value as plain data. A number that a double would round stays a string of digits. */
export function toJson(value: Value): Json {
  if (value === null) return null;
  if (value.type === 'list') return value.items.map(toJson);
  if (value.type === 'block') return Object.fromEntries([...value.entries].map(([key, entry]) => [key, toJson(entry)]));
  if (value.type === 'boolean') return value.text === 'true';
  return value.type === 'number' && fitsDouble(value.text) ? Number(value.text) : value.text;
}

/** JSON for data that holds values, from which `revive` gives each back with its type. */
export const serialize = (data: unknown): string =>
  JSON.stringify(data, (_, item) => (item instanceof Map ? { $map: [...item] } : item));

/** Several times quicker than a reviver for JSON.parse. */
function withMaps(data: unknown): unknown {
  if (typeof data !== 'object' || data === null) return data;
  const members = data as Record<string, unknown>;
  if (Array.isArray(data)) for (let at = 0; at < data.length; at++) data[at] = withMaps(data[at]);
  else for (const key of Object.keys(members)) members[key] = withMaps(members[key]);
  return Array.isArray(members.$map) ? new Map(members.$map) : data;
}

export const revive = <Data>(json: string): Data => withMaps(JSON.parse(json)) as Data;
