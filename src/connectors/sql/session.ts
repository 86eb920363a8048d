import type { LogLevel } from '../../model/events';
import type { ServerDialect } from '../../model/tokens/sql-scanner';
import type { Table } from '../../tables/table';
import type { Tables } from '../../tables/tables';
import type { Session } from '../connections';
import type { Kind, Loaded, ServerColumn, Shape } from './columns';

export interface Work {
  tables: Tables;
  log(level: LogLevel, message: string): void;
}

/** A name as it was written: a schema, if there is one, and a table. */
export type TableName = { text: string; isQuoted: boolean }[];

export interface Target {
  /** How SQL names it. */
  sql: string;
  /** None if there is no such table. */
  columns: ServerColumn[];
  /** Tables whose rows would go, or change, if its own were deleted. */
  dependents: string[];
  isView: boolean;
}

/** What each kind of SQL server does in its own way. */
export interface SqlSession extends Session {
  readonly dialect: ServerDialect;
  /** Statements that cannot be part of a transaction, or that bring their own. */
  readonly ownsTransaction: RegExp;
  /** Statements that commit what came before them. */
  readonly commitsAtOnce?: RegExp;

  /** Each step begins with one of these two. */
  begin(mayChange: boolean): Promise<void>;
  withoutTransaction?(): Promise<void>;
  /** From now on, only temporary tables can change. */
  forbidChanges(): Promise<void>;
  commit(): Promise<void>;

  /** Gives how many rows were changed. */
  run(sql: string): Promise<number>;
  /** For a few rows, as text. */
  values(sql: string): Promise<(string | null)[][]>;
  /** One statement's rows, or else how many it changed. */
  query(sql: string, outline: string, work: Work): Promise<Table | number>;

  /** What the server has warned of since the last call. */
  takeWarnings?(): string[];

  /** Keeps other runs from writing the table until this step has ended, and looks at it. */
  target(name: TableName): Promise<Target>;
  /** The column that it would make for such values. */
  column(name: string, shape: Shape, isKey: boolean): ServerColumn;
  /** Makes a temporary table of the rows. */
  stage(table: string, rows: Table, columns: Loaded[], key: ServerColumn[], tables: Tables): Promise<void>;
  /** Gives how many rows the table took. */
  load(table: string, rows: Table, columns: Loaded[], tables: Tables): Promise<number>;
  /** SQL for a value that equals only the very same one, whatever the column's collation. */
  exactly(value: string, kind: Kind): string;
}

/** It is to be a query, and so gives rows. */
export const givesRows = (outline: string): boolean => /^(\( )*(select|with|values|table)\b/.test(outline);
