import type { TitledSheet } from './titled-sheet';

export type Rows = Record<string, string | number | undefined>[];

/** Definitions to start from, with what they need. */
export interface Example {
  /** What to add to the command that runs it. */
  flags?: string;
  jobs: Rows;
  steps: Rows;
  variables: Rows;
  /** Further sheets, by name. */
  sheets: Record<string, Rows>;
  /** Files beside the workbook, by name. */
  files: Record<string, string>;
  /** Sheets that only a new workbook can be given. */
  titledSheets?: TitledSheet[];
  /** A folder beside a new workbook, with the one sheet of each workbook in it, by the file's name. */
  folder?: { name: string; workbooks: Record<string, TitledSheet> };
}

/** Turns the names that an example would like into ones that meet none of the user's. */
export interface Names {
  file(wanted: string): string;
  sheet(wanted: string): string;
  /** A write_sheet step's `to`. */
  output(wanted: string): string;
}

export type MakeExample = (names: Names) => Example;
