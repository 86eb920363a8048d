import type { Area } from '../../model/address';

/** A cell's value. An error is `{ code: '#N/A' }`. */
export type CellValue = number | string | boolean | { code: string };

/** Where a formula stands. */
export interface Position {
  sheet: string;
  row: number;
  column: number;
}

/** What a formula has come to: the values of the cells that it fills, row by row, or why it has none. */
export type Outcome = { values: CellValue[]; spill?: Area } | { failure: string };

export interface CalculationCall {
  bytes: Uint8Array;
  /** The clock, as the workbook numbers its days. */
  now: number;
  /** By sheet, the `cellKey` of each formula whose stored value is not to be used. */
  stale: Map<string, Set<number>>;
  wanted: Position[];
}

/** The outcomes are in the order of `wanted`. */
export type CalculationReply = { outcomes: Outcome[] } | { damage: string };

export const cellKey = ({ row, column }: Omit<Position, 'sheet'>): number => row * 2 ** 15 + column;
