import type { Table } from '../table';
import type { Tables } from '../tables';
import { assemble } from './assemble';
import { jsonSource } from './json';

const ISO_MOMENT = String.raw`(\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d(:\d\d){0,2})?)?|\d\d:\d\d:\d\d(\.\d+)?)`;
export const IS_ISO_MOMENT = new RegExp(`^${ISO_MOMENT}$`);

/** Text stays text, unless it is a date or time in the ISO form in which scripts are handed those. */
export async function jsonTable(tables: Tables, path: string): Promise<Table> {
  const reading = { tables, settings: {}, log() {} };
  const options = { isLines: path.endsWith('.jsonl'), path: '', encoding: undefined };
  const source = await jsonSource({ path, label: 'the result' }, options, reading);
  const tests = source.hints.map((_, at) => `bool_and(regexp_full_match(#${at + 1}::VARCHAR, '${ISO_MOMENT}'))`);
  const areIso = await tables.row(`SELECT ${tests} FROM ${source.table.sql}`);
  const hints = source.hints.map((own, at) => own && { ...own, notDates: areIso[at] !== true });
  return assemble([{ ...source, hints }], reading);
}
