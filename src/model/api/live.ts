import type { Area } from '../address';
import type { DateSystem } from '../cells/serial-dates';
import type { SheetEdit } from '../edits/sheet-edit';
import type { Grid, GridRows } from '../sheets/grid';

/** A cell's value as Excel gives and takes it. A date is a number, and a blank is an empty string. */
export type LiveValue = string | number | boolean;

/** Data that travels as one JSON text. `serialize` and `revive` would visit each of its cells, which is slow. */
export type Packed<Data> = string & { readonly holds?: Data };

export const pack = <Data>(data: Data): Packed<Data> => JSON.stringify(data);
export const unpack = <Data>(packed: Packed<Data>): Data => JSON.parse(packed);

export interface LiveTable {
  name: string;
  sheet: string;
  area: Area;
  columns: string[];
  hasHeader: boolean;
  hasTotals: boolean;
  isQuery: boolean;
}

export interface LiveLayout {
  sheets: { name: string; isHidden: boolean }[];
  tables: LiveTable[];
  /** Formulas have no leading `=`, here and below. */
  names: { name: string; sheet?: string; formula: string }[];
  isLocked: boolean;
}

/** A rectangle of cells. Beside `values`, a cell is known by its index, counted row by row. */
export interface Block {
  area: Area;
  values: LiveValue[][];
  /** Column by column, each number format with the row from which it holds. Empty unless asked for. */
  formats: [row: number, code: string][][];
  errors: number[];
  /** Empty unless asked for. */
  formulas: Record<number, string>;
}

export interface BlockParts {
  /** Number formats and errors, which together give each value its type. */
  types: boolean;
  formulas: boolean;
}

/** What is on a sheet beside its cells' contents. */
export interface SheetFeatures {
  obstacles: { area: Area; what: string }[];
  attachments: { area: Area; what: string }[];
  isProtected: boolean;
}

export interface Look {
  numberFormat?: string;
  horizontal?: 'Left' | 'Center' | 'Right';
  indent?: number;
  wraps?: boolean;
  /** Bold, and ruled off below. */
  isHeader?: boolean;
  /** Of the columns, in characters. */
  width?: number;
}

/** How a column looks in one of its cells. */
export interface ColumnLook {
  /** In characters. A hidden column has none. */
  width: number;
  numberFormat: string;
  indent: number;
  isAligned: boolean;
}

/** One step of a write. It is on the sheet that its request names, unless it names another. */
export type Operation =
  | { do: 'addSheet'; frozenRows: number }
  | { do: 'removeSheet' }
  /** A cell that the block gives no format is left as General. Text stays text, or the request fails. */
  | { do: 'enter'; block: Block; sheet?: string }
  | { do: 'style'; area: Area; look: Look }
  | { do: 'copy'; what: 'Formats' | 'Formulas'; from: Area; area: Area }
  | { do: 'clear'; what: 'Formats' | 'Contents'; area: Area }
  | { do: 'addTable' | 'resizeTable'; table: string; area: Area }
  | { do: 'unfilterTable' | 'removeTable' | 'showTotals' | 'hideTotals'; table: string }
  /** Of a name that exists. `sheet` is the one where it holds, if it is not the whole workbook's. */
  | { do: 'setName'; name: string; sheet?: string; formula: string }
  | { do: 'addHiddenName'; name: string; formula: string }
  | { do: 'removeName'; name: string };

/** What a change was planned on. The user goes on working in Excel, so it may no longer hold. */
export interface Expectation {
  isNewSheet: boolean;
  table?: { name: string; area: Area };
  vacant: Area[];
}

export interface WriteProgress {
  done: number;
  total: number;
}

/** What the companion asks of the workbook that a pane has open. It and its answer travel through `serialize`. */
export type LiveRequest =
  /** The definition sheets, with the same cells as the file would give. */
  | { kind: 'grids' }
  /** What has been typed in them since this was last asked. */
  | { kind: 'typedRows' }
  | { kind: 'edit'; edit: SheetEdit }
  | { kind: 'layout' }
  /** Brings formulas up to date, as F9 does, and tells how days are numbered. */
  | { kind: 'calculate' }
  /** All of them, as ExcelApi 1.14 does not tell what one is built on. */
  | { kind: 'refreshPivots' }
  | { kind: 'usedArea'; sheet: string; within: Area }
  | { kind: 'block'; sheet: string; area: Area; parts: BlockParts }
  | { kind: 'features'; sheet: string }
  | { kind: 'formulaAreas'; sheet: string }
  /** The names of the charts' series and of the slicers. ExcelApi 1.14 does not tell where their values come from. */
  | { kind: 'shownNames' }
  /** Of each cell in one row. */
  | { kind: 'looks'; sheet: string; area: Area }
  /** A change with no `progress` ends the write. */
  | { kind: 'change'; sheet: string; operations: Packed<Operation[]>; expects?: Expectation; progress?: WriteProgress };

export interface LiveAnswers {
  grids: Grid[];
  /** Null if anything else may have changed. */
  typedRows: GridRows[] | null;
  edit: null;
  layout: LiveLayout;
  calculate: DateSystem;
  refreshPivots: null;
  /** Null if no cell there holds anything. */
  usedArea: Area | null;
  /** Null if it is more than Excel hands over at once. */
  block: Packed<Block | null>;
  features: SheetFeatures;
  /** Areas that take in every formula on the sheet. */
  formulaAreas: { areas: Area[]; isProtected: boolean };
  shownNames: { name: string; what: string }[];
  looks: ColumnLook[];
  /** Null once it is made. If it was not as expected, nothing is changed, and this says what differs. */
  change: string | null;
}

/** Puts a request to the pane. A refusal, or a pane that has closed, is a Fault. */
export type Ask = <Kind extends LiveRequest['kind']>(
  request: Extract<LiveRequest, { kind: Kind }>,
  signal?: AbortSignal,
) => Promise<LiveAnswers[Kind]>;

/** What one request or answer aims for. Excel on the web refuses 5 MB, and less keeps it responsive. */
export const CHUNK_BYTES = 1_000_000;
