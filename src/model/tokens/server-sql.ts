import { Fault } from '../problems';
import { SPELLINGS } from './server-spellings';
import { renderSql, type SqlLookup } from './sql-renderer';
import { markingTables, withoutEnd } from './sql-rules';
import { gist, type Lexeme, SERVER_DIALECTS, type ServerDialect, scanSql, sqlTokens, wordsOf } from './sql-scanner';
import type { Token } from './token';

/** A step's SQL, as one kind of server is to run it. */
export interface Statements {
  /** All but the last, or all where the last only closes a block. */
  opening: string | undefined;
  /** It may give rows. Blank lines stand in for the others, so that its own keep their numbers. */
  last: string | undefined;
  /** Each statement's words and symbols, without its values. */
  outlines: string[];
  /** By the name of each temporary table that it needs, the step whose result that holds. */
  tables: Map<string, string>;
  mayChange: boolean;
}

/** SQL whose values are known, though its connection may not be. */
export type ServerSql = (dialect: ServerDialect) => Statements;

const ONLY_READS =
  /^(\( )*(select|with|values|table|show|describe|desc|explain|use|set (?!global|persist|password|@ @ global))|^pragma [^=]*$/;
const CHANGES_WITHIN = /(?<!\bfor |\bkey |\. )\b(insert|update|delete|merge|replace into|into (?!@)|nextval|setval)\b/;

const mayChange = (outline: string): boolean =>
  !ONLY_READS.test(outline) || (!outline.startsWith('show') && CHANGES_WITHIN.test(outline));

const outlinesOf = (lexemes: Lexeme[]): string[] =>
  wordsOf(lexemes)
    .join(' ')
    .split(';')
    .map((outline) => outline.trim())
    .filter(Boolean);

function lastSemicolon(lexemes: Lexeme[]): number {
  let depth = 0;
  return lexemes.findLastIndex((lexeme) => {
    depth += Number(gist(lexeme) === ')') - Number(gist(lexeme) === '(');
    return depth === 0 && gist(lexeme) === ';';
  });
}

/** PostgreSQL cuts a name at 63 bytes. */
const LONGEST_STEM = 14;

function statementsOf(lexemes: Lexeme[], dialect: ServerDialect, lookup: SqlLookup): Statements {
  const spelling = SPELLINGS[dialect];
  const tables = new Map<string, string>();
  const table = (token: Token, isRequired: boolean) => {
    if (lookup.table(token, isRequired) === undefined) return undefined;
    const stem = `step_${[...token.name.toLowerCase()].slice(0, LONGEST_STEM).join('')}`;
    // MySQL cannot open a temporary table twice in one statement.
    const isShared = (name: string) => tables.get(name) === token.name && !(dialect === 'mysql' && isRequired);
    const name = !tables.has(stem) || isShared(stem) ? stem : `${stem}_${tables.size + 1}`;
    tables.set(name, token.name);
    return spelling.name(name);
  };
  const render = (part: Lexeme[]) => renderSql(part, { ...lookup, table }, spelling);
  const outlines = outlinesOf(lexemes);
  const facts = { outlines, tables, mayChange: outlines.some(mayChange) };
  if (/^(end|commit|rollback)\b/.test(outlines.at(-1) ?? ''))
    return { ...facts, opening: render(lexemes), last: undefined };
  const split = lastSemicolon(lexemes);
  const opening = outlines.length > 1 && split > 0 ? render(lexemes.slice(0, split)) : undefined;
  return { ...facts, opening, last: (opening ?? '').replace(/[^\n]/g, '') + render(lexemes.slice(split + 1)) };
}

const scanAs = (sql: string, dialect: ServerDialect): Lexeme[] => markingTables(withoutEnd(scanSql(sql, dialect)));

/** What is a comment or a string depends on the server, which a token may name. So the cell is read in each dialect. */
export function scanServerSql(sql: string): {
  tokens: Token[];
  mayChange: boolean;
  render(lookup: SqlLookup): ServerSql;
} {
  const faults: Fault[] = [];
  // Only MySQL starts a line with # and a space, and then it is a comment.
  const dialects = /^[^\S\r\n]*# /m.test(sql) ? (['mysql'] as const) : SERVER_DIALECTS;
  const readings = dialects.flatMap((dialect) => {
    try {
      return [scanAs(sql, dialect)];
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      faults.push(error);
      return [];
    }
  });
  if (readings.length === 0) throw faults[0];
  const tokens = new Map(readings.flatMap(sqlTokens).map((token) => [`${token.asTable} ${token.text}`, token]));
  return {
    tokens: [...tokens.values()],
    mayChange: readings.flatMap(outlinesOf).some(mayChange),
    render: (lookup) => (dialect) => statementsOf(scanAs(sql, dialect), dialect, lookup),
  };
}
