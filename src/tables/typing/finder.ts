import { sqlName, sqlString } from '../../model/tokens/sql-renderer';
import type { Source } from '../sources/source';
import type { Tables } from '../tables';
import { sqlAsMeant } from './look-alikes';

export interface Found {
  place: string;
  text: string;
}

/** Finds the value that a message is about, and its place in the file. */
export class Finder {
  constructor(
    private readonly source: Source,
    private readonly tables: Tables,
  ) {}

  async at(column: string, row: number): Promise<Found> {
    const { table } = this.source;
    const [text] = await this.tables.row(`SELECT left(${sqlName(column)}, 80) FROM ${table.sql} LIMIT 1 OFFSET ${row}`);
    const index = table.columns.findIndex(({ name }) => name === column);
    return { place: await this.source.locate(row, index), text: String(text) };
  }

  async firstWhere(column: string, condition: string): Promise<Found | undefined> {
    const row = await this.tables.firstRow(this.source.table, condition);
    return row === undefined ? undefined : this.at(column, row);
  }

  /** `seen` has its look-alikes replaced. */
  placeOf(column: string, seen: string): Promise<Found | undefined> {
    return this.firstWhere(column, `${sqlAsMeant(sqlName(column))} = ${sqlString(seen)}`);
  }
}
