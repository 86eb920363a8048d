import { keyword, parseChoice } from './keywords';
import { Fault, listOf } from './problems';
import { textOf, type Value } from './value';

export const HTTP_METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD'] as const;

/** How a reply leads to the next page. */
export type Paging =
  | { style: 'link' }
  | { style: 'url'; field: string }
  | { style: 'cursor'; field: string; parameter: string }
  | { style: 'page' | 'offset'; parameter: string };

export function parsePaging(text: string): Paging {
  const [word = '', first, second, ...more] = text.trim().split(/\s+/);
  const style = parseChoice('paging style', word, ['link', 'url', 'cursor', 'page', 'offset'] as const);
  if (style === 'link' && !first) return { style };
  if (style === 'url' && first && !second) return { style, field: first };
  if (style === 'cursor' && first && second && more.length === 0) return { style, field: first, parameter: second };
  if ((style === 'page' || style === 'offset') && first && !second) return { style, parameter: first };
  throw new Fault(
    `"${text}" is not a way to page. Write link, url FIELD, cursor FIELD PARAM, page PARAM or offset PARAM.`,
  );
}

export interface OAuthClient {
  type: 'oauth2';
  token_url: string;
  client_id: string;
  client_secret: string;
  scope?: string;
  audience?: string;
}

export type Auth = { type: 'basic'; user: string; password?: string } | { type: 'bearer'; token: string } | OAuthClient;

const REQUIRED = { basic: ['user'], bearer: ['token'], oauth2: ['token_url', 'client_id', 'client_secret'] };

export function parseAuth(value: Value): Auth {
  if (value?.type !== 'block')
    throw new Fault('auth must be a block of variables with a type of basic, bearer or oauth2, as in {!global.api}.');
  const given = Object.fromEntries(
    [...value.entries].map(([key, entry]) => [keyword(key).replace(/^username$/, 'user'), textOf(entry)]),
  );
  if (!given.type) throw new Fault('the auth block has no type. Add the key type, with basic, bearer or oauth2.');
  const type = parseChoice('auth type', given.type, ['basic', 'bearer', 'oauth2'] as const);
  const missing = REQUIRED[type].filter((key) => !given[key]);
  if (missing.length > 0) throw new Fault(`${type} needs ${listOf(missing, 'and')} in the auth block. Add that.`);
  return { ...given, type } as Auth;
}

export function parseWebAddress(text: string): URL {
  const url = URL.parse(text.trim());
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new Fault('this is not a web address. Start it with https://, followed by a host.');
}
