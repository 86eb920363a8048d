import { isoJson } from '../exact-json';
import { isScalar, type Scalar, string, textOf, type Value } from '../value';
import { type Lookup, skeletonOf } from './render';
import { isWholeResult, onlyToken, type Template, type Token, tokensIn } from './token';

/** What a request sends. */
export interface Body {
  text: string;
  type: string;
}

const JSON_TYPE = 'application/json';

/** Text that is JSON already. As a tree of values, many rows would take several times the memory. */
interface ReadyJson extends Scalar {
  isJson: true;
}

/** The groups hold what stays: a string, and a fraction up to its last zeros. */
const PADDING = /("[^"\\]*(?:\\.[^"\\]*)*")|\s+|\.0+(?!\d)|(\.\d*[1-9])0+(?!\d)/g;

/** A result's JSON as a body takes it. A service that wants a whole number may refuse `5.0`. */
export function readyJson(json: string): ReadyJson {
  // One replacement over all the rows would hold every match at once.
  const lines = json.split('\n').map((line) => line.replace(PADDING, '$1$2'));
  return { ...string(lines.join('')), isJson: true };
}

const isReadyJson = (value: Value): value is ReadyJson => value !== null && 'isJson' in value;

const jsonOf = (value: Value): string => (isReadyJson(value) ? value.text : isoJson(value));

export const escapeMarkup = (text: string): string =>
  text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const FORM_TYPE = 'application/x-www-form-urlencoded';

/** A form may be typed with spaces, or a field to a line. */
const asForm = (typed: string): string =>
  typed
    .replace(/\s*\n\s*&?(?=[\w.%[\]-]+=)/g, '&')
    .replace(/&&/g, '&')
    .replace(/\s/g, encodeURIComponent);

function typeOf(skeleton: string): string {
  if (/^[[{]/.test(skeleton)) return JSON_TYPE;
  if (skeleton.startsWith('<')) return 'application/xml';
  return /^[\w.%[\]-]+=/.test(skeleton) ? FORM_TYPE : 'text/plain; charset=utf-8';
}

/** For each part, whether it starts inside a JSON string. */
function inStrings(template: Template): boolean[] {
  let quotes = 0;
  return template.map((part) => {
    const isInside = quotes % 2 === 1;
    if (typeof part === 'string') quotes += part.replace(/\\./gs, '').split('"').length - 1;
    return isInside;
  });
}

/** What the author typed tells JSON from a form, XML or plain text, and so how each value is escaped. */
export function scanBody(written: Template): { tokens: Token[]; render(lookup: Lookup): Body } {
  const type = onlyToken(written) ? JSON_TYPE : typeOf(skeletonOf(written));
  const isJsonValue = inStrings(written).map((isInside) => type === JSON_TYPE && !isInside);
  const template = written.map((part, at) =>
    typeof part !== 'string' && isWholeResult(part) ? { ...part, asTable: isJsonValue[at] } : part,
  );
  const escaped = (text: string) => {
    if (type === JSON_TYPE) return JSON.stringify(text).slice(1, -1);
    if (type === 'application/xml') return escapeMarkup(text);
    return type.startsWith('text/') ? text : encodeURIComponent(text);
  };
  const render = (lookup: Lookup): Body => {
    const token = onlyToken(template);
    const whole = token && lookup(token);
    if (whole && isScalar(whole) && !isReadyJson(whole)) return { text: whole.text, type: typeOf(whole.text.trim()) };
    const pieces = template.map((part, at) => {
      if (typeof part === 'string') return type === FORM_TYPE ? asForm(part) : part;
      return isJsonValue[at] ? jsonOf(lookup(part)) : escaped(textOf(lookup(part)));
    });
    return { text: pieces.join(''), type };
  };
  return { tokens: tokensIn(template), render };
}
