import { hash } from 'node:crypto';
import { Fault } from '../model/problems';
import { sqlName } from '../model/tokens/sql-renderer';
import { asQuery, isQuery } from '../model/tokens/sql-rules';
import { textOf, type Value } from '../model/value';
import { oneRowTable, queryOneRow } from './one-row';
import { QueryFault } from './query-fault';
import { refuseHiddenRounding } from './rounding';
import { isNested, narrowerTypes, scalarType, type Table } from './table';
import type { Tables } from './tables';
import { guarded, unguarded, wholeValue } from './values';

/** Gives a column the type that later steps and Parquet handle exactly, if its values allow. */
async function narrow(tables: Tables, table: Table): Promise<void> {
  for (const column of table.columns) {
    for (const type of narrowerTypes(column.type)) {
      try {
        await tables.run(`ALTER TABLE ${table.sql} ALTER ${sqlName(column.name)} TYPE ${type}`);
        column.type = type;
        break;
      } catch (error) {
        if (!(error instanceof QueryFault && error.original.startsWith('Conversion'))) throw error;
      }
    }
  }
}

/** `value` stands in for the columns of a result that names none. */
function explainMissingColumns(error: unknown): never {
  if (error instanceof QueryFault && /(Nearest columns:|Candidate bindings: :) "value"(\.|$)/.test(error.message))
    error.message +=
      ' A script that returns no rows names no columns: give this step the condition (select count(*) from ${step_NAME}) > 0.';
  throw error;
}

/** Runs a query that the user wrote. */
export async function runQuery(tables: Tables, query: string, stem?: string): Promise<Table> {
  const row = await queryOneRow(tables, query);
  if (row) {
    await refuseHiddenRounding(tables, query);
    return oneRowTable(tables, row, stem);
  }
  tables.makeRoom();
  const table = await tables.create(query, stem).catch(explainMissingColumns);
  await refuseHiddenRounding(tables, query);
  await narrow(tables, table);
  return table;
}

/** The value of an expression or a query that the user wrote. */
export async function evaluate(tables: Tables, sql: string, label: string): Promise<Value> {
  const query = asQuery(sql);
  if (!isQuery(sql)) {
    // Most are plain, and a loop evaluates them in every round, so they are spared the making of a table.
    const [type, text] = await tables.row(`SELECT typeof(#1), ${guarded('#1::VARCHAR')} FROM (${query})`);
    await refuseHiddenRounding(tables, query);
    if (text === null) return null;
    if (!isNested(String(type))) return { type: scalarType(String(type)), text: unguarded(text), fromData: true };
  }
  return wholeValue(tables, await runQuery(tables, query), label);
}

/** An empty value is not true. */
export function isTrue(value: Value): boolean {
  if (value !== null && value.type !== 'boolean' && !/^[01]$/.test(textOf(value)))
    throw new Fault(`the condition gives a ${value.type}, not true or false. Compare it with something.`);
  return ['true', '1'].includes(textOf(value));
}

export const holds = async (tables: Tables, condition: string): Promise<boolean> =>
  isTrue(await evaluate(tables, condition, 'the condition'));

/** The companion checks a whole workbook after each edit, and nearly all of its queries are as they were. */
const parsed = new Set<string>();
const MOST_REMEMBERED = 20_000;

/** Throws if DuckDB cannot parse the query. Nothing is run. */
export async function checkSyntax(tables: Tables, query: string): Promise<void> {
  const mark = hash('sha1', query, 'base64');
  if (parsed.has(mark)) return;
  await tables.connect(async (connection) => {
    await connection.extractStatements(query);
    await connection.extractStatements(`CREATE TABLE result AS (${query}\n)`).catch(() => {
      throw new Fault('SQL over results must be a query. Start it with SELECT, WITH or FROM.');
    });
  });
  if (parsed.size >= MOST_REMEMBERED) parsed.clear();
  parsed.add(mark);
}
