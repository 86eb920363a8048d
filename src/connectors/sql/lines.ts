/** Rows cross to and from every server as PostgreSQL's COPY spells them: a line each, with tabs between the values. */
export const NO_VALUE = '\\N';

const ESCAPES: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r', '\0': '\\0' };
const UNESCAPES = Object.fromEntries(Object.entries(ESCAPES).map(([character, escaped]) => [escaped, character]));

const SPECIAL = /[\\\t\n\r\0]/g;

export function fieldOf(value: unknown): string {
  if (typeof value === 'string') return value.replace(SPECIAL, (character) => ESCAPES[character] as string);
  if (value === null) return NO_VALUE;
  return value instanceof Uint8Array ? `\\\\x${Buffer.from(value).toString('hex')}` : String(value);
}

export const lineOf = (values: unknown[]): string => `${values.map(fieldOf).join('\t')}\n`;

export const textOfField = (field: string): string =>
  field.includes('\\') ? field.replace(/\\./g, (escaped) => UNESCAPES[escaped] ?? escaped) : field;

/** The same bytes, cut only at the ends of lines. */
export async function* wholeLines(chunks: AsyncIterable<Buffer | string> | Iterable<string>): AsyncGenerator<Buffer> {
  let begun: Buffer[] = [];
  for await (const given of chunks) {
    const chunk = typeof given === 'string' ? Buffer.from(given) : given;
    const end = chunk.lastIndexOf(10) + 1;
    if (end > 0) yield begun.length > 0 ? Buffer.concat([...begun, chunk.subarray(0, end)]) : chunk.subarray(0, end);
    if (end > 0) begun = [];
    if (end < chunk.length) begun.push(chunk.subarray(end));
  }
}
