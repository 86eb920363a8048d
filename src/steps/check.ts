import { count, Fault, listOf } from '../model/problems';
import type { SettingsOf } from '../model/step-types';
import { sqlName, sqlString } from '../model/tokens/sql-renderer';
import { isQuery } from '../model/tokens/sql-rules';
import { textOf } from '../model/value';
import { holds, isTrue, runQuery } from '../tables/query';
import { QueryFault } from '../tables/query-fault';
import type { Given } from '../tables/result';
import { type Column, needsRowIds, type Table } from '../tables/table';
import type { Tables } from '../tables/tables';
import { SPACES } from '../tables/typing/form';
import { findColumn, readValues, wholeValue } from '../tables/values';
import { about, FaultWithRows, type RunStep } from './context';

const ROWS_SHOWN = 5;
const COLUMNS_SHOWN = 12;
const LONGEST_SHOWN = 60;

interface Offence {
  message: string;
  rows?: Table;
}

type Rule = () => Promise<Offence | undefined>;

const offence = (rows: Table, describe: (size: string) => string): Offence | undefined =>
  rows.rowCount > 0 ? { message: describe(count(rows.rowCount, 'row')), rows } : undefined;

const unless = (isMet: boolean): Offence | undefined => (isMet ? undefined : { message: 'the condition is not true.' });

const says = (error: unknown, words: RegExp): boolean => error instanceof QueryFault && words.test(error.original);

/** `[]`, from a script or a JSON file, names no columns. */
const isShapeless = ({ rowCount, columns }: Table): boolean =>
  rowCount === 0 && columns.length === 1 && columns[0]?.name === 'value';

async function testCode(tables: Tables, code: string, rows: Table | undefined): Promise<Offence | undefined> {
  if (isQuery(code)) {
    const found = await runQuery(tables, code);
    const isVerdict = found.rowCount === 1 && found.columns.length === 1 && found.columns[0]?.type === 'BOOLEAN';
    if (isVerdict) return unless(isTrue(await wholeValue(tables, found, 'the query')));
    return offence(found, (size) => `the query found ${size}.`);
  }
  if (!rows) return unless(await holds(tables, code));
  const { sql } = rows.file && needsRowIds(code) ? await tables.create(`FROM ${rows.sql}`) : rows;
  const failing = (clause: string) => runQuery(tables, `FROM ${sql} ${clause} (${code}) IS NOT TRUE`);
  let found: Table;
  try {
    found = await failing('WHERE').catch((error) =>
      says(error, /window function/) ? failing('QUALIFY') : Promise.reject(error),
    );
  } catch (error) {
    // As in sum(amount) > 0, it is about the rows as a whole.
    if (says(error, /cannot contain aggregates/))
      return unless(await holds(tables, `SELECT (${code}) FROM ${rows.sql}`));
    if (isShapeless(rows) && says(error, /Referenced column/)) return undefined;
    throw error;
  }
  if (rows.rowCount > 0) return offence(found, (size) => `the condition is not true for ${size}.`);
  // With no rows, a condition that names no column must still hold.
  return holds(tables, code).then(unless, (error) => (error instanceof QueryFault ? undefined : Promise.reject(error)));
}

/** Text of nothing but spaces is as empty to the eye as a missing value. */
const isEmpty = ({ name, type }: Column): string =>
  type === 'VARCHAR'
    ? `(coalesce(trim(${sqlName(name)}, ${sqlString(`${SPACES}\r\n`)}), '') = '')`
    : `(${sqlName(name)} IS NULL)`;

function rulesOf({ code, not_null, unique, min_rows }: SettingsOf<'check'>, rows: Table | undefined, tables: Tables) {
  const rules = new Map<string, Rule>();
  const columnsOf = (table: Table, names: string[]) => names.map((name) => findColumn(table, name));
  if (rows && min_rows !== undefined) {
    rules.set('min_rows', async () =>
      rows.rowCount < min_rows
        ? { message: `the result has ${count(rows.rowCount, 'row')}, and needs at least ${min_rows}.` }
        : undefined,
    );
  }
  if (rows && not_null && !isShapeless(rows)) {
    rules.set('not_null', async () => {
      const found = await tables.create(
        `FROM ${rows.sql} WHERE ${columnsOf(rows, not_null).map(isEmpty).join(' OR ')}`,
      );
      return offence(found, (size) => `${listOf(not_null, 'or')} is empty in ${size}.`);
    });
  }
  if (rows && unique && !isShapeless(rows)) {
    rules.set('unique', async () => {
      const columns = columnsOf(rows, unique);
      const key = columns.map(({ name }) => sqlName(name));
      const found = await tables.create(
        `FROM ${rows.sql} WHERE NOT (${columns.map(isEmpty).join(' AND ')}) QUALIFY count(*) OVER (PARTITION BY ${key}) > 1 ORDER BY ${key}`,
      );
      return offence(found, (size) => `${size} share their ${listOf(unique, 'and')} with another.`);
    });
  }
  if (code) rules.set('code', () => testCode(tables, code, rows));
  return rules;
}

async function sample(tables: Tables, rows: Table, mask: (text: string) => string): Promise<string> {
  const columns = rows.columns.slice(0, COLUMNS_SHOWN);
  const shown = (text: string) => (text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text);
  const lines = (await readValues(tables, rows, columns, ROWS_SHOWN)).map((row) =>
    row.map((value, at) => `${columns[at]?.name}=${shown(mask(textOf(value))).replace(/\s/g, ' ')}`).join(', '),
  );
  if (rows.rowCount > ROWS_SHOWN) lines.push(`and ${count(rows.rowCount - ROWS_SHOWN, 'more row')}.`);
  return lines.map((line) => `\n  ${line}`).join('');
}

/** Its result is the rows that it was given. If it fails, or is given none, it is the offenders. */
export const check: RunStep<'check', Given> = async (settings, { description, tables, result, log, mask }) => {
  const rows = settings.from === undefined ? undefined : await result(settings.from);
  let offenders: Table | undefined;
  for (const [setting, rule] of rulesOf(settings, rows, tables)) {
    const found = await about(setting, rule);
    if (!found) continue;
    const reason = found.message + (found.rows ? await sample(tables, found.rows, mask) : '');
    const message = description ? `${reason}\nThe rule: ${description}` : reason;
    if (settings.severity !== 'warning')
      throw found.rows ? new FaultWithRows(message, setting, found.rows) : new Fault(message, { setting });
    log('warning', message);
    offenders = found.rows ?? offenders;
  }
  return rows ?? offenders ?? { json: '[]', rowCount: 0 };
};
