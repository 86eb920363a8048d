import { mkdtempSync } from 'node:fs';
import { availableParallelism, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import pLimit from 'p-limit';
import { discard } from '../files/folders';
import { messageOf } from '../model/problems';
import { sqlString } from '../model/tokens/sql-renderer';
import { DeferredTables } from './deferred';
import { Tables } from './tables';

/** Each running query holds one of Node's pool threads, and files and zlib need one too. */
const MOST_QUERIES = Math.max(2, (Number(process.env.UV_THREADPOOL_SIZE) || 4) - 1);
const inPool = pLimit(MOST_QUERIES);

/**
 * In MiB. What does not fit goes to disk, which costs little for rows that only pass through, and more for a join or
 * a sort. A run gets the last only when something that cannot go to disk has run out of room.
 */
function memoryLimits(): { lean: number; roomy: number; most: number } {
  const most = Math.floor(Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY) / 2 ** 21);
  return { lean: Math.min(most, 220), roomy: Math.min(most, 300 * availableParallelism()), most };
}

const newInstance = (): Promise<DuckDBInstance> =>
  DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    // It turns an IN of five values or more into a join, which shuffles the rows.
    disabled_optimizers: 'in_clause',
    memory_limit: `${memoryLimits().lean}MiB`,
  });

const early: Promise<DuckDBInstance>[] = [];

/** Starts the first database's DuckDB now, on another thread, as that takes as long as reading a workbook. */
export const startDatabaseEarly = (): void => void early.push(newInstance());

const isOutOfMemory = (error: unknown): boolean => messageOf(error).startsWith('Out of Memory Error');

/** One run's DuckDB, and a private folder for what does not fit in memory. Both are made when they are first needed. */
export class Database {
  readonly deferred = new DeferredTables((sql) => this.tables().connect((connection) => connection.run(sql)));
  private names = 0;
  private readonly idle: DuckDBConnection[] = [];
  /** One run must leave threads for the others. */
  private readonly inTurn = pLimit(Math.min(3, MOST_QUERIES - 1));
  private starting: Promise<DuckDBInstance> | undefined;
  private instance: DuckDBInstance | undefined;
  private folder: string | undefined;
  private readonly limits = memoryLimits();
  private readonly memory = { wanted: this.limits.lean, asked: this.limits.lean, set: Promise.resolve() };

  constructor(
    private readonly zone: string,
    private readonly scratchParent = tmpdir(),
  ) {}

  private get scratch(): string {
    this.folder ??= mkdtempSync(join(this.scratchParent, 'run-workbook-'));
    return this.folder;
  }

  private async start(): Promise<DuckDBInstance> {
    const instance = await (early.pop() ?? newInstance());
    this.instance = instance;
    const connection = await instance.connect();
    await connection.run(`
      SET GLOBAL ieee_floating_point_ops = false; SET GLOBAL TimeZone = ${sqlString(this.zone)};
      SET GLOBAL temp_directory = ${sqlString(join(this.scratch, 'spill'))}; SET GLOBAL max_temp_directory_size = '200GiB'`);
    this.idle.push(connection);
    return instance;
  }

  /** A way in whose work stops when `signal` says so. */
  tables(signal: AbortSignal = new AbortController().signal): Tables {
    return new Tables(this, signal);
  }

  uniqueName(stem: string): string {
    return `${stem}#${++this.names}`;
  }

  scratchFile(): string {
    return join(this.scratch, String(++this.names));
  }

  makeRoom(): void {
    this.memory.wanted = Math.max(this.memory.wanted, this.limits.roomy);
  }

  /** `work` may be run twice, so a failure of it must leave nothing behind. */
  withConnection<T>(signal: AbortSignal, work: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
    return this.inTurn(() =>
      inPool(async () => {
        this.starting ??= this.start();
        const instance = await this.starting;
        const connection = this.idle.pop() ?? (await instance.connect());
        let repeating: NodeJS.Timeout | undefined;
        // An interrupt is lost on a query that has not started yet, so it is repeated until the query ends.
        const interrupt = () => {
          repeating = setInterval(() => connection.interrupt(), 10);
        };
        try {
          signal.throwIfAborted();
          signal.addEventListener('abort', interrupt, { once: true });
          return await this.withRoom(connection, work);
        } finally {
          signal.removeEventListener('abort', interrupt);
          clearInterval(repeating);
          if (signal.aborted) connection.closeSync();
          else this.idle.push(connection);
        }
      }),
    );
  }

  private async withRoom<T>(
    connection: DuckDBConnection,
    work: (connection: DuckDBConnection) => Promise<T>,
  ): Promise<T> {
    const { memory, limits } = this;
    const { wanted } = memory;
    // One after another, so that a lower limit never follows a higher.
    if (memory.asked < wanted) memory.set = memory.set.then(() => this.setLimit(wanted));
    memory.asked = wanted;
    await memory.set;
    try {
      return await work(connection);
    } catch (error) {
      if (!isOutOfMemory(error) || wanted === limits.most) throw error;
      memory.wanted = limits.most;
      return this.withRoom(connection, work);
    }
  }

  private async setLimit(mebibytes: number): Promise<void> {
    const connection = await (this.instance as DuckDBInstance).connect();
    await connection.run(`SET GLOBAL memory_limit = '${mebibytes}MiB'`).finally(() => connection.closeSync());
  }

  close(): void {
    for (const connection of this.idle.splice(0)) connection.closeSync();
    this.instance?.closeSync();
    if (this.folder) discard(this.folder);
  }
}
