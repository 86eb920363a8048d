import { LONG_NUMBER } from '../../model/exact-json';
import { type Paging, parseWebAddress } from '../../model/http';
import { Fault, nearest, unknown } from '../../model/problems';
import type { Reply } from './service';

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** What a dotted path leads to. A key may have dots of its own, as `@odata.nextLink` has. */
export function at(document: unknown, path: string): unknown {
  if (path === '' || !isObject(document)) return path === '' ? document : undefined;
  const key = Object.hasOwn(document, path) ? path : (path.split('.')[0] as string);
  return at(Object.hasOwn(document, key) ? document[key] : undefined, path.slice(key.length + 1));
}

const pathsIn = (value: unknown, depth = 3): string[] =>
  isObject(value) && !Array.isArray(value) && depth > 0
    ? Object.entries(value).flatMap(([key, inner]) => [
        key,
        ...pathsIn(inner, depth - 1).map((path) => `${key}.${path}`),
      ])
    : [];

/** Undefined where it says that there is no more. */
function fieldOf(document: unknown, field: string, isFirst: boolean): string | undefined {
  const value = at(document, field);
  // A field is often left out on the last page, so only a near miss shows a slip.
  const meant = value === undefined && isFirst && nearest(field, pathsIn(document), 2);
  if (meant)
    throw new Fault(`the reply has an ${unknown('field', field, [meant], `Did you mean "${meant}"?`)}`, {
      setting: 'next',
    });
  if (value === undefined || value === null || value === false || value === '') return undefined;
  if (!isObject(value)) return String(value);
  if (LONG_NUMBER in value) return String(value[LONG_NUMBER]);
  const inner = pathsIn(value).map((path) => `${field}.${path}`);
  throw new Fault(`"${field}" is not a single value. Name one inside it, such as ${inner[0] ?? 'its key'}.`, {
    setting: 'next',
  });
}

/** Some services answer 200 and say in the body that they have failed. */
export function reportsFailure(document: unknown): boolean {
  if (!isObject(document)) return false;
  const isSaid = (value: unknown) => (isObject(value) ? Object.keys(value).length > 0 : Boolean(value));
  const { error, errors, ok, success, status } = document;
  return isSaid(error) || isSaid(errors) || ok === false || success === false || /^(error|fail)/i.test(String(status));
}

const linkIn = ({ headers }: Reply): string | undefined =>
  [...(headers.get('link') ?? '').matchAll(/<([^>]*)>([^<]*)/g)].find(([, , parameters]) =>
    /;\s*rel\s*=\s*("[^"]*?\b)?next\b/i.test(parameters ?? ''),
  )?.[1];

/** The rest of the query stays as it was typed. */
function withParameter(url: URL, name: string, value: string | number): URL {
  const others = url.search
    .slice(1)
    .split('&')
    .filter((pair) => pair && !new URLSearchParams(pair).has(name));
  return Object.assign(new URL(url), { search: [...others, `${name}=${encodeURIComponent(value)}`].join('&') });
}

export interface Page {
  asked: URL;
  reply: Reply;
  /** Parsed, if it is JSON. */
  document: unknown;
  rowCount(): number;
}

/** The pages are counted, so only an empty one shows the end. */
export const isCounted = (paging: Paging): paging is Paging & { style: 'page' | 'offset' } =>
  paging.style === 'page' || paging.style === 'offset';

export function firstPage(url: URL, paging: Paging): URL {
  if (!isCounted(paging) || url.searchParams.has(paging.parameter)) return url;
  return withParameter(url, paging.parameter, paging.style === 'page' ? 1 : 0);
}

/** Undefined after the last. */
export function nextPage(
  { asked, reply, document, rowCount }: Page,
  paging: Paging,
  isFirst: boolean,
): URL | undefined {
  if (isCounted(paging)) {
    const { style, parameter } = paging;
    const now = Number(asked.searchParams.get(parameter));
    if (!Number.isInteger(now)) throw new Fault(`${parameter} in the URL is not a whole number. Start it at 0 or 1.`);
    return withParameter(asked, parameter, now + (style === 'page' ? 1 : rowCount()));
  }
  const found = paging.style === 'link' ? linkIn(reply) : fieldOf(document, paging.field, isFirst);
  if (found === undefined) return undefined;
  if (paging.style === 'cursor') return withParameter(asked, paging.parameter, found);
  return parseWebAddress(URL.parse(found, reply.url.href)?.href ?? '');
}
