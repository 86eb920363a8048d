import { cellName } from '../address';
import { keyword } from '../keywords';
import { Fault, listOf, nearest, Problems } from '../problems';
import { SETTING_NAMES } from '../step-types';
import { type Scalar, string } from '../value';
import { parseOffset } from '../variables/types';
import { COLUMNS, REQUIRED_COLUMNS } from './columns';
import type { Cell, FromFormula, Grid, SheetKind } from './grid';

export interface Entry extends FromFormula {
  cell: string;
  value: Scalar;
}

/** One row of a definition sheet, read by column name. */
export class Row {
  constructor(
    private readonly sheet: string,
    readonly number: number,
    private readonly columns: Map<string, number>,
    private readonly cells: Map<number, Cell>,
  ) {}

  /** The name of this row's cell in the first of these columns that the sheet has. */
  cell(...columns: string[]): string {
    const position = columns.map((column) => this.columns.get(column)).find(Boolean);
    return cellName(this.sheet, this.number, position ?? Math.min(...this.columns.values()));
  }

  has(column: string): boolean {
    return this.cells.has(this.columns.get(column) ?? 0);
  }

  filled(): string[] {
    return [...this.columns.keys()].filter((column) => this.has(column));
  }

  /** It only names or describes a job. */
  isHeading(): boolean {
    return this.filled().every((column) => column === 'job' || column === 'description');
  }

  /** Undefined if the cell is blank, or if it cannot be used, which is then reported. */
  entry(column: string, problems: Problems): Entry | undefined {
    const content = this.cells.get(this.columns.get(column) ?? 0);
    if (!content) return undefined;
    const cell = this.cell(column);
    const { formula, usesClock } = content;
    return problems.attempt(cell, () => ({ cell, value: usable(content), formula, usesClock }));
  }

  read<T>(column: string, parse: (text: string) => T, problems: Problems): T | undefined {
    const entry = this.entry(column, problems);
    return entry && problems.attempt(entry.cell, () => parse(entry.value.text.trim()));
  }
}

export function usable({ type, text, formula }: Cell): Scalar {
  // Excel takes a typed -7d for the start of a formula.
  if (formula && parseOffset(formula)) return string(formula);
  if (type === 'stale') throw new Fault(text);
  if (type !== 'error') return { type, text };
  const wayOut = /^[-+@]/.test(formula ?? '')
    ? `Excel took the text for a formula: format the cell as Text and type it again.`
    : 'Mend its formula, or type a value.';
  throw new Fault(`the cell shows ${text}. ${wayOut}`);
}

const isComment = (cells: Map<number, Cell>): boolean => {
  const [first] = cells.values();
  return first?.type === 'string' && first.text.trimStart().startsWith('#');
};

/** A setting's or column's name. `var.NAME` keeps the spelling of NAME, which is a variable's. */
export function settingName(written: string): string {
  const [, prefix = '', variable] = /^\s*(details\.)?var\.(.*)$/i.exec(written) ?? [];
  return variable === undefined
    ? keyword(written).replace(/_?\._?/, '.')
    : `${prefix.toLowerCase()}var.${variable.trim().normalize()}`;
}

function isKnown(name: string, kind: SheetKind): boolean {
  if (kind === 'Steps' && /^(details|var)\./.test(name)) return true;
  return (kind === 'Schedules' && name.startsWith('var.')) || Object.hasOwn(COLUMNS[kind], name);
}

function nearMiss(name: string, kind: SheetKind): string | undefined {
  const settings = kind === 'Steps' ? SETTING_NAMES.map((setting) => `details.${setting}`) : [];
  // `if` is too short to be missed: `id` is a column of the user's own.
  const real = [...Object.keys(COLUMNS[kind]).filter((column) => column.length > 2), ...settings];
  return real.find((column) => column === `details.${name}`) ?? nearest(name, real, name.length > 6 ? 2 : 1);
}

function findHeader(rows: [number, Map<number, Cell>][], kind: SheetKind): number {
  const known = rows.map(([, cells]) => {
    const isNumberingColumn = [...cells.values()][0]?.text.trim() === '#';
    if (isComment(cells) && !isNumberingColumn) return 0;
    const names = [...cells.values()].map((cell) => settingName(cell.text));
    return names.some((name) => isKnown(name, kind))
      ? names.filter((name) => isKnown(name, kind) || nearMiss(name, kind)).length
      : 0;
  });
  const index = known.findIndex((count) => count >= 2);
  return index >= 0 ? index : known.indexOf(1);
}

function readColumns(grid: Grid, header: number, kind: SheetKind, problems: Problems): Map<string, number> {
  const headers = [...(grid.rows.get(header) ?? [])].map(([position, { text }]) => ({
    position,
    text,
    name: settingName(text),
  }));
  const columns = new Map<string, number>();
  for (const { position, text, name } of headers) {
    const cell = cellName(grid.name, header, position);
    const meant = isKnown(name, kind) ? name : nearMiss(name, kind);
    if (!meant || (meant !== name && headers.some((other) => other.name === meant))) continue;
    if (meant !== name)
      problems.error(
        cell,
        `unknown column "${text.trim()}". Did you mean "${meant}"? If the column is your own, rename it.`,
      );
    else if (columns.has(name)) problems.error(cell, `the column "${name}" is there twice. Remove or rename one.`);
    if (!columns.has(meant)) columns.set(meant, position);
  }
  return columns;
}

export interface SheetRows {
  /** The header's row number. */
  header: number;
  /** Where each known column stands. */
  columns: ReadonlyMap<string, number>;
  /** Those below the header, without blank rows and comments. */
  rows: Row[];
}

export const readRows = (grid: Grid, kind: SheetKind, problems: Problems): Row[] =>
  readSheet(grid, kind, problems)?.rows ?? [];

/** Sheets with a sound header. One answer to the pane goes through each several times. */
const soundSheets = new WeakMap<Grid, SheetRows>();

/** Undefined if the sheet is empty, or if it has no proper header, which is then reported. */
export function readSheet(grid: Grid, kind: SheetKind, problems: Problems): SheetRows | undefined {
  if (soundSheets.has(grid)) return soundSheets.get(grid);
  const own = new Problems();
  const sheet = findRows(grid, kind, own);
  for (const { cell, message } of own.list()) problems.error(cell, message);
  if (sheet && own.list().length === 0) soundSheets.set(grid, sheet);
  return sheet;
}

function findRows(grid: Grid, kind: SheetKind, problems: Problems): SheetRows | undefined {
  const rows = [...grid.rows]
    .map(([number, cells]): [number, Map<number, Cell>] => [
      number,
      new Map([...cells].filter(([, cell]) => cell.text.trim() !== '')),
    ])
    .filter(([, cells]) => cells.size > 0);
  if (rows.every(([, cells]) => isComment(cells))) return undefined;
  const headerIndex = findHeader(rows.slice(0, 100), kind);
  const header = rows[Math.max(headerIndex, 0)]?.[0] ?? 1;
  const columns = headerIndex >= 0 ? readColumns(grid, header, kind, problems) : new Map<string, number>();
  const missing = REQUIRED_COLUMNS[kind].filter((column) => !columns.has(column));
  if (missing.length > 0) {
    const ownData = 'If this sheet is your own data, name the definition sheets etl_Steps, etl_Variables and so on.';
    problems.error(
      cellName(grid.name, header, 1),
      `the header row lacks ${listOf(missing, 'and')}. Add what is missing. ${ownData}`,
    );
    return undefined;
  }
  const below = rows
    .slice(headerIndex + 1)
    .filter(([, cells]) => !isComment(cells))
    .map(([number, cells]) => new Row(grid.name, number, columns, cells))
    .filter((row) => row.filled().length > 0);
  return { header, columns, rows: below };
}
