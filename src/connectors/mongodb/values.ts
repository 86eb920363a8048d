import type { Zone } from 'luxon';
import { BSON } from 'mongodb';
import { momentOf } from '../../model/clock';
import { Fault } from '../../model/problems';
import { isJsonNumber } from '../../model/value';

const { EJSON } = BSON;

const isDocument = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;

function written(value: unknown, other: (value: unknown) => string): string {
  if (Array.isArray(value)) return `[${value.map((item) => written(item, other))}]`;
  if (isDocument(value))
    return `{${Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${written(item, other)}`)}}`;
  if (typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return JSON.stringify(value);
  return value === null || value === undefined ? 'null' : other(value);
}

/** As it is in a result: an id is text, a date an instant, and a number has all its digits. */
export const plainJson = (document: unknown): string =>
  written(document, (value) => {
    if (value instanceof Date) return JSON.stringify(value);
    if (value instanceof BSON.Binary)
      return JSON.stringify(value.sub_type === 4 ? value.toUUID() : value.toString('base64'));
    const isNumber =
      value instanceof BSON.Decimal128 || (value instanceof BSON.Long && !(value instanceof BSON.Timestamp));
    if (isNumber && isJsonNumber(String(value))) return String(value);
    return isNumber || typeof value === 'number' || value instanceof BSON.ObjectId
      ? `"${value}"`
      : EJSON.stringify(value);
  });

/** As the sandbox's shell takes it, so that it can go back unchanged. */
export const scriptJson = (document: unknown): string =>
  written(document, (value) => {
    if (value instanceof Date) return JSON.stringify({ $moment: value });
    const extended = EJSON.stringify(value, { relaxed: false });
    return /^\{"\$number(Long|Double)"/.test(extended)
      ? extended
      : JSON.stringify({ $bson: extended, json: plainJson(value) });
  });

/** A day is its midnight in UTC, as is usual in MongoDB, and a local time is one of the run's zone. */
function dateOf(text: string, zone: Zone, isStored: boolean): unknown {
  if (isStored && /\.\d{3}\d*[1-9]/.test(text))
    throw new Fault(`MongoDB would cut ${text} to milliseconds. Cut it yourself, with date_trunc in a sql step.`);
  const milliseconds = text.includes(':') ? momentOf(text, zone)?.toMillis() : Date.parse(text);
  return { $date: { $numberLong: String(milliseconds) } };
}

export interface Request {
  collection: string;
  method: string;
  given: unknown[];
  /** Of a cursor: its sort, limit, skip and project. */
  chain?: [string, unknown][];
}

export function parseRequest(json: string, zone: Zone): Request {
  const { method } = JSON.parse(json);
  const isStored = /^(insert|replace)/.test(method);
  const revived = JSON.parse(json, (_, value) =>
    isDocument(value) && '$moment' in value ? dateOf(String(value.$moment), zone, isStored) : value,
  );
  // Relaxed, a long would become a double; strict, each plain number becomes an object, which an option cannot be.
  const exact = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(exact);
    if (!isDocument(value)) return value;
    const isTyped = /^\$(oid|date|number\w+|binary|regularExpression|timestamp|minKey|maxKey|code|symbol)$/.test(
      Object.keys(value)[0] ?? '',
    );
    return isTyped
      ? EJSON.deserialize(value, { relaxed: false })
      : Object.fromEntries(Object.entries(value).map(([key, item]) => [key, exact(item)]));
  };
  return exact(revived) as Request;
}
