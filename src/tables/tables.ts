import { rmSync } from 'node:fs';
import type { DuckDBConnection, DuckDBValue } from '@duckdb/node-api';
import { messageOf } from '../model/problems';
import { sqlName, sqlString } from '../model/tokens/sql-renderer';
import type { Database } from './database';
import { QueryFault } from './query-fault';
import type { Table } from './table';

/** DuckDB takes `*`, `?` and `[` in a path for wildcards. */
export const sqlPath = (path: string): string => sqlString(path.replace(/[*?[]/g, '[$&]'));

/** The run's database, as one piece of work sees it. */
export class Tables {
  constructor(
    private readonly database: Database,
    readonly signal: AbortSignal,
    private readonly made = { names: [] as string[], files: [] as string[] },
  ) {}

  /** The same, for work that stops when `signal` says so. */
  until(signal: AbortSignal): Tables {
    return new Tables(this.database, signal, this.made);
  }

  /** The same, for work whose tables and files are to be discarded together. */
  apart(): Tables {
    return new Tables(this.database, this.signal);
  }

  async discard(): Promise<void> {
    const { names, files } = this.made;
    for (const path of files.splice(0)) rmSync(path, { force: true });
    const drops = names.splice(0).map((name) => `DROP TABLE IF EXISTS ${sqlName(name)}`);
    if (drops.length > 0) await this.run(drops.join(';'));
  }

  /** Lets the run use more memory from now on, for work that does more than pass rows through. */
  makeRoom(): void {
    this.database.makeRoom();
  }

  newName(stem = 'rows'): string {
    const name = this.database.uniqueName(stem);
    this.made.names.push(name);
    return name;
  }

  /** The path of a file that is removed when the run ends. */
  scratchFile(extension = ''): string {
    const path = this.database.scratchFile() + extension;
    this.made.files.push(path);
    return path;
  }

  async connect<T>(work: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
    try {
      return await this.database.withConnection(this.signal, work);
    } catch (error) {
      this.signal.throwIfAborted();
      throw QueryFault.from(messageOf(error)) ?? error;
    }
  }

  async run(sql: string): Promise<void> {
    await this.connect((connection) => connection.run(sql));
  }

  rows(sql: string): Promise<DuckDBValue[][]> {
    return this.connect(async (connection) => (await connection.runAndReadAll(sql)).getRows());
  }

  async row(sql: string): Promise<DuckDBValue[]> {
    return (await this.rows(sql))[0] ?? [];
  }

  /** The index of the first row for which the condition holds. */
  async firstRow(table: Table, condition: string): Promise<number | undefined> {
    const numbered = `SELECT row_number() OVER () - 1 AS position, ${condition} AS found FROM ${table.sql}`;
    const [position] = await this.row(`SELECT #1 FROM (${numbered}) WHERE #2 LIMIT 1`);
    return position === undefined ? undefined : Number(position);
  }

  /** Makes a table of a query's rows. The query's lines keep their numbers in an error. */
  create(query: string, stem?: string): Promise<Table> {
    const sql = sqlName(this.newName(stem));
    return this.connect(async (connection) => {
      const made = await connection.runAndReadAll(`CREATE TABLE ${sql} AS (${query}\n)`);
      const counted = made.getRows()[0] ?? (await connection.runAndReadAll(`SELECT count(*) FROM ${sql}`)).getRows()[0];
      const empty = await connection.run(`FROM ${sql} LIMIT 0`);
      const columns = empty.columnTypes().map((type, index) => ({
        name: empty.columnName(index),
        type: type.alias ?? type.toString(),
      }));
      return { sql, columns, rowCount: Number(counted?.[0]) };
    });
  }

  drop(table: Table): Promise<void> {
    return this.run(`DROP TABLE ${table.sql}`);
  }
}
