import type { DuckDBConnection, DuckDBResult, DuckDBValue } from '@duckdb/node-api';
import { discard } from '../files/folders';
import { messageOf } from '../model/problems';
import { sqlName, sqlString } from '../model/tokens/sql-renderer';
import type { Database } from './database';
import type { DeferredTables } from './deferred';
import { QueryFault } from './query-fault';
import type { Column, Table } from './table';

/** DuckDB takes `*`, `?` and `[` in a path for wildcards. */
export const sqlPath = (path: string): string => sqlString(path.replace(/[*?[]/g, '[$&]'));

export const parquetScan = (path: string): string => `read_parquet(${sqlPath(path)}, hive_partitioning = false)`;

/** Dictionaries are given up early, as building large ones is most of the cost. */
export const QUICK_PARQUET = 'FORMAT parquet, DICTIONARY_SIZE_LIMIT 1000, WRITE_BLOOM_FILTER false';

/** SQL for the rows with each one's index as `position`, and its values as `c0`, `c1`, …, whatever the columns are called. */
export function numbered({ sql, columns, file }: Table): string {
  const [position, rows] = file ? ['file_row_number', parquetScan(file)] : ['rowid', sql];
  return `(SELECT ${position} AS position, * FROM ${rows} AS renamed(${columns.map((_, at) => `c${at}`)}))`;
}

export const columnsOf = (result: DuckDBResult): Column[] =>
  result.columnTypes().map((type, index) => ({ name: result.columnName(index), type: type.alias ?? type.toString() }));

/** The run's database, as one piece of work sees it. */
export class Tables {
  constructor(
    private readonly database: Database,
    readonly signal: AbortSignal,
    private readonly made = { names: [] as string[], files: [] as string[] },
  ) {}

  get deferred(): DeferredTables {
    return this.database.deferred;
  }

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
    for (const path of files.splice(0)) discard(path);
    const drops = names
      .splice(0)
      .map(sqlName)
      .filter((sql) => this.deferred.forget(sql))
      .map((sql) => `DROP TABLE IF EXISTS ${sql}`);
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

  private async connectFor<T>(sql: string, work: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
    await this.deferred.makeThoseIn(sql);
    return this.connect(work);
  }

  async run(sql: string): Promise<void> {
    await this.connectFor(sql, (connection) => connection.run(sql));
  }

  rows(sql: string): Promise<DuckDBValue[][]> {
    return this.connectFor(sql, async (connection) => (await connection.runAndReadAll(sql)).getRows());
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
    return this.connectFor(query, async (connection) => {
      const made = await connection.runAndReadAll(`CREATE TABLE ${sql} AS (${query}\n)`);
      const counted = made.getRows()[0] ?? (await connection.runAndReadAll(`SELECT count(*) FROM ${sql}`)).getRows()[0];
      return { sql, columns: columnsOf(await connection.run(`FROM ${sql} LIMIT 0`)), rowCount: Number(counted?.[0]) };
    });
  }

  createEmpty(columns: Column[]): Promise<Table> {
    return this.create(`SELECT ${columns.map(({ name, type }) => `NULL::${type} AS ${sqlName(name)}`)} LIMIT 0`);
  }

  /** As `create`, for many rows of plain types. They go straight into a file, which the history then keeps as it is. */
  async createInFile(query: string): Promise<Table> {
    const [sql, file] = [sqlName(this.database.uniqueName('rows')), this.scratchFile('.parquet')];
    const [rowCount] = await this.row(`COPY (${query}) TO ${sqlString(file)} (${QUICK_PARQUET})`);
    const view = `CREATE VIEW ${sql} AS FROM ${parquetScan(file)}; FROM ${sql} LIMIT 0`;
    const columns = columnsOf(await this.connect((connection) => connection.run(view)));
    return { sql, columns, rowCount: Number(rowCount), file };
  }

  /** Names a table that is made only once a statement needs it. */
  defer(query: string, stem?: string): string {
    const sql = sqlName(this.newName(stem));
    this.deferred.add(sql, query);
    return sql;
  }

  async drop({ sql, file }: Table): Promise<void> {
    if (file) discard(file);
    else if (this.deferred.forget(sql)) await this.run(`DROP TABLE ${sql}`);
  }
}
