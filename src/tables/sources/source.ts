import type { LogLevel } from '../../model/events';
import type { ReadingSettings } from '../../model/step-types/shared-settings';
import type { Table } from '../table';
import type { Tables } from '../tables';

/** What a source knows about a text column, beyond its values. */
export interface TextHints {
  /** The source marks text as text, so digits in it are not a number. */
  notNumbers?: boolean;
  notDates?: boolean;
  /** Only a cell format marks it as text, so it gives way to the real numbers or dates of another sheet. */
  isFormattedAsText?: boolean;
  /** Some values were real numbers with decimals, and are written with the decimal mark in force. */
  hasFractions?: boolean;
  /** Every number was a real one, so `1e5` is no product code and the mark is a point whatever is set. */
  isNative?: boolean;
  /** Its error cells were reported where they were read. */
  hasErrorCells?: boolean;
  /** It has no values, so the other sources decide its type. */
  isEmpty?: boolean;
}

export interface Part {
  start: number;
  dialect: string | undefined;
}

/** One file's or sheet's rows, loaded but with their text columns not yet typed. */
export interface Source {
  /** The file, as messages and `file_column` name it. */
  label: string;
  table: Table;
  /** By column; undefined where the type is settled. */
  hints: (TextHints | undefined)[];
  /** The delimiter of a text file, or `sheet`. Files of one dialect are taken to write numbers and dates alike. */
  dialect?: string;
  /** In a stack: each source, and the row at which it starts. */
  parts?: Part[];
  /** It has neither rows nor column names, as `[]` in JSON; its one column only stands in. */
  isShapeless?: boolean;
  /** Names the place of a value, by its row and column in the table. */
  locate(row: number, column: number): Promise<string> | string;
}

export interface Reading {
  tables: Tables;
  settings: ReadingSettings;
  /** Where several files are read, their notes on one `topic` make one line. Warnings are never folded. */
  log(level: LogLevel, message: string, topic?: string): void;
}
