import { type Area, contains, enclosing, MAX_ROWS } from '../../../src/model/address';

export type Value = string | number | boolean;

export interface Cell {
  /** Blank is an empty string. Undefined for a formula that is worked out whenever it is read. */
  value: Value | undefined;
  formula?: string;
  isError?: boolean;
  format?: string;
  link?: string;
}

/** An error that Office.js hands to the add-in, by one of Excel's codes. */
export class ExcelError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const cellArea = (row: number, column: number): Area => ({ top: row, left: column, bottom: row, right: column });

const numbers = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, at) => first + at);

export const mapArea = <T>(area: Area, each: (row: number, column: number) => T): T[][] => {
  const columns = numbers(area.left, area.right);
  return numbers(area.top, area.bottom).map((row) => columns.map((column) => each(row, column)));
};

let sheetsMade = 0;

export class Sheet {
  readonly id = `{00000000-0001-0000-${String(++sheetsMade).padStart(4, '0')}-000000000000}`;
  /** By row number, then by column number. */
  readonly rows: Cell[][] = [];
  readonly columnFormats: string[] = [];
  /** In points. */
  readonly widths: number[] = [];
  readonly merged: Area[] = [];
  readonly spills: Area[] = [];
  /** The threaded ones. */
  readonly comments: Area[] = [];
  readonly notes: Area[] = [];
  readonly pivots: Area[] = [];
  pivotRefreshes = 0;
  /** Each chart is the names of its series. */
  readonly charts: string[][] = [];
  filter: Area | undefined;
  frozen = { rows: 0, columns: 0 };
  tabColor = '';
  isHidden = false;
  isProtected = false;
  /** Later ones lie over earlier ones. Undefined wipes what is below. */
  private readonly looks: { area: Area; look: object | undefined }[] = [];

  constructor(public name: string) {}

  at(row: number, column: number): Cell | undefined {
    return this.rows[row]?.[column];
  }

  /** The cell, made if there is none. */
  cell(row: number, column: number): Cell {
    this.rows[row] ??= [];
    this.rows[row][column] ??= { value: '' };
    return this.rows[row][column];
  }

  formatAt(row: number, column: number): string {
    return this.at(row, column)?.format ?? this.columnFormats[column] ?? 'General';
  }

  isFilled(row: number, column: number): boolean {
    const cell = this.at(row, column);
    return cell !== undefined && (cell.value !== '' || cell.formula !== undefined);
  }

  style(area: Area, look: object | undefined): void {
    this.looks.push({ area, look });
  }

  lookAt(row: number, column: number): Record<string, unknown> {
    let found = {};
    for (const { area, look } of this.looks)
      if (contains(area, row, column)) found = look ? Object.assign(found, look) : {};
    return found;
  }

  usedArea(within: Area, valuesOnly: boolean): Area | undefined {
    let used = valuesOnly
      ? undefined
      : this.merged.reduce<Area | undefined>((all, one) => enclosing(all ?? one, one), undefined);
    for (let row = within.top; row <= Math.min(within.bottom, this.rows.length, MAX_ROWS); row++) {
      for (let column = within.left; column <= Math.min(within.right, (this.rows[row]?.length ?? 0) - 1); column++) {
        if (!(valuesOnly ? this.isFilled(row, column) : this.at(row, column))) continue;
        used = enclosing(used ?? cellArea(row, column), cellArea(row, column));
      }
    }
    return used;
  }

  /** Each stretch of formulas below one another. */
  formulaAreas(within: Area): Area[] {
    const areas: Area[] = [];
    for (const column of numbers(within.left, within.right)) {
      for (let row = within.top; row <= within.bottom; row++) {
        if (this.at(row, column)?.formula === undefined) continue;
        const last = areas.at(-1);
        if (last?.left === column && last.bottom === row - 1) last.bottom = row;
        else areas.push(cellArea(row, column));
      }
    }
    return areas;
  }

  /** The block of filled cells that touch an area, as Ctrl+A finds it. */
  regionAround(area: Area): Area {
    const around = {
      top: Math.max(1, area.top - 1),
      left: Math.max(1, area.left - 1),
      bottom: area.bottom + 1,
      right: area.right + 1,
    };
    const grown = enclosing(area, this.usedArea(around, true) ?? area);
    return JSON.stringify(grown) === JSON.stringify(enclosing(area, area)) ? area : this.regionAround(grown);
  }
}
