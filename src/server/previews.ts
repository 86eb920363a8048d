import pLimit from 'p-limit';
import type { ResultColumn, ResultPage } from '../model/api/replies';
import { sqlName } from '../model/tokens/sql-renderer';
import { textOf } from '../model/value';
import type { RunRecord } from '../store/run-record';
import type { Store } from '../store/store';
import { Database } from '../tables/database';
import { type FileRows, Result } from '../tables/result';
import { isNested, scalarType, type Table } from '../tables/table';
import type { Tables } from '../tables/tables';
import { findColumn, readValues } from '../tables/values';

const IDLE_MS = 60_000;
const LONGEST_TEXT = 2000;

export interface Stored {
  run: RunRecord;
  rows: FileRows;
}

export interface Opened {
  tables: Tables;
  table: Table;
  close(): void;
}

export interface Paging {
  offset: number;
  limit: number;
  sort: string | undefined;
  isDescending: boolean;
}

export async function openResult(store: Store, { run, rows }: Stored): Promise<Opened> {
  const database = new Database(run.zone, store.scratch);
  try {
    const tables = database.tables();
    return { tables, table: await new Result(rows, tables).table(), close: () => database.close() };
  } catch (error) {
    database.close();
    throw error;
  }
}

const shortened = (text: string): string => (text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text);

async function describe({ tables, table }: Opened): Promise<ResultColumn[]> {
  const measures = table.columns.flatMap(({ name, type }) => [
    `count(${type === 'VARCHAR' ? `nullif(${sqlName(name)}, '')` : sqlName(name)})`,
    ...['min', 'max'].map((end) => (isNested(type) ? 'NULL' : `${end}(${sqlName(name)})::VARCHAR`)),
  ]);
  const found = await tables.row(`SELECT ${measures} FROM ${table.sql}`);
  const textAt = (at: number) => (found[at] === null ? null : shortened(String(found[at])));
  return table.columns.map(({ name, type }, at) => ({
    name,
    type,
    kind: scalarType(type),
    empty: table.rowCount - Number(found[at * 3]),
    min: textAt(at * 3 + 1),
    max: textAt(at * 3 + 2),
  }));
}

/** Pages through stored results. The last one stays loaded for a while, as its next page is likely to be asked for. */
export class Previews {
  private readonly inTurn = pLimit(1);
  private last: (Opened & { path: string; columns?: ResultColumn[] }) | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly store: Store) {}

  page(stored: Stored, { offset, limit, sort, isDescending }: Paging): Promise<ResultPage> {
    return this.inTurn(async () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.close(), IDLE_MS).unref();
      if (this.last?.path !== stored.rows.path) this.drop();
      this.last ??= { ...(await openResult(this.store, stored)), path: stored.rows.path };
      this.last.columns ??= await describe(this.last);
      const { tables, table, columns } = this.last;
      const order =
        sort &&
        `ORDER BY ${sqlName(findColumn(table, sort).name)} ${isDescending ? 'DESC' : ''} NULLS LAST, row_number() OVER ()`;
      const sql = `(FROM ${table.sql} ${order ?? ''} LIMIT ${limit} OFFSET ${offset})`;
      const values = await readValues(tables, { sql, columns: table.columns }, table.columns, limit);
      const rows = values.map((row) => row.map((value) => value && shortened(textOf(value))));
      return { run: stored.run.id, offset, rowCount: table.rowCount, columns, rows };
    });
  }

  close(): Promise<void> {
    return this.inTurn(() => this.drop());
  }

  private drop(): void {
    this.last?.close();
    this.last = undefined;
  }
}
