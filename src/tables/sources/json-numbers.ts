import { randomBytes } from 'node:crypto';
import { sqlString } from '../../model/tokens/sql-renderer';

// DuckDB's parser makes a double of any number with a fraction, and so loses digits. These cross it as marked strings.

const MARK = randomBytes(3).toString('base64url');
const [OPENING, CLOSING] = [`"\x7f${MARK}`, `${MARK}\x7f"`];

/** How many times as long marking can make a text, such as `-0,-0,`. */
export const MOST_GROWTH = 5;

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?(?![-+.\deE:])/y;
const isInNumber = (character: string | undefined): boolean =>
  character !== undefined && '0123456789-+.eE'.includes(character);

/** The same text, in pieces that do not end within a number. */
export async function* withWholeNumbers(texts: AsyncIterable<string>): AsyncGenerator<string> {
  let begun = '';
  for await (const text of texts) {
    let end = text.length;
    while (isInNumber(text[end - 1])) end--;
    if (end > 0) yield begun + text.slice(0, end);
    begun = end > 0 ? text.slice(end) : begun + text;
    // So long a run is within a string, and must reach the check of its length.
    if (begun.length < 1 << 20) continue;
    yield begun;
    begun = '';
  }
  yield begun;
}

/** `places` are within the numbers to mark, in order. What is no sound number is left for the parser to refuse. */
export function marked(bytes: Buffer, places: number[]): Buffer {
  if (places.length === 0) return bytes;
  const text = bytes.toString('latin1');
  let [result, copied] = ['', 0];
  for (let start of places) {
    if (start < copied) continue;
    while (isInNumber(text[start - 1])) start--;
    NUMBER.lastIndex = start;
    if (!NUMBER.test(text)) continue;
    result += text.slice(copied, start) + OPENING + text.slice(start, NUMBER.lastIndex) + CLOSING;
    copied = NUMBER.lastIndex;
  }
  return Buffer.from(result + text.slice(copied), 'latin1');
}

export const unmarked = (json: string): string => json.replaceAll(OPENING, '').replaceAll(CLOSING, '');

export const sqlUnmarked = (json: string): string =>
  `replace(replace(${json}, ${sqlString(OPENING)}, ''), ${sqlString(CLOSING)}, '')`;
