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
