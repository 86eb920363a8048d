import { type Area, address, areaText, contains, overlaps, parseArea } from '../../../src/model/address';
import { evaluate, interpret } from './entry';
import { type Cell, cellArea, ExcelError, mapArea, Sheet, type Value } from './sheet';

export interface Table {
  id: string;
  name: string;
  sheet: Sheet;
  area: Area;
  hasHeader: boolean;
  hasTotals: boolean;
  isFiltered?: boolean;
}

export interface Name {
  name: string;
  formula: string;
  sheet?: Sheet;
  isHidden?: boolean;
}

export const EVENTS = { DataChanged: 10, Added: 13, SelectionChanged: 14, Deleted: 15, Calculated: 16 };

export const same = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** The open workbook, and the rules by which Excel changes it. */
export class Book {
  readonly sheets: Sheet[] = [];
  readonly tables: Table[] = [];
  readonly names: Name[] = [];
  /** The Power Query queries that load to a table. */
  readonly queries: string[] = [];
  readonly slicers: string[] = [];
  /** The events that the add-in has asked for, and those that it has yet to be sent. */
  readonly watched = new Set<number>();
  readonly events: { type: number; details: object }[] = [];
  selected: { sheet: Sheet; area: Area } | undefined;
  is1904 = false;
  isLocked = false;
  /** Stands for an Excel whose apostrophe does not keep text. */
  ignoresApostrophes = false;
  private tablesMade = 0;

  raise(event: keyof typeof EVENTS, sheet: Sheet, area?: Area): void {
    if (!this.watched.has(EVENTS[event])) return;
    const address = area && areaText(area).replace(/^(.*):\1$/, '$1');
    this.events.push({
      type: EVENTS[event],
      details: { worksheetId: sheet.id, address, changeType: 'RangeEdited', source: 'Local' },
    });
  }

  findSheet(key: string): Sheet | undefined {
    return this.sheets.find(({ id, name }) => id === key || same(name, key));
  }

  addSheet(name: string): Sheet {
    if (this.isLocked) throw new ExcelError('AccessDenied', 'You cannot perform the requested operation.');
    if (this.findSheet(name))
      throw new ExcelError('ItemAlreadyExists', 'A resource with the same name already exists.');
    if (!/^[^:\\/?*[\]]{1,31}$/.test(name)) throw new ExcelError('InvalidArgument', 'The name is not allowed.');
    const sheet = new Sheet(name);
    this.sheets.push(sheet);
    this.selected ??= { sheet, area: cellArea(1, 1) };
    this.raise('Added', sheet);
    return sheet;
  }

  removeSheet(sheet: Sheet): void {
    if (this.isLocked) throw new ExcelError('AccessDenied', 'You cannot perform the requested operation.');
    this.sheets.splice(this.sheets.indexOf(sheet), 1);
    for (const table of this.tablesIn(sheet)) this.tables.splice(this.tables.indexOf(table), 1);
    this.raise('Deleted', sheet);
  }

  select(sheet: Sheet, area: Area): void {
    this.selected = { sheet, area };
    this.raise('SelectionChanged', sheet, area);
  }

  refuseProtected(sheet: Sheet): void {
    if (sheet.isProtected) throw new ExcelError('AccessDenied', 'You cannot perform the requested operation.');
  }

  tablesIn(sheet: Sheet, area?: Area): Table[] {
    return this.tables.filter((table) => table.sheet === sheet && (!area || overlaps(table.area, area)));
  }

  columnsOf({ sheet, area }: Table): string[] {
    return mapArea({ ...area, bottom: area.top }, (row, column) => String(sheet.at(row, column)?.value ?? ''))[0];
  }

  addTable(sheet: Sheet, area: Area, name = `Table${this.tablesMade + 1}`): Table {
    const table = { id: `{table-${++this.tablesMade}}`, name, sheet, area, hasHeader: true, hasTotals: false };
    this.placeTable(table, area);
    this.tables.push(table);
    return table;
  }

  placeTable(table: Table, area: Area): void {
    this.refuseProtected(table.sheet);
    if (this.tablesIn(table.sheet, area).some((other) => other !== table))
      throw new ExcelError('InvalidOperation', "A table can't overlap another table.");
    if (area.top !== table.area.top || !overlaps(area, table.area) || area.bottom === area.top)
      throw new ExcelError('InvalidArgument', 'The headers must stay in the same row, above at least one row.');
    for (const lost of this.columnsOf(table).slice(area.right - area.left + 1))
      this.changeFormulas((formula) => formula.replaceAll(`${table.name}[${lost}]`, '#REF!'));
    table.area = area;
    for (let column = area.left; column <= area.right; column++) this.settleHeader(table, column, column);
  }

  /** The row's cells go with it, and what pointed at them is broken. It comes back with a word and a sum of Excel's choosing. */
  showTotals(table: Table, isShown: boolean): void {
    const { sheet, area } = table;
    if (isShown === table.hasTotals) return;
    Object.assign(table, { hasTotals: isShown, area: { ...area, bottom: area.bottom + (isShown ? 1 : -1) } });
    for (let column = area.left; column <= area.right; column++) {
      if (!isShown) delete sheet.rows[area.bottom]?.[column];
      if (!isShown)
        this.changeFormulas((formula) => formula.replace(new RegExp(`!${address(area.bottom, column)}\\b`), '!#REF!'));
      else if (column === area.left || column === area.right) sheet.cell(area.bottom + 1, column).value = 'Total';
    }
  }

  /** A header is text, and is numbered if it is blank or if one of the columns up to `last` has its name. */
  private settleHeader(table: Table, column: number, last = table.area.right): string {
    const { sheet, area } = table;
    const others = this.columnsOf(table).filter((_, at) => area.left + at !== column && area.left + at <= last);
    const wanted = String(sheet.cell(area.top, column).value ?? 0);
    let name = wanted || 'Column1';
    for (let copy = 2; others.some((other) => same(other, name)); copy++) name = `${wanted || 'Column'}${copy}`;
    Object.assign(sheet.cell(area.top, column), { value: name, formula: undefined });
    return name;
  }

  /** Typing over a header renames its column, in every formula too. */
  private renameColumn(table: Table, column: number, was: string): void {
    const name = this.settleHeader(table, column);
    if (name === was) return;
    const renamed = (formula: string) =>
      formula.replaceAll(`${table.name}[${was}]`, `${table.name}[${name}]`).replaceAll(`[@${was}]`, `[@${name}]`);
    this.changeFormulas(renamed);
  }

  private changeFormulas(change: (formula: string) => string): void {
    for (const name of this.names) name.formula = change(name.formula);
    for (const { rows } of this.sheets)
      for (const line of rows) for (const cell of line ?? []) if (cell?.formula) cell.formula = change(cell.formula);
  }

  /** Null leaves a cell as it is. */
  enter(sheet: Sheet, area: Area, valueAt: (row: number, column: number) => Value | null): void {
    this.refuseProtected(sheet);
    const tables = this.tablesIn(sheet, area).filter(({ hasHeader }) => hasHeader);
    mapArea(area, (row, column) => {
      let entered = valueAt(row, column);
      if (entered === null) return;
      if (this.ignoresApostrophes && typeof entered === 'string') entered = entered.replace(/^'/, '');
      const current = sheet.formatAt(row, column);
      const { value, formula, isError, format } = interpret(entered, current, this.is1904);
      const cell = sheet.cell(row, column);
      const was = String(cell.value);
      Object.assign(cell, { value, formula, isError });
      if (format && current === 'General') cell.format = format;
      const headed = tables.find((table) => table.area.top === row && contains(table.area, row, column));
      if (headed) this.renameColumn(headed, column, was);
    });
    this.raise('DataChanged', sheet, area);
  }

  /** The cell, with its formula worked out. */
  shown(sheet: Sheet, row: number, column: number, depth = 0): Cell {
    const cell = sheet.at(row, column) ?? { value: '' };
    if (cell.value !== undefined || depth > 100) return cell;
    return evaluate(cell.formula ?? '', (address, tableColumn) => {
      const [table] = this.tablesIn(sheet, cellArea(row, column));
      const at = tableColumn && table ? this.columnsOf(table).indexOf(tableColumn) : -1;
      const place = at >= 0 ? cellArea(row, table.area.left + at) : parseArea(address);
      return place ? (this.shown(sheet, place.top, place.left, depth + 1).value ?? 0) : '#REF!';
    });
  }
}
