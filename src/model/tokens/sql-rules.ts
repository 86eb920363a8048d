import { Fault } from '../problems';
import { gist, isSignificant, type Lexeme, scanSql, wordsOf } from './sql-scanner';
import { isWholeResult } from './token';

const CHANGE =
  /(?:^|[()] )(insert (?:into|or)|delete from|merge into|update \S+ (?:as )?(?:\S+ )?set|truncate (?:table|<token>)|copy (?:\(|\S+ to))/;
const COMMAND =
  /^(create|drop|alter|attach|detach|set|reset|install|load|pragma|call|export|import|use|begin|commit|checkpoint|vacuum) /;
const FILE_READER =
  /\b(read_(?:csv|json|ndjson|parquet|xlsx|text|blob)\w*|parquet_scan) \(|(?:^|\( |\* )from <string>|\bjoin <string>/;

function checkBrackets(words: string[]): void {
  let depth = 0;
  for (const word of words) {
    depth += Number(word === '(') - Number(word === ')');
    if (depth < 0) throw new Fault('the SQL has a ) with no ( before it. Remove it, or add the (.');
  }
  if (depth > 0) throw new Fault('the SQL has a ( that is never closed. Add the ).');
}

/** Leaves out the semicolons and comments at the end. */
export function withoutEnd(scanned: Lexeme[]): Lexeme[] {
  const last = scanned.findLastIndex((lexeme) => isSignificant(lexeme) && gist(lexeme) !== ';');
  if (last < 0) throw new Fault('there is no SQL here, only a comment. Write a query.');
  return scanned.slice(0, last + 1);
}

/** With no place for a table, as in `${step_count} > 0`, a result is its value. */
export function markingTables(lexemes: Lexeme[]): Lexeme[] {
  const asTable = /\b(from|join|using|pivot|unpivot|summarize|describe|table)\b/.test(wordsOf(lexemes).join(' '));
  return lexemes.map((lexeme) => {
    if (lexeme.kind === 'body') return { ...lexeme, lexemes: markingTables(lexeme.lexemes) };
    const isResult = lexeme.kind === 'token' && isWholeResult(lexeme.token);
    return isResult ? { ...lexeme, token: { ...lexeme.token, asTable } } : lexeme;
  });
}

/** Scans SQL for the embedded database: one query or expression, which changes nothing and reads only results. */
export function scanEmbeddedSql(sql: string): Lexeme[] {
  const lexemes = withoutEnd(scanSql(sql, 'duckdb'));
  const words = wordsOf(lexemes);
  const outline = words.join(' ');
  const change = CHANGE.exec(outline) ?? COMMAND.exec(outline);
  if (change) {
    const statement = change[1]?.split(' ')[0]?.toUpperCase();
    throw new Fault(
      `SQL over results changes nothing, so it cannot ${statement}. SELECT the rows that you want, or set a connection.`,
    );
  }
  if (words.includes(';'))
    throw new Fault('the SQL holds several statements. Give each its own step, or join them with WITH.');
  if (FILE_READER.test(outline)) {
    throw new Fault(
      'SQL would guess the types of a file. Read it with a read_file step, and use that as ${step_NAME}.',
    );
  }
  checkBrackets(words);
  return markingTables(lexemes);
}

/** Of SQL whose tokens and comments have been rendered: it gives rows, rather than being an expression. */
export const isQuery = (sql: string): boolean =>
  /^\s*(select|with|from|values|pivot|unpivot|summarize|describe)\b/i.test(sql);

export const asQuery = (sql: string): string => (isQuery(sql) ? sql : `SELECT (${sql}) AS value`);
