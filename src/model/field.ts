import { Expansion } from './limits';
import { Fault } from './problems';
import type { Entry } from './sheets/rows';
import type { Place } from './step-types/declare';
import { scanBody } from './tokens/body';
import { scanCommandLine } from './tokens/command-line';
import { checkFormat } from './tokens/formats';
import { renderMailboxes, renderMessage } from './tokens/mail';
import { scanEnvironment, scanHeaders } from './tokens/pairs';
import { type Lookup, renderPath, renderPaths, renderText, renderUrl, renderValue, skeletonOf } from './tokens/render';
import { type GlobalsUse, renderScript, scanScript } from './tokens/script';
import { scanServerSql } from './tokens/server-sql';
import { renderSql, type SqlLookup } from './tokens/sql-renderer';
import { scanEmbeddedSql } from './tokens/sql-rules';
import { sqlTokens } from './tokens/sql-scanner';
import { isWholeResult, onlyToken, scanText, type Template, type Token, tokensIn } from './tokens/token';
import { type Scalar, string } from './value';
import { isVariable } from './variables/catalog';

interface Scanned {
  tokens: Token[];
  /** Of a script. */
  globals?: GlobalsUse;
  /** Of code for a server. */
  mayChange?: boolean;
  typedSecrets?: string[];
  /** What the setting's schema takes: mostly text, but a `Value` for a `value`, and the step's name for `rows`. */
  render(lookup: SqlLookup): unknown;
}

/** A cell's content, scanned for the place where it is used. */
export interface Field extends Entry, Scanned {
  place: Place;
}

type Scanner = (text: string, value: Scalar) => Scanned;

const asTemplate =
  (render: (template: Template, lookup: Lookup) => unknown) =>
  (text: string): Scanned => {
    const template = scanText(text);
    return { tokens: tokensIn(template), render: (lookup) => render(template, lookup.value) };
  };

const embeddedSql: Scanner = (_, { text }) => {
  const sql = scanEmbeddedSql(text);
  return { tokens: sqlTokens(sql), render: (lookup) => renderSql(sql, lookup) };
};

function script(code: string, isForDatabase: boolean): Scanned {
  const scanned = scanScript(code, isForDatabase);
  const { parts, globals, mayChange } = scanned;
  const tokens = parts.flatMap((part) => (typeof part === 'string' ? [] : part.token));
  return { tokens, globals, mayChange, render: (lookup) => renderScript(scanned, lookup.value, isForDatabase) };
}

const withValues = <Scan extends { render(lookup: Lookup): unknown }>(scanned: Scan) => ({
  ...scanned,
  render: ({ value }: SqlLookup) => scanned.render(value),
});

const SCANNERS: Record<Place, Scanner> = {
  text: asTemplate(renderText),
  path: asTemplate(renderPath),
  paths: asTemplate(renderPaths),
  url: asTemplate(renderUrl),
  mailboxes: asTemplate(renderMailboxes),
  message: asTemplate(renderMessage),
  query: embeddedSql,
  expression: embeddedSql,
  server_sql: (_, { text }) => scanServerSql(text),
  script: (_, { text }) => script(text, false),
  database_script: (_, { text }) => script(text, true),
  body: (text) => withValues(scanBody(scanText(text))),
  headers: (text) => withValues(scanHeaders(text)),
  environment: (text) => withValues(scanEnvironment(text)),

  command(text) {
    const template = scanText(text);
    return withValues({ tokens: tokensIn(template), render: scanCommandLine(template) });
  },

  connection: asTemplate((template, lookup) => {
    if (onlyToken(template)) return renderValue(template, lookup);
    return string((skeletonOf(template).includes('://') ? renderUrl : renderPath)(template, lookup));
  }),

  value(_, value) {
    const scanned = asTemplate(renderValue)(value.text);
    return value.type === 'string' ? scanned : { ...scanned, render: () => value };
  },

  rows(text) {
    const token = onlyToken(scanText(text));
    if (token && isWholeResult(token)) return { tokens: [{ ...token, asTable: true }], render: () => token.name };
    const name = /^\W*(?:step_)?([\p{L}\p{N}_]+)\W*$/u.exec(text)?.[1] ?? 'NAME';
    throw new Fault(`this must be a step's result, and nothing else. Write \${step_${name}}.`);
  },
};

function withinLimit(lookup: SqlLookup): SqlLookup {
  const [expansion, counted] = [new Expansion(), new Set<Token>()];
  const value = (token: Token) => {
    if (!isVariable(token) || counted.has(token)) return lookup.value(token);
    counted.add(token);
    return expansion.add(lookup.value(token));
  };
  return { ...lookup, value };
}

/** The companion reads a whole workbook after each edit, and nearly all of its code is as it was. */
const remembered = { scans: new Map<string, Scanned>(), length: 0 };
const MOST_REMEMBERED_LENGTH = 1_000_000;
const CODE_PLACES: Place[] = ['query', 'expression', 'server_sql', 'script'];

function scan(value: Scalar, place: Place): Scanned {
  const key = `${place} ${value.text}`;
  const known = remembered.scans.get(key);
  if (known) return known;
  const scanned = SCANNERS[place](value.text.trim(), value);
  scanned.tokens.forEach(checkFormat);
  if (!CODE_PLACES.includes(place)) return scanned;
  if (remembered.length > MOST_REMEMBERED_LENGTH) Object.assign(remembered, { scans: new Map(), length: 0 });
  remembered.scans.set(key, scanned);
  remembered.length += key.length;
  return scanned;
}

export function scanField(entry: Entry, place: Place): Field {
  const scanned = scan(entry.value, place);
  return { ...entry, place, ...scanned, render: (lookup) => scanned.render(withinLimit(lookup)) };
}

export const isEmbeddedSql = ({ place }: Field): boolean => place === 'query' || place === 'expression';

export const isSql = (field: Field): boolean => isEmbeddedSql(field) || field.place === 'server_sql';

/** Runs `work`, and blames a fault that has no place of its own on `cell`. */
export function blaming<T>(cell: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof Fault && !error.place.cell ? new Fault(error.message, { cell }) : error;
  }
}
