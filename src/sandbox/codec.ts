import type { Dates } from './dates';

export interface Codec {
  decode(json: string): unknown;
  /** Throws a message that starts with `label`, if the value cannot leave the sandbox unchanged. */
  encode(value: unknown, label: string): string;
}

/** How data enters and leaves one call of a script. This runs inside the sandbox, so it can use nothing from outside its body. */
export function makeCodec(dates: Dates, longNumber: string, isUtc: boolean): Codec {
  const { parse, stringify } = JSON;
  const wrapper = stringify(longNumber);
  /** Long decimals, which a script sees as text, and huge doubles. They leave as the numbers that they came as. */
  const handedIn = new Set<unknown>();

  function unwrap(value: unknown): unknown {
    if (typeof value !== 'object' || value === null) return value;
    const holder = value as Record<string, unknown>;
    const number = holder[longNumber];
    if (typeof number === 'string' && /^-?\d+$/.test(number)) return BigInt(number);
    if (number !== undefined) {
      handedIn.add(number);
      return number;
    }
    for (const key in holder) {
      const item = holder[key];
      if (typeof item === 'object' && item !== null) holder[key] = unwrap(item);
    }
    return value;
  }

  type Unfit = { reason: string; path: string };
  const unfit = (reason: string): Unfit => ({ reason, path: '' });
  const isUnfit = (error: unknown): error is Unfit => !(error instanceof Error) && 'reason' in Object(error);

  function numberText(number: number): string {
    const text = String(number);
    if (!Number.isFinite(number)) throw unfit(`is ${text}. Use null where there is no number`);
    const size = Math.abs(number);
    if (size <= Number.MAX_SAFE_INTEGER) return text;
    if (handedIn.has(number)) return number.toExponential();
    if (size < 1e38 && text.replace(/e.*|\D/g, '').replace(/0+$/, '').length > 15)
      throw unfit(`is ${text}, which JavaScript may have rounded. Keep long ids as BigInt or as text`);
    return text;
  }

  function stringText(text: string): string {
    if (handedIn.has(text)) return text;
    const json = stringify(text);
    if (json.includes('\\ud') && /\p{Surrogate}/u.test(text))
      throw unfit("holds half of an emoji or another long character. Cut text with [...text].slice(0, n).join('')");
    return json;
  }

  /** Most rows hold nothing that needs care, and the engine's own writer is several times quicker. */
  function plainText(row: Record<string, unknown>): string | undefined {
    const mayHoldDecimals = handedIn.size > 0;
    for (const key in row) {
      const item = row[key];
      if (typeof item === 'string') {
        if (mayHoldDecimals && handedIn.has(item)) return undefined;
      } else if (typeof item === 'number') {
        if (!(item < 9e15 && item > -9e15)) return undefined;
      } else if (item !== null && typeof item !== 'boolean') return undefined;
    }
    const json = stringify(row);
    return json.includes('\\ud') ? undefined : json;
  }

  function encode(value: unknown, depth: number): string {
    if (typeof value === 'string') return stringText(value);
    if (typeof value === 'number') return numberText(value);
    if (typeof value === 'bigint' || typeof value === 'boolean') return String(value);
    if (value === null || value === undefined) return 'null';
    const holder = value as Record<string, unknown>;
    const isPlainObject = Object.getPrototypeOf(value) === Object.prototype;
    const quick = isPlainObject && plainText(holder);
    if (quick) return quick;
    if (value instanceof dates.TrackedDate) {
      const described = dates.describe(value, isUtc);
      if ('fault' in described) throw unfit(described.fault);
      return `"${described.text}"`;
    }
    if (!isPlainObject && typeof holder.asResult === 'function') return holder.asResult();
    if (depth > 100) throw unfit('holds itself. Give plain data');
    const isList = Array.isArray(value);
    const kind = isList || isPlainObject ? 'Object' : Object.prototype.toString.call(value).slice(8, -1);
    if (kind !== 'Object') throw unfit(`is a ${kind}. Give arrays, objects and plain values`);
    const parts: string[] = [];
    const keys = isList ? undefined : Object.keys(holder);
    const { length } = keys ?? (value as unknown[]);
    for (let at = 0; at < length; at++) {
      const key = keys?.[at] ?? at;
      try {
        const text = encode(holder[key], depth + 1);
        parts.push(isList ? text : `${stringify(key)}:${text}`);
      } catch (error) {
        if (isUnfit(error) && depth < 5) error.path = (isList ? `[${at}]` : `.${key}`) + error.path;
        throw error;
      }
    }
    return isList ? `[${parts.join()}]` : `{${parts.join()}}`;
  }

  return {
    decode: (json) => (json.includes(wrapper) ? unwrap(parse(json)) : parse(json)),
    encode(value, label) {
      try {
        return encode(value, 0);
      } catch (error) {
        throw isUnfit(error) ? `${label}${error.path} ${error.reason}` : error;
      }
    },
  };
}
