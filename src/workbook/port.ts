import type { LocalFile } from '../files/find';
import type { Hold } from '../files/held';
import type { Landing } from '../files/landing';
import type { Area } from '../model/address';
import type { Clock } from '../model/clock';
import type { Grid } from '../model/sheets/grid';
import type { Cells } from '../tables/cells';
import type { Table } from '../tables/table';
import type { Tables } from '../tables/tables';
import type { SheetColumn } from './columns';

export interface SheetInfo {
  name: string;
  /** False for a chart sheet or a macro sheet. */
  hasCells: boolean;
  isHidden: boolean;
}

export interface TableInfo {
  name: string;
  sheet: string;
  /** With its header and totals rows. */
  area: Area;
  columns: string[];
  /** By column, the formula that Excel fills new rows with. */
  formulas: Run['formula'][];
  hasHeader: boolean;
  hasTotals: boolean;
  /** Power Query or a connection fills it. */
  isQuery: boolean;
  /** The columns that a step last wrote, by lower-case name, with the number format that it chose for each. */
  written: Map<string, string>;
}

export interface DefinedName {
  name: string;
  /** The one sheet where the name holds, if it is not the whole workbook's. */
  sheet: string | undefined;
  formula: string;
}

export interface Layout {
  sheets: SheetInfo[];
  tables: TableInfo[];
  names: DefinedName[];
  /** No sheet may be added. */
  isLocked: boolean;
}

/** Cells below one another that all hold values, or all one formula filled down. */
export interface Run {
  top: number;
  bottom: number;
  /** As it stands in the top cell. */
  formula?: { text: string; isArray: boolean };
}

/** A note or a link. */
export interface Attachment {
  area: Area;
  what: string;
  /** Only in a file can it be taken to another cell. */
  isMovable?: boolean;
}

/** What a sheet holds, as far as a write must know. */
export interface Survey {
  /** By column number. */
  runs: Map<number, Run[]>;
  /** What a table may not overlap: merged cells, pivot tables, filters, spilled formulas. */
  obstacles: { area: Area; what: string }[];
  /** What belongs to a cell's place rather than to its value. */
  attachments: Attachment[];
  isProtected: boolean;
}

export interface EditColumn {
  name: string;
  /** Its column number before the write, if it was there. */
  was: number | undefined;
  /** The result's column, or the user's formula for the first row; neither for a blank column of the user's. */
  values?: SheetColumn;
  formula?: Run['formula'];
  /** It is the user's, and has typed values, which go wherever their rows do. */
  isCarried?: boolean;
}

/** A write that leaves the table's rows where they are, and all cells as they are but those that it fills. */
export interface Amendment {
  /** The sheet's row for each of the given rows, ascending. */
  rows: number[];
  /** Rows from here on are new. In those above, only the result's columns are filled. */
  firstNew: number;
}

/** All that a write does to a workbook. It has been checked: applying it loses nothing. */
export interface TableEdit {
  sheet: string;
  isNewSheet: boolean;
  name: string;
  /** Its area is without the Total Row, which lies just below it before the edit and after. */
  before: TableInfo | undefined;
  /** The header and the rows; an empty table keeps one blank row, as Excel demands. */
  area: Area;
  columns: EditColumn[];
  amendment?: Amendment;
  /** Where columns are carried or cells have attachments: for each new row, the sheet's row that had its key, or 0. */
  origins?: Int32Array;
}

/** A workbook at one moment, whether in a file or open in Excel. */
export interface Workbook {
  layout(): Promise<Layout>;
  /** A formula whose stored value may be out of date is calculated. If it cannot be, this fails. */
  read(sheet: string, area: Area, signal: AbortSignal): Promise<Cells>;
  survey(sheet: string, signal: AbortSignal): Promise<Survey>;
}

/** How a write that must not happen twice is noted: as a file's rename, or else as a whole. */
export interface Once {
  aboutToLand(landing: Landing): Promise<void>;
  irrevocably<T>(work: () => Promise<T>): Promise<T>;
}

export interface WritableWorkbook extends Workbook {
  /** As `read`, but a formula gives whatever it holds now. */
  stored(sheet: string, area: Area, signal: AbortSignal): Promise<Cells>;
  /** Gives the write's receipt if it went into Excel, where the user has yet to save it. */
  apply(edit: TableEdit, rows: Table, tables: Tables, once?: Once): Promise<number | undefined>;
  /** After `apply`, where Excel is at hand. A file's pivots are marked to refresh on opening instead. */
  refreshPivots?(signal: AbortSignal): Promise<unknown>;
}

/** The workbooks that a run can reach. */
export interface Workbooks {
  /** The one that is being run. */
  own: LocalFile;
  /** The same, with their formulas' TODAY() and NOW() by this clock. */
  at(clock: Clock): Workbooks;
  /** The definition sheets of the one that is being run. */
  grids(): Promise<Grid[]>;
  open(file: LocalFile): Promise<Workbook>;
  /** The same as it is on the disk, even if Excel has it open. */
  saved(file: LocalFile): Promise<Workbook>;
  /** A write would still have to wait. */
  isHeld(hold: Hold): boolean;
  /**
   * Runs `work` on the workbook as it is now, or on an empty one if it is missing or `fresh` is set.
   * If someone else saves meanwhile, `work` runs again on what they saved.
   */
  change<T>(file: LocalFile, work: (workbook: WritableWorkbook) => Promise<T>, fresh?: boolean): Promise<T>;
}

export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** An area of the edit's table, with the Total Row below it if there is one. */
export const withTotals = (area: Area, { before }: Pick<TableEdit, 'before'>): Area =>
  before?.hasTotals ? { ...area, bottom: area.bottom + 1 } : area;
