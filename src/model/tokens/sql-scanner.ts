import { Fault } from '../problems';
import { append, ETL_GLOBAL, etlGlobalToken, matchAt, readToken, type Template, type Token, tokensIn } from './token';

export const SERVER_DIALECTS = ['postgres', 'mysql', 'sqlite'] as const;
export type ServerDialect = (typeof SERVER_DIALECTS)[number];
export type Dialect = ServerDialect | 'duckdb';

/** SQL cut into the pieces that decide what a token in it means. */
export type Lexeme =
  | { kind: 'space' | 'comment' | 'word' | 'symbol'; text: string }
  | { kind: 'token'; token: Token }
  /** `content` is what the quotes mean, with their escapes undone. */
  | { kind: 'string' | 'name'; content: Template; quote: string; source: string }
  /** Quoted text that the server runs, as the body of a function. */
  | { kind: 'body'; lexemes: Lexeme[] };

interface Scanned {
  lexeme: Lexeme;
  end: number;
}

const SPACE = /[\s\u200b]+/y;
const WORD = /[\p{L}\p{M}\p{N}_]+/uy;
const DOLLAR_QUOTE = /\$(?:[\p{L}_][\p{L}\p{N}_]*)?\$/uy;
const C_ESCAPE = /\\(?:x([\da-f]{1,2})|u([\da-f]{4})|([0-7]{1,3})|(.))/isy;
const C_CONTROLS: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const MYSQL_ESCAPES: Record<string, string> = {
  ...{ 0: '\0', b: '\b', n: '\n', r: '\r', t: '\t', Z: '\x1a' },
  ...{ '%': '\\%', _: '\\_' },
};

/** Reads the escape at a backslash. */
type Unescape = (sql: string, at: number) => { part: string; end: number };

const asInC: Unescape = (sql, at) => {
  const [all = '\\', hex, unicode, octal, character = ''] = matchAt(C_ESCAPE, sql, at) ?? [];
  const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(hex ?? unicode ?? '', 16);
  const part = Number.isNaN(code) ? (C_CONTROLS[character] ?? character) : String.fromCharCode(code);
  return { part, end: at + all.length };
};

const asInMysql: Unescape = (sql, at) => ({
  part: MYSQL_ESCAPES[sql.charAt(at + 1)] ?? sql.charAt(at + 1),
  end: at + 2,
});

interface Quoting {
  kind: 'string' | 'name';
  /** If it is not the opening quote. */
  closer?: string;
  unescape?: Unescape;
}

interface Syntax {
  quotes: Record<string, Quoting>;
  lineComment: RegExp;
  /** It has dollar quotes, `E'…'`, and comments within comments. */
  isLikePostgres?: boolean;
}

const POSTGRES: Syntax = {
  quotes: { "'": { kind: 'string' }, '"': { kind: 'name' } },
  lineComment: /--[^\r\n]*/y,
  isLikePostgres: true,
};

const SYNTAX: Record<Dialect, Syntax> = {
  duckdb: POSTGRES,
  postgres: POSTGRES,
  mysql: {
    quotes: {
      "'": { kind: 'string', unescape: asInMysql },
      '"': { kind: 'string', unescape: asInMysql },
      '`': { kind: 'name' },
    },
    lineComment: /(--(?=\s|$)|#)[^\r\n]*/y,
  },
  sqlite: {
    quotes: { ...POSTGRES.quotes, '`': { kind: 'name' }, '[': { kind: 'name', closer: ']' } },
    lineComment: POSTGRES.lineComment,
  },
};

function unclosed(closer: string): Fault {
  const excelHint = " Excel hides a ' at the very start of a cell: type it twice there.";
  return new Fault(`a ${closer} quote in the SQL is never closed. Close it.${closer === "'" ? excelHint : ''}`);
}

function scanQuoted(sql: string, start: number, quote: string, quoting: Quoting): Scanned {
  const { kind, closer = quote } = quoting;
  const content: Template = [];
  for (let at = start + quote.length; at < sql.length;) {
    const isDoubled = closer.length === 1 && sql.startsWith(closer + closer, at);
    if (!isDoubled && sql.startsWith(closer, at)) {
      const end = at + closer.length;
      return { lexeme: { kind, content, quote, source: sql.slice(start, end) }, end };
    }
    const { part, end } = (sql[at] === '\\' ? quoting.unescape?.(sql, at) : readToken(sql, at)) ?? {
      part: sql.charAt(at),
      end: at + (isDoubled ? 2 : 1),
    };
    append(content, part);
    at = end;
  }
  throw unclosed(closer);
}

function blockCommentEnd(sql: string, start: number, nests: boolean): number {
  const marks = nests ? /\/\*|\*\//g : /\*\//g;
  marks.lastIndex = start + 2;
  for (let depth = 1, mark = marks.exec(sql); mark; mark = marks.exec(sql)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  throw new Fault('a /* comment in the SQL is never closed. End it with */.');
}

function scanOne(sql: string, at: number, dialect: Dialect): Scanned {
  const { quotes, lineComment, isLikePostgres = false } = SYNTAX[dialect];
  const plain = (kind: 'space' | 'comment' | 'word' | 'symbol', text: string) => ({
    lexeme: { kind, text },
    end: at + text.length,
  });
  const character = sql.charAt(at);
  const quoting = quotes[character];
  if (quoting) return scanQuoted(sql, at, character, quoting);
  if (isLikePostgres && matchAt(/e'/iy, sql, at))
    return scanQuoted(sql, at, "e'", { kind: 'string', closer: "'", unescape: asInC });
  // MySQL runs what is inside /*! … */.
  if (sql.startsWith('/*', at) && !(dialect === 'mysql' && matchAt(/\/\*M?!/y, sql, at)))
    return plain('comment', sql.slice(at, blockCommentEnd(sql, at, isLikePostgres)));
  if ('‘’“”„'.includes(character)) {
    throw new Fault(
      `the SQL has a curled quote (${character}), as pasting from a document gives. Retype it as ' or ".`,
    );
  }
  const dollarQuote = isLikePostgres && matchAt(DOLLAR_QUOTE, sql, at)?.[0];
  if (dollarQuote) return scanQuoted(sql, at, dollarQuote, { kind: 'string' });
  const found = readToken(sql, at);
  if (found) {
    const { part, end } = found;
    return { lexeme: typeof part === 'string' ? { kind: 'symbol', text: part } : { kind: 'token', token: part }, end };
  }
  const global = matchAt(ETL_GLOBAL, sql, at);
  if (global) return { lexeme: { kind: 'token', token: etlGlobalToken(global) }, end: at + global[0].length };
  for (const [kind, pattern] of [
    ['space', SPACE],
    ['comment', lineComment],
    ['word', WORD],
  ] as const) {
    const text = matchAt(pattern, sql, at)?.[0];
    if (text) return plain(kind, text);
  }
  return plain('symbol', character);
}

const BEFORE_CODE: Partial<Record<Dialect, RegExp>> = {
  postgres: / (do|as|execute|do language \S+)$/,
  mysql: / (execute immediate|prepare \S+ from)$/,
};

/** Escaping a value for these quotes alone would leave it bare in the code inside them. */
function asCode(lexeme: Lexeme, before: Lexeme[], dialect: Dialect): Lexeme {
  if (lexeme.kind !== 'string' || tokensIn(lexeme.content).length === 0) return lexeme;
  if (!BEFORE_CODE[dialect]?.test(` ${before.filter(isSignificant).slice(-3).map(gist).join(' ')}`)) return lexeme;
  const inner = lexeme.content.map((part) =>
    typeof part === 'string' ? part.replace(/\{!|\$\{/g, (opener) => opener[0] + opener) : part.text,
  );
  return { kind: 'body', lexemes: scanSql(inner.join(''), dialect) };
}

export function scanSql(sql: string, dialect: Dialect): Lexeme[] {
  const lexemes: Lexeme[] = [];
  for (let at = 0; at < sql.length;) {
    const { lexeme, end } = scanOne(sql, at, dialect);
    lexemes.push(asCode(lexeme, lexemes, dialect));
    at = end;
  }
  return lexemes;
}

export const sqlTokens = (lexemes: Lexeme[]): Token[] =>
  lexemes.flatMap((lexeme) => {
    if (lexeme.kind === 'token') return [lexeme.token];
    if (lexeme.kind === 'body') return sqlTokens(lexeme.lexemes);
    return 'content' in lexeme ? tokensIn(lexeme.content) : [];
  });

export const isSignificant = (lexeme: Lexeme): boolean => lexeme.kind !== 'space' && lexeme.kind !== 'comment';

/** A word in lower case, a symbol, or the kind of anything else: enough to recognise a piece of syntax by. */
export const gist = (lexeme: Lexeme): string => ('text' in lexeme ? lexeme.text.toLowerCase() : `<${lexeme.kind}>`);

export const wordsOf = (lexemes: Lexeme[]): string[] => lexemes.filter(isSignificant).map(gist);
