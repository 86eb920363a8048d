import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import { withFile } from '../../files/errors';
import { existingFile, type LocalFile, localFile } from '../../files/find';
import { makeFolderFor } from '../../files/folders';
import { wholeLines } from '../../files/lines';
import { type Connection, timeoutsOf } from '../../model/connection';
import { Fault } from '../../model/problems';
import { SPELLINGS } from '../../model/tokens/server-spellings';
import type { Table } from '../../tables/table';
import type { Tables } from '../../tables/tables';
import type { Site } from '../connections';
import { refusal } from '../faults';
import { declarationsOf, type Loaded, namesOf, type ServerColumn, shapeOf, targetsOf } from './columns';
import { receive } from './receive';
import { tabbedLines } from './send';
import type { SqlSession, TableName, Target, Work } from './session';
import { settle } from './settle';
import type { Host, HostReply } from './sqlite-host';
import { columnFor, describedColumn, unsettledOf } from './sqlite-types';

const { name: quoted, string: literal } = SPELLINGS.sqlite;

export class Sqlite implements SqlSession {
  readonly dialect = 'sqlite';
  readonly ownsTransaction =
    /^(begin|vacuum|attach|pragma (\w+ \. )?(journal_mode|synchronous|wal_checkpoint|page_size|auto_vacuum|temp_store|foreign_keys(?! [=(] (on|true|yes))))\b/;
  readonly column = columnFor;
  private readonly file: LocalFile;
  private host: ChildProcess | undefined;
  private exited: Promise<unknown> | undefined;
  private answer: ((reply: HostReply | undefined) => void) | undefined;

  constructor(
    private readonly connection: Connection,
    site: Site,
    private readonly mayCreate: boolean,
  ) {
    this.file = localFile(connection.database ?? '', site.folder);
  }

  async open(): Promise<void> {
    const { path, label } = this.file;
    this.host = fork(join(import.meta.dirname, 'sqlite.cjs'), {
      serialization: 'advanced',
      execArgv: [],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.host.on('message', (reply: HostReply) => this.answer?.(reply));
    this.exited = new Promise((resolve) => this.host?.on('exit', resolve).on('error', resolve)).then(() =>
      this.answer?.(undefined),
    );
    if (this.mayCreate) await withFile('write', label, () => makeFolderFor(this.file));
    else await existingFile(this.file);
    await this.ask('open', path, timeoutsOf(this.connection).connect);
  }

  async reset(): Promise<void> {
    await this.ask('open', this.file.path, timeoutsOf(this.connection).connect);
  }

  /** The file's journal undoes what a killed process had begun. */
  async close(): Promise<void> {
    if (this.answer) this.host?.kill('SIGKILL');
    else if (this.host?.connected) this.host.disconnect();
    await this.exited;
  }

  async begin(mayChange: boolean): Promise<void> {
    await this.run(mayChange ? 'BEGIN IMMEDIATE' : 'BEGIN');
  }

  async forbidChanges(): Promise<void> {
    await this.run('PRAGMA query_only = ON');
  }

  async commit(): Promise<void> {
    await this.ask('commit');
  }

  run(sql: string): Promise<number> {
    return this.ask('run', sql);
  }

  values(sql: string): Promise<(string | null)[][]> {
    return this.ask('values', sql);
  }

  /** A declared type binds no value here, so all arrive as text and are typed once they have been seen. */
  async query(sql: string, _outline: string, work: Work): Promise<Table | number> {
    const columns = await this.ask('start', sql);
    if (typeof columns === 'number') return columns;
    const incoming = columns.map(({ name }) => ({ name, kind: 'text' as const }));
    const table = await receive(work.tables, incoming, this.lines());
    const seen = await this.ask('seen');
    return settle(
      table,
      columns.map(({ type }, at) => unsettledOf(type ?? '', seen[at] ?? [])),
      work,
    );
  }

  async target(name: TableName): Promise<Target> {
    const [table = '', schema = 'main'] = name.map(({ text }) => text).reverse();
    const columns = await this.values(
      `SELECT name, type FROM pragma_table_info(${literal(table)}, ${literal(schema)})`,
    );
    const dependents = await this.values(`
      SELECT DISTINCT own.name FROM sqlite_schema own, pragma_foreign_key_list(own.name) link
      WHERE own.type = 'table' AND link."table" = ${literal(table)} COLLATE NOCASE AND own.name <> link."table"
        AND link.on_delete IN ('CASCADE', 'SET NULL', 'SET DEFAULT')`);
    const views = await this.values(
      `SELECT 1 FROM sqlite_schema WHERE type = 'view' AND name = ${literal(table)} COLLATE NOCASE`,
    );
    return {
      isView: views.length > 0,
      sql: `${quoted(schema)}.${quoted(table)}`,
      columns: columns.map(([column, type]) => describedColumn(String(column), type ?? '')),
      dependents: dependents.flat().map(String),
    };
  }

  async stage(table: string, rows: Table, columns: Loaded[], _key: ServerColumn[], tables: Tables): Promise<void> {
    await this.run(`CREATE TEMPORARY TABLE ${table} (${declarationsOf(targetsOf(columns), 'sqlite')})`);
    await this.load(table, rows, columns, tables);
  }

  async load(table: string, rows: Table, columns: Loaded[], tables: Tables): Promise<number> {
    const into = `INSERT INTO ${table} (${namesOf(targetsOf(columns), 'sqlite')})`;
    const kinds = columns.map(({ source, target }) => (target.kind === 'text' ? 'text' : shapeOf(source).kind));
    const changes = async () => Number((await this.values('SELECT total_changes()'))[0]?.[0]);
    const before = await changes();
    let done = 0;
    for await (const lines of wholeLines(tabbedLines(tables, rows, columns, '')))
      done += await this.ask('insert', into, kinds, lines.toString(), done);
    // ON CONFLICT IGNORE passes over rows, and a trigger's changes count too.
    return Math.min(done, (await changes()) - before);
  }

  exactly(value: string): string {
    return `${value} COLLATE BINARY`;
  }

  private async *lines(): AsyncGenerator<string> {
    for (let chunk = await this.ask('lines'); chunk !== ''; chunk = await this.ask('lines')) yield chunk;
  }

  private async ask<Method extends keyof Host>(
    method: Method,
    ...given: Parameters<Host[Method]>
  ): Promise<ReturnType<Host[Method]>> {
    const reply = await new Promise<HostReply | undefined>((resolve) => {
      this.answer = resolve;
      this.host?.send([method, ...given], (error) => error && resolve(undefined));
    });
    this.answer = undefined;
    if (!reply) throw new Fault(`the process that had ${this.file.label} open has ended.`);
    if ('value' in reply) return reply.value as ReturnType<Host[Method]>;
    const wayOut = /is locked/.test(reply.message)
      ? 'Another program is writing to it; connect_timeout waits longer.'
      : '';
    throw refusal(`SQLite, in ${this.file.label}`, reply.message, reply.code, wayOut);
  }
}
