import { appendFileSync, createReadStream, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { sqlName } from '../model/tokens/sql-renderer';
import { literalsOf } from './one-row';
import { Result } from './result';
import { stackRows } from './stack';
import type { Tables } from './tables';

const BUFFER_LENGTH = 1 << 16;
const MOST_WAITING = 500;

/** How far a collector had got. */
interface Mark {
  results: number;
  rows: number;
  bytes: number;
}

const START: Mark = { results: 0, rows: 0, bytes: 0 };

/** Gathers one step's results from the rounds of a loop, in order, and outside JavaScript's memory. */
export class Collector {
  private readonly now = { ...START };
  private taken = START;
  private readonly file: string;
  private buffer = '';
  /** One table for each set of columns and types, with a column that says which result each row is from. */
  private readonly shapes = new Map<string, string>();
  /** Single rows that are yet to go into those tables, many at a time. */
  private readonly waiting = new Map<string, string[]>();
  private readonly order: string;

  constructor(private readonly tables: Tables) {
    this.file = tables.scratchFile('.jsonl');
    this.order = sqlName(tables.newName());
  }

  async add(result: Result): Promise<void> {
    const { given, rowCount } = result;
    const line = result.line();
    const isLines = line !== undefined || ('path' in given && given.path.endsWith('.jsonl'));
    if (!isLines || this.shapes.size > 0) {
      if (this.shapes.size === 0) await this.turnLinesIntoTables();
      if (!isLines || rowCount > 0) await this.addTable(result, this.now.results);
    } else if ('path' in given) this.addLines(readFileSync(given.path, 'utf8'));
    else if (rowCount > 0) this.addLines(`${line}\n`);
    this.now.results++;
    this.now.rows += rowCount;
  }

  /** Undefined if no round gave a result. */
  all(): Promise<Result | undefined> {
    return this.since(START, this.tables);
  }

  /** What has been added since the last call, held in `tables`. */
  news(tables: Tables): Promise<Result | undefined> {
    const mark = this.taken;
    this.skipNews();
    return this.since(mark, tables);
  }

  skipNews(): void {
    this.taken = { ...this.now };
  }

  private addLines(lines: string): void {
    this.buffer += lines;
    this.now.bytes += Buffer.byteLength(lines);
    if (this.buffer.length > BUFFER_LENGTH) this.flush();
  }

  private flush(): void {
    appendFileSync(this.file, this.buffer);
    this.buffer = '';
  }

  private async lines(from: Mark, to: Mark, tables: Tables): Promise<Result> {
    this.flush();
    const path = tables.scratchFile('.jsonl');
    await writeFile(
      path,
      to.rows > from.rows ? createReadStream(this.file, { start: from.bytes, end: to.bytes - 1 }) : '',
    );
    return new Result({ path, rowCount: to.rows - from.rows }, tables);
  }

  /** A step's results change form when its type was edited before the loop was resumed. */
  private async turnLinesIntoTables(): Promise<void> {
    for (const [from, to] of [
      [START, this.taken],
      [this.taken, this.now],
    ] as const)
      if (to.rows > from.rows) await this.addTable(await this.lines(from, to, this.tables), from.results);
  }

  private async addTable(result: Result, position: number): Promise<void> {
    const { sql, columns, texts } = await result.table();
    const shape = JSON.stringify(columns);
    const rows = `SELECT *, ${position}::BIGINT AS ${this.order} FROM ${sql}`;
    const table = this.shapes.get(shape);
    if (!table) this.shapes.set(shape, (await this.tables.create(rows)).sql);
    else if (texts) {
      const waiting = this.waiting.getOrInsert(table, []);
      if (waiting.push(`(${literalsOf({ columns, texts })}, ${position})`) >= MOST_WAITING) await this.insertWaiting();
    } else {
      await this.insertWaiting();
      await this.tables.run(`INSERT INTO ${table} ${rows}`);
    }
  }

  private async insertWaiting(): Promise<void> {
    const inserts = [...this.waiting].map(([table, rows]) => `INSERT INTO ${table} VALUES ${rows}`);
    this.waiting.clear();
    if (inserts.length > 0) await this.tables.run(inserts.join(';'));
  }

  private async since(mark: Mark, tables: Tables): Promise<Result | undefined> {
    const { now, order } = this;
    if (now.results === mark.results) return undefined;
    if (this.shapes.size === 0) return this.lines(mark, now, tables);
    await this.insertWaiting();
    const queries = [...this.shapes.values()].map((table) => `FROM ${table} WHERE ${order} >= ${mark.results}`);
    const rows =
      queries.length === 1
        ? queries[0]
        : `FROM ${(await stackRows(tables, queries)).sql} ORDER BY ${order}, row_number() OVER ()`;
    return new Result(await tables.create(`SELECT * EXCLUDE (${order}) ${rows}`), tables);
  }
}
