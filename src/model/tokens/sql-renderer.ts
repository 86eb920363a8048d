import { Fault } from '../problems';
import { fitsDouble, isJsonNumber, isPlainNumber, isScalar, type Scalar, textOf, type Value } from '../value';
import { type Lookup, renderText } from './render';
import { gist, isSignificant, type Lexeme } from './sql-scanner';
import type { Template, Token } from './token';

export interface SqlLookup {
  value: Lookup;
  /** The SQL name of the table that holds a step's result; undefined for a scalar, unless only a table will do. */
  table(token: Token, isRequired: boolean): string | undefined;
}

export const sqlName = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export function sqlString(text: string): string {
  // A statement travels as a C string, which a NUL would end.
  if (text.includes('\0')) return `(${text.split('\0').map(sqlString).join(' || chr(0) || ')})`;
  return `'${text.replaceAll("'", "''")}'`;
}

const MOST_DIGITS = 38;

const SQL_TYPES = { number: 'DOUBLE', date: 'DATE', datetime: 'TIMESTAMP', instant: 'TIMESTAMPTZ', time: 'TIME' };

/** Without the brackets, 10-{!job.n} with -5 would start a comment. */
export const sqlNumber = (text: string): string => (text.startsWith('-') ? `(${text})` : text);

function scalarLiteral({ type, text }: Scalar): string {
  if (type === 'string') return sqlString(text);
  if (type === 'boolean') return text === 'true' ? 'TRUE' : 'FALSE';
  if (type === 'number' && text.includes('.') && text.replace(/\D/g, '').length > MOST_DIGITS && !fitsDouble(text))
    throw new Fault(
      `${text} has more than the ${MOST_DIGITS} digits that SQL keeps. Round it, or put it in quotes to use it as text.`,
    );
  if (type === 'number' && isJsonNumber(text)) return sqlNumber(text);
  return `(${sqlString(text)}::${SQL_TYPES[type]})`;
}

export function sqlLiteral(value: Value): string {
  if (value === null) return 'NULL';
  if (value.type === 'list') return `[${value.items.map(sqlLiteral).join(', ')}]`;
  if (value.type !== 'block') return scalarLiteral(value);
  return `{${[...value.entries].map(([key, entry]) => `${sqlString(key)}: ${sqlLiteral(entry)}`).join(', ')}}`;
}

/** How one dialect writes values. */
export interface Spelling {
  /** Text between the quotes that `quote` opens. */
  string(text: string, quote?: string): string;
  name(text: string): string;
  literal(value: Value): string;
  /** What stands between the brackets of IN for a list with no items. Undefined where that is a comparison with an array. */
  noItems: string | undefined;
  /** Quoted text with no token in it, and hints in comments, go to the database as they were typed. */
  keepsTyped?: boolean;
}

const DUCKDB: Spelling = {
  string: (text) => sqlString(text),
  name: sqlName,
  literal: sqlLiteral,
  noItems: 'SELECT NULL WHERE FALSE',
};

/** DuckDB compares each row with each item of an IN, so a longer list is joined instead. */
const LONGEST_IN = 500;

const DOTTED_NAME = /^[\p{L}_][\p{L}\p{M}\p{N}_]*(\.[\p{L}_][\p{L}\p{M}\p{N}_]*)*$/u;

const howToQuote = ({ text }: Token): string => `Quote it: '${text}' for a value, "${text}" for a name.`;

function nameOrNumber(token: Token, text: string, spelling: Spelling): string {
  if (DOTTED_NAME.test(text)) return text;
  if (isPlainNumber(text)) return spelling.literal({ type: 'number', text });
  throw new Fault(`${token.text} is text that is not a plain name. ${howToQuote(token)}`);
}

/** The gist of the two pieces before a token, and of the one after it. */
type Neighbours = { before: string[]; after: string | undefined };

function gistAfter(lexemes: Lexeme[], index: number): string | undefined {
  for (let at = index + 1; at < lexemes.length; at++) {
    const lexeme = lexemes[at] as Lexeme;
    if (isSignificant(lexeme)) return gist(lexeme);
  }
  return undefined;
}

/** Undefined for an empty list in IN, if the dialect cannot spell one. */
function renderBare(
  token: Token,
  { before, after }: Neighbours,
  lookup: SqlLookup,
  spelling: Spelling,
): string | undefined {
  const isInList = before.join(' ') === 'in (';
  const table = token.asTable && lookup.table(token, ['from', 'join', 'using'].includes(before[1] ?? ''));
  if (table) return ` ${isInList ? 'SELECT * FROM ' : ''}${table} `;
  const value = lookup.value(token);
  // A blank cell and a result with no rows are null, and NOT IN (NULL) would let no row through.
  if (value === null && isInList && after === ')') return spelling.noItems;
  if (value?.type === 'list' && isInList && spelling === DUCKDB && value.items.length > LONGEST_IN)
    return `SELECT unnest(${sqlLiteral(value)})`;
  if (value?.type === 'list' && isInList) return value.items.map(spelling.literal).join(', ') || spelling.noItems;
  const isCompared = isInList || /^([=<>]|i?like)$/.test(before.at(-1) ?? '');
  // As a name, it would silently mean a column in just the round whose text is that column's name.
  if (token.source === 'row' && isCompared && value?.type === 'string' && !isPlainNumber(value.text))
    throw new Fault(`${token.text} is text, and could be a value or a name here. ${howToQuote(token)}`);
  // Names and digits may complete a longer name, as in sales_{!job.year}; nothing else may touch its neighbours.
  const isGlued = !token.typed && isScalar(value) && (value.type === 'string' || isPlainNumber(value.text));
  return isGlued ? nameOrNumber(token, textOf(value), spelling) : ` ${spelling.literal(value)} `;
}

function renderQuoted(lexeme: Extract<Lexeme, { content: Template }>, lookup: SqlLookup, spelling: Spelling): string {
  if (spelling.keepsTyped && !/\{!|\$\{/.test(lexeme.source)) return lexeme.source;
  const content = renderText(lexeme.content, lookup.value);
  if (lexeme.kind === 'string') return spelling.string(content, lexeme.quote);
  if (content.includes('\0'))
    throw new Fault('a name in the SQL would hold a NUL character. Remove it from the value.');
  return spelling.name(content);
}

type Piece = { gist: string; sql: string };

/** Turns the `IN (` or `NOT IN (` that the pieces end with into a comparison with an array, and gives an empty one. */
function asEmptyArray(pieces: Piece[]): string {
  const [not, operator] = pieces.slice(-3) as [Piece, Piece];
  operator.sql = not.gist === 'not' ? '<> ALL' : '= ANY';
  if (not.gist === 'not') not.sql = '';
  return "'{}'";
}

/** Fills in the tokens. Every piece with one in it is quoted afresh, so no value can end the quotes that it stands in. */
export function renderSql(lexemes: Lexeme[], lookup: SqlLookup, spelling = DUCKDB): string {
  const significant: Piece[] = [];
  const render = (lexeme: Lexeme, index: number): string => {
    if (lexeme.kind === 'body') return spelling.string(renderSql(lexeme.lexemes, lookup, spelling));
    if ('content' in lexeme) return renderQuoted(lexeme, lookup, spelling);
    if (lexeme.kind === 'token') {
      const before = significant.slice(-2).map((piece) => piece.gist);
      return (
        renderBare(lexeme.token, { before, after: gistAfter(lexemes, index) }, lookup, spelling) ??
        asEmptyArray(significant)
      );
    }
    const isKept = isSignificant(lexeme) || (spelling.keepsTyped && lexeme.text.startsWith('/*+'));
    return isKept ? lexeme.text : lexeme.text.replace(/[^\n]+/g, ' ');
  };
  const pieces = lexemes.map((lexeme, index) => {
    // A value `e` right before a quote would turn on backslash escapes.
    const gap = lexeme.kind === 'string' && lexemes[index - 1]?.kind === 'token' ? ' ' : '';
    const piece = { gist: gist(lexeme), sql: gap + render(lexeme, index) };
    if (isSignificant(lexeme)) significant.push(piece);
    return piece;
  });
  return pieces.map(({ sql }) => sql).join('');
}
