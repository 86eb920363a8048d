import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import { Worker } from 'node:worker_threads';
import type { Kind } from './columns';
import { lineOf, NO_VALUE, textOfField } from './lines';

// This is a process of its own, since nothing but killing one stops a statement of SQLite's driver.

const CHUNK_LENGTH = 1 << 20;

let database: DatabaseSync;
let reading: { rows: Iterator<unknown[]>; seen: Set<string>[] };

const prepared = (sql: string): StatementSync => database.prepare(sql, { readBigInts: true, returnArrays: true });

/** The types of node:sqlite do not follow `returnArrays`. */
const rowsOf = (statement: StatementSync) => statement.iterate() as unknown as IteratorObject<unknown[]>;

function counting(work: () => void): number {
  const total = () => Number(database.prepare('SELECT total_changes() AS total').get()?.total);
  const before = total();
  work();
  return total() - before;
}

function bound(field: string, kind: Kind | undefined): SQLInputValue {
  if (field === NO_VALUE) return null;
  if (kind === 'integer' || kind === 'boolean') return BigInt(field);
  if (kind === 'blob') return Buffer.from(field, 'hex');
  if (kind !== 'double') return textOfField(field);
  if (field.endsWith('nan')) throw new Error('it would store NaN as no value');
  return Number(field.replace('inf', 'Infinity'));
}

export const HOST = {
  open(path: string, timeout: number): void {
    database?.close();
    database = new DatabaseSync(path, { timeout });
  },

  commit(): void {
    if (database.isTransaction) database.exec('COMMIT');
  },

  run: (sql: string): number => counting(() => database.exec(sql)),

  values: (sql: string): (string | null)[][] =>
    Array.from(rowsOf(prepared(sql)), (row) => row.map((value) => (value === null ? null : String(value)))),

  /** Gives the columns with their declared types, or else how many rows it changed. */
  start(sql: string): { name: string; type: string | null }[] | number {
    const statement = prepared(sql);
    const columns = statement.columns().map(({ name, type }) => ({ name, type: type ?? null }));
    if (columns.length === 0) return counting(() => statement.run());
    reading = { rows: rowsOf(statement), seen: columns.map(() => new Set()) };
    return columns;
  },

  /** Empty at the end. */
  lines(): string {
    let chunk = '';
    while (chunk.length < CHUNK_LENGTH) {
      const { done, value: row } = reading.rows.next();
      if (done) break;
      for (let at = 0; at < row.length; at++) if (row[at] !== null) reading.seen[at]?.add(typeof row[at]);
      chunk += lineOf(row);
    }
    return chunk;
  },

  /** By column, the JavaScript types of the values that were read. */
  seen: (): string[][] => reading.seen.map((types) => [...types]),

  insert(into: string, kinds: Kind[], lines: string, rowsBefore: number): number {
    const statement = database.prepare(`${into} VALUES (${kinds.map(() => '?')})`);
    const rows = lines.slice(0, -1).split('\n');
    for (const [index, line] of rows.entries()) {
      try {
        statement.run(...line.split('\t').map((field, at) => bound(field, kinds[at])));
      } catch (error) {
        (error as Error).message += ` in row ${rowsBefore + index + 1} of the result`;
        throw error;
      }
    }
    return rows.length;
  },
};

export type Host = typeof HOST;
export type HostReply = { value: unknown } | { message: string; code: unknown };

process.on('message', ([method, ...given]: [keyof Host, ...never[]]) => {
  try {
    process.send?.({ value: (HOST[method] as (...given: never[]) => unknown)(...given) });
  } catch (error) {
    const { message, errcode } = error as Error & Record<string, unknown>;
    process.send?.({ message, code: errcode });
  }
});

process.on('disconnect', () => database?.close());
// Ctrl-C reaches this process too, but it is for the run to decide what stops.
process.on('SIGINT', () => {});

// If the run is killed, a statement that never ends must not outlive it.
const WATCH = `setInterval(() => { try { process.kill(${process.ppid}, 0) } catch { process.kill(process.pid, 'SIGKILL') } }, 1000)`;
setImmediate(() => new Worker(WATCH, { eval: true }).unref());
