import { setImmediate as nextTurn } from 'node:timers/promises';
import { DuckDBDataChunk } from '@duckdb/node-api';
import duckdb from '@duckdb/node-bindings';
import { MS_PER_DAY } from '../../model/cells/serial-dates';
import { sqlName } from '../../model/tokens/sql-renderer';
import { type Cells, cellRun, Kind } from '../cells';
import { type Column, scaleOf, type Table } from '../table';
import type { Tables } from '../tables';

const CHUNK_ROWS = 2048;
/** DuckDB keeps a string of up to 12 bytes inside its 16-byte slot, after its length. */
const INLINE_BYTES = 12;

/** `number` is the sheet's. In a VARCHAR column, every cell must be text. */
export type CellsToLoad = Column & { number: number };

/** One chunk of one column in DuckDB's own layout, filled here and copied over in one call. */
class Vector {
  private readonly data = new ArrayBuffer(CHUNK_ROWS * 16);
  private readonly bytes = new Uint8Array(this.data);
  private readonly int32 = new Int32Array(this.data);
  private readonly float64 = new Float64Array(this.data);
  private readonly validity = new Uint8Array(CHUNK_ROWS / 8);
  private readonly run = cellRun(CHUNK_ROWS);
  private readonly longTexts: [number, Uint8Array][] = [];

  constructor(private readonly cells: Cells) {}

  load(target: duckdb.Vector, { type, number }: CellsToLoad, rows: number[]): void {
    const { kinds, values } = this.cells.gather(number, rows, this.run);
    const { validity } = this;
    validity.fill(0xff);
    for (let at = kinds.indexOf(Kind.blank); at >= 0 && at < rows.length; at++)
      if (kinds[at] === Kind.blank) validity[at >> 3] = (validity[at >> 3] as number) & ~(1 << (at & 7));
    const width = this.fill(type, values, kinds);
    duckdb.copy_data_to_vector(target, 0, this.data, 0, rows.length * width);
    duckdb.vector_ensure_validity_writable(target);
    duckdb.copy_data_to_vector_validity(target, 0, this.validity.buffer, 0, this.validity.length);
    for (const [at, text] of this.longTexts.splice(0)) duckdb.vector_assign_string_element_len(target, at, text);
  }

  /** Gives the bytes that each value takes. */
  private fill(type: string, values: Float64Array, kinds: Uint8Array): number {
    const { length } = values;
    switch (type) {
      case 'BOOLEAN':
        this.bytes.set(values);
        return 1;
      case 'DOUBLE':
        this.float64.set(values);
        return 8;
      case 'DATE':
        for (let at = 0; at < length; at++) this.int32[at] = (values[at] as number) / MS_PER_DAY;
        return 4;
      case 'BIGINT':
      case 'TIME':
      case 'TIMESTAMP': {
        const factor = type === 'BIGINT' ? 1 : 1000;
        for (let at = 0; at < length; at++) this.putInteger(2 * at, values[at] as number, factor);
        return 8;
      }
      case 'VARCHAR':
        this.bytes.fill(0);
        for (let at = 0; at < length; at++) if (kinds[at] !== Kind.blank) this.putText(at, values[at] as number);
        return 16;
      default: {
        const factor = 10 ** (scaleOf(type) ?? 0);
        for (let at = 0; at < length; at++) this.putWideInteger(4 * at, Math.round((values[at] as number) * factor));
        return 16;
      }
    }
  }

  /** `value × factor` as two 32-bit words, since the product may be more than a double holds exactly. */
  private putInteger(word: number, value: number, factor: number): void {
    const high = Math.floor(value / 2 ** 32);
    const low = (value - high * 2 ** 32) * factor;
    this.int32[word] = low;
    this.int32[word + 1] = high * factor + Math.floor(low / 2 ** 32);
  }

  private putWideInteger(word: number, value: number): void {
    this.putInteger(word, value, 1);
    this.int32[word + 2] = this.int32[word + 3] = value < 0 ? -1 : 0;
  }

  private putText(at: number, reference: number): void {
    const { bytes, offsets } = reference < 0 ? this.cells.own : this.cells.shared;
    const index = reference < 0 ? ~reference : reference;
    const start = offsets[index] as number;
    const length = (offsets[index + 1] as number) - start;
    if (length > INLINE_BYTES) {
      this.longTexts.push([at, new Uint8Array(bytes.buffer, bytes.byteOffset + start, length)]);
      return;
    }
    this.int32[4 * at] = length;
    for (let byte = 0; byte < length; byte++) this.bytes[16 * at + 4 + byte] = bytes[start + byte] as number;
  }
}

/** `rows` are indexes, as `gather` takes them. */
export function loadCells(tables: Tables, cells: Cells, columns: CellsToLoad[], rows: number[]): Promise<Table> {
  const rowCount = rows.length;
  const name = tables.newName();
  return tables.connect(async (connection) => {
    await connection.run(
      `CREATE OR REPLACE TABLE ${sqlName(name)} (${columns.map((column) => `${sqlName(column.name)} ${column.type}`)})`,
    );
    const appender = await connection.createAppender(name);
    try {
      const chunk = DuckDBDataChunk.create(columns.map((_, index) => appender.columnType(index)));
      const vector = new Vector(cells);
      for (let start = 0; start < rowCount; start += CHUNK_ROWS) {
        const some = rows.slice(start, start + CHUNK_ROWS);
        chunk.reset();
        columns.forEach((column, index) => {
          vector.load(duckdb.data_chunk_get_vector(chunk.chunk, index), column, some);
        });
        chunk.rowCount = some.length;
        appender.appendDataChunk(chunk);
        await nextTurn(undefined, { signal: tables.signal });
      }
    } finally {
      appender.closeSync();
    }
    return { sql: sqlName(name), columns: columns.map(({ name, type }) => ({ name, type })), rowCount };
  });
}
