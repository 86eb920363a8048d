import { Fault } from '../problems';
import { scalarsOf, string, textOf, type Value } from '../value';
import { onlyToken, type Template, type Token, tokensIn } from './token';

export type Lookup = (token: Token) => Value;

export const renderText = (template: Template, lookup: Lookup): string =>
  template.map((part) => (typeof part === 'string' ? part : textOf(lookup(part)))).join('');

const isFromData = (value: Value): boolean => scalarsOf(value).some((scalar) => scalar.fromData);

/** Stands for a token in a template's skeleton. No cell can hold it. */
export const HOLE = '\0';

/** The text that the author typed, which alone may give a setting its shape. */
export const skeletonOf = (template: Template): string =>
  template.map((part) => (typeof part === 'string' ? part : HOLE)).join('');

/** Cuts a template into the pieces that `cut` finds in its skeleton. They must hold all its tokens, in order. */
export function splitTemplate(template: Template, cut: (skeleton: string) => string[]): Template[] {
  const tokens = tokensIn(template);
  return cut(skeletonOf(template)).map((piece) =>
    piece.split(/(\0)/).flatMap((part) => (part === HOLE ? (tokens.shift() as Token) : part || [])),
  );
}

/** The tokens that stand for the user or the password of a URL. */
function loginTokens(template: Template): Token[] {
  const login = /^[a-z][a-z\d+.-]*:\/\/[^/\s]*@/i.exec(skeletonOf(template))?.[0] ?? '';
  return tokensIn(template).slice(0, login.split(HOLE).length - 1);
}

/** A token may give both parts of the login, so its colon stays. */
function withLogin(template: Template, lookup: Lookup): Template {
  const login = loginTokens(template);
  return template.map((part) =>
    typeof part !== 'string' && login.includes(part)
      ? encodeURIComponent(textOf(lookup(part))).replaceAll('%3A', ':')
      : part,
  );
}

/** A lone token keeps its value's type; anything else is text. */
export function renderValue(template: Template, lookup: Lookup): Value {
  const token = onlyToken(template);
  if (token) return lookup(token);
  const fromData = template.some((part) => typeof part !== 'string' && isFromData(lookup(part)));
  return { ...string(renderText(withLogin(template, lookup), lookup)), fromData };
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are among what a file name cannot hold
const NOT_IN_FILE_NAMES = /[\u0000-\u001f/\\:*?"<>|%]/g;

const percentEncoded = (character: string): string =>
  `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;

const climbs = (path: string): number => path.split(/[/\\]/).filter((segment) => /^\.\.[. ]*$/.test(segment)).length;

export function renderPath(template: Template, lookup: Lookup): string {
  const isWhole = onlyToken(template) !== undefined;
  const pieces = withLogin(template, lookup).map((part) => {
    if (typeof part === 'string') return { text: part };
    const value = lookup(part);
    if (value === null) throw new Fault(`${part.text} has no value, so it cannot be part of a path.`);
    const text = textOf(value);
    if (['datetime', 'instant', 'time'].includes(value.type)) return { text: text.replaceAll(':', '-') };
    if (!isFromData(value)) return { text };
    return { text: isWhole ? text : text.replace(NOT_IN_FILE_NAMES, percentEncoded), data: part };
  });
  const path = pieces.map(({ text }) => text).join('');
  const data = pieces.find((piece) => piece.data)?.data;
  if (data && climbs(path) > climbs(pieces.map((piece) => (piece.data ? 'x' : piece.text)).join(''))) {
    throw new Fault(
      `${data.text} comes from data and would leave its folder with "..". Clean that value in a sql step.`,
    );
  }
  return path;
}

const dotSegments = (url: string): number => url.split(/[?#]/)[0]?.match(/\/\.\.?(?=\/|$)/g)?.length ?? 0;

/** A token at the very start is the address of the service, and stands as it is. Any other is one piece of the URL. */
export function renderUrl(template: Template, lookup: Lookup): string {
  let url = '';
  for (const [index, part] of template.entries()) {
    if (typeof part === 'string') {
      url += part;
      continue;
    }
    const value = lookup(part);
    const isInPath = /:\/\/[^/?#]*\/[^?#]*$/.test(url);
    if (isInPath && textOf(value) === '')
      throw new Fault(`${part.text} has no value, so it cannot be part of a URL's path.`);
    const encoded = encodeURIComponent(textOf(value));
    const isInHost = /^[^/]*:\/\/[^/?#]*$/.test(url);
    url += index === 0 ? textOf(value) : isInHost ? encoded.replace(/%(3A|5B|5D)/g, decodeURIComponent) : encoded;
  }
  if (!onlyToken(template) && dotSegments(url) > dotSegments(skeletonOf(template)))
    throw new Fault('a value would lead out of the URL\'s path with "." or "..". Clean it in a sql step.');
  return url;
}

/** Several paths, parted by commas, semicolons or line breaks. A token that is a whole one may be a list. */
export const renderPaths = (template: Template, lookup: Lookup): string[] =>
  splitTemplate(template, splitItems).flatMap((item) => {
    const token = onlyToken(item);
    const value = token && lookup(token);
    if (value === undefined) return renderPath(item, lookup);
    return scalarsOf(value).flatMap((scalar) => (scalar.text === '' ? [] : renderPath(item, () => scalar)));
  });

/** A list whose items may hold its separators inside quotes. */
export const splitItems = (text: string): string[] =>
  (text.match(/(?:"[^"]*"|[^,;\r\n])+/g) ?? []).map((item) => item.trim()).filter(Boolean);
