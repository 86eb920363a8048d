import { Worker } from 'node:worker_threads';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import type { Kind } from './columns';
import { lineOf, NO_VALUE, textOfField } from './lines';

// This is a process of its own, since nothing but killing one stops a statement of SQLite's driver.

const CHUNK_LENGTH = 1 << 20;

let database: DatabaseSyncInstance;
/** The driver frees a statement that nothing holds on to, even while its rows are being read. */
let reading: { statement: StatementSyncInstance; rows: Iterator<unknown[]>; seen: Set<string>[]; isMarked: boolean };

function prepared(sql: string): StatementSyncInstance {
  const statement = database.prepare(sql);
  statement.setReadBigInts(true);
  statement.setReturnArrays(true);
  return statement;
}

function counting(work: () => void): number {
  const total = () => Number(prepared('SELECT total_changes()').get()[0]);
  const before = total();
  work();
  return total() - before;
}

/** The driver ends a text at a NUL, so a query hands such a one over as this mark and its bytes in hexadecimal. */
const MARK = '\x01';

/** Undefined for a statement that cannot stand inside a query. */
function withNulsMarked(sql: string, width: number): StatementSyncInstance | undefined {
  const names = Array.from({ length: width }, (_, at) => `c${at}`);
  const values = names.map(
    (name) =>
      `iif(typeof(${name}) = 'text' AND (instr(${name}, char(0)) OR unicode(${name}) = 1), char(1) || hex(${name}), ${name})`,
  );
  try {
    // The OFFSET has each of the query's expressions worked out once.
    return prepared(
      `WITH run_workbook_rows(${names}) AS (SELECT * FROM (${sql}\n) LIMIT -1 OFFSET 0) SELECT ${values} FROM run_workbook_rows`,
    );
  } catch {
    return undefined;
  }
}

const unmarked = (value: unknown): unknown =>
  typeof value === 'string' && value[0] === MARK ? Buffer.from(value.slice(1), 'hex').toString() : value;

/** The driver would also bind a text only up to a NUL, and a tiny number as 0. Those go as bytes, to be cast. */
function bound(field: string, kind: Kind | undefined): unknown {
  if (field === NO_VALUE) return null;
  if (kind === 'integer' || kind === 'boolean') return BigInt(field);
  if (kind === 'blob') return Buffer.from(field, 'hex');
  if (kind !== 'double') return field.includes('\\0') ? Buffer.from(textOfField(field)) : textOfField(field);
  if (field.endsWith('nan')) throw new Error('it would store NaN as no value');
  const number = Number(field.replace('inf', 'Infinity'));
  return number > 0 && number < Number.EPSILON ? Buffer.from(field) : number;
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
    prepared(sql)
      .all()
      .map((row: unknown[]) => row.map((value) => (value === null ? null : String(value)))),

  /** Gives the columns with their declared types, or else how many rows it changed. */
  start(sql: string): { name: string; type: string | null }[] | number {
    const statement = prepared(sql);
    const columns = statement.columns().map(({ name, type }) => ({ name, type: type ?? null }));
    if (columns.length === 0) return counting(() => statement.run());
    const marked = withNulsMarked(sql, columns.length);
    const used = marked ?? statement;
    reading = { statement: used, rows: used.iterate(), seen: columns.map(() => new Set()), isMarked: Boolean(marked) };
    return columns;
  },

  /** Empty at the end. */
  lines(): string {
    let chunk = '';
    while (chunk.length < CHUNK_LENGTH) {
      const { done, value: row } = reading.rows.next();
      if (done) break;
      for (let at = 0; at < row.length; at++) if (row[at] !== null) reading.seen[at]?.add(typeof row[at]);
      chunk += lineOf(reading.isMarked ? row.map(unmarked) : row);
    }
    return chunk;
  },

  /** By column, the JavaScript types of the values that were read. */
  seen: (): string[][] => reading.seen.map((types) => [...types]),

  insert(into: string, kinds: Kind[], lines: string, rowsBefore: number): number {
    const isCast = (value: unknown, at: number) => value instanceof Buffer && kinds[at] !== 'blob';
    const statementFor = (values: unknown[]) => {
      const slots = values.map((value, at) =>
        isCast(value, at) ? `CAST(? AS ${kinds[at] === 'double' ? 'REAL' : 'TEXT'})` : '?',
      );
      return database.prepare(`${into} VALUES (${slots})`);
    };
    const usual = statementFor(kinds);
    const rows = lines.slice(0, -1).split('\n');
    for (const [index, line] of rows.entries()) {
      try {
        const values = line.split('\t').map((field, at) => bound(field, kinds[at]));
        (values.some(isCast) ? statementFor(values) : usual).run(...values);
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
    const { message, sqliteCodeName, errcode } = error as Error & Record<string, unknown>;
    process.send?.({ message, code: sqliteCodeName ?? errcode });
  }
});

process.on('disconnect', () => database?.close());
// Ctrl-C reaches this process too, but it is for the run to decide what stops.
process.on('SIGINT', () => {});

// If the run is killed, a statement that never ends must not outlive it.
const WATCH = `setInterval(() => { try { process.kill(${process.ppid}, 0) } catch { process.kill(process.pid, 'SIGKILL') } }, 1000)`;
setImmediate(() => new Worker(WATCH, { eval: true }).unref());
