import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync, type StatementSync } from 'node:sqlite';
import { fileFault } from '../files/errors';
import { Fault, messageOf } from '../model/problems';
import { MIGRATIONS } from './migrations';

export type Parameter = string | number | null;

const BUSY_TIMEOUT = 30_000;

/** The state's database, which several processes share. */
export class Sqlite {
  private readonly database: DatabaseSync;
  private readonly statements = new Map<string, StatementSync>();

  constructor(private readonly path: string) {
    this.database = this.explaining(() => {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      closeSync(openSync(path, 'a', 0o600));
      const database = new DatabaseSync(path, { timeout: BUSY_TIMEOUT });
      enterWalMode(database);
      database.exec('PRAGMA synchronous = NORMAL');
      return database;
    });
    this.migrate();
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.explaining(() => this.prepared(sql).all(...parameters) as Row[]);
  }

  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.all<Row>(sql, ...parameters)[0];
  }

  run(sql: string, ...parameters: Parameter[]): void {
    this.explaining(() => this.prepared(sql).run(...parameters));
  }

  /** Adds a row, in place of any with the same key. */
  put(table: string, row: Record<string, Parameter>): void {
    const columns = Object.keys(row);
    this.run(`INSERT OR REPLACE INTO ${table} (${columns}) VALUES (${columns.map(() => '?')})`, ...Object.values(row));
  }

  update(table: string, id: string | number, change: Record<string, Parameter>): void {
    const columns = Object.keys(change).map((column) => `${column} = ?`);
    this.run(`UPDATE ${table} SET ${columns} WHERE id = ?`, ...Object.values(change), id);
  }

  updateRun(id: string, change: Record<string, Parameter>): void {
    this.update('runs', id, change);
  }

  get isInTransaction(): boolean {
    return this.database.isTransaction;
  }

  /** Other processes wait until `work` is done. */
  transaction<T>(work: () => T): T {
    if (this.database.isTransaction) return work();
    this.run('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.run('COMMIT');
      return result;
    } finally {
      if (this.database.isTransaction) this.run('ROLLBACK');
    }
  }

  /** The same, and it outlasts a power cut. Inside another transaction, that one decides: SQLite allows no change there. */
  durably(work: () => void): void {
    if (this.database.isTransaction) {
      work();
      return;
    }
    // On a Mac a plain fsync leaves the data in the drive's cache.
    this.database.exec('PRAGMA synchronous = FULL; PRAGMA fullfsync = ON');
    try {
      this.transaction(work);
    } finally {
      this.database.exec('PRAGMA synchronous = NORMAL; PRAGMA fullfsync = OFF');
    }
  }

  close(): void {
    this.database.close();
  }

  private prepared(sql: string): StatementSync {
    return this.statements.getOrInsertComputed(sql, () => this.database.prepare(sql));
  }

  private migrate(): void {
    const version = () => this.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
    if (version() === MIGRATIONS.length) return;
    this.transaction(() => {
      if (version() > MIGRATIONS.length)
        throw new Fault(`${this.path} was written by a newer run-workbook. Update this one.`);
      this.explaining(() =>
        this.database.exec(`${MIGRATIONS.slice(version()).join('')}; PRAGMA user_version = ${MIGRATIONS.length}`),
      );
    });
  }

  private explaining<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      const fault = fileFault(error, 'write', this.path);
      if (fault instanceof Fault) throw fault;
      const message = messageOf(error);
      const elsewhere = 'or set RUN_WORKBOOK_HOME to another folder.';
      if (/full|I\/O/.test(message))
        throw new Fault(
          `cannot write the history in ${this.path}: the disk is full or failing. Free some space, ${elsewhere}`,
        );
      if (/not a database|malformed|readonly|unable to open|locked/.test(message)) {
        throw new Fault(`cannot use the history in ${this.path}: ${message}. Restore that file, ${elsewhere}`);
      }
      throw error;
    }
  }
}

/** This one statement does not wait for a busy database by itself, as when two processes make it at once. */
function enterWalMode(database: DatabaseSync): void {
  for (const deadline = Date.now() + BUSY_TIMEOUT; ;) {
    try {
      database.exec('PRAGMA journal_mode = WAL');
      return;
    } catch (error) {
      if (!/locked/.test(messageOf(error)) || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}
