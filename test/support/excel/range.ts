import { type Area, address, cellName, contains, enclosing, MAX_COLUMNS, MAX_ROWS } from '../../../src/model/address';
import { shifted } from '../../../src/workbook/formula-syntax';
import type { Book } from './book';
import { cellArea, ExcelError, mapArea, type Sheet, type Value } from './sheet';

/** Above this, Excel gives null for a range's cells. */
const MOST_CELLS = 5_000_000;
const MOST_MERGED_AREAS = 512;
const USUAL_WIDTH = 48;
const PLAIN = { HorizontalAlignment: 'General', IndentLevel: 0 };
const TYPES = { string: 'String', number: 'Double', boolean: 'Boolean' };

let referencesMade = 0;

/** An object whose given properties can be set, and are then part of the range's look. */
function settable(range: Range, prefix: string, names: string[]): object {
  const key = (name: string) => (prefix ? prefix + name : name[0].toLowerCase() + name.slice(1));
  const get = (name: string) => () => range.sheet.lookAt(range.area.top, range.area.left)[key(name)] ?? PLAIN[name];
  const set = (name: string) => (value: unknown) => {
    range.book.refuseProtected(range.sheet);
    range.sheet.style(range.area, { [key(name)]: value });
  };
  return Object.defineProperties(
    {},
    Object.fromEntries(names.map((name) => [name, { get: get(name), set: set(name) }])),
  );
}

/** Members are spelled as Office.js sends them. */
export class Range {
  _ReferenceId: string | undefined;

  constructor(
    readonly book: Book,
    readonly sheet: Sheet,
    readonly area: Area,
    private readonly tablesOf: (range: Range) => object,
  ) {
    const { top, left, bottom, right } = area;
    if (!(top >= 1 && left >= 1 && top <= bottom && left <= right && bottom <= MAX_ROWS && right <= MAX_COLUMNS))
      throw new ExcelError('InvalidArgument', 'The argument is invalid or missing or has an incorrect format.');
  }

  private to(area: Area): Range {
    return new Range(this.book, this.sheet, area, this.tablesOf);
  }

  private get size(): [rows: number, columns: number] {
    return [this.area.bottom - this.area.top + 1, this.area.right - this.area.left + 1];
  }

  private read<T>(each: (row: number, column: number) => T): T[][] | null {
    return this.CellCount > MOST_CELLS || this.size[0] === MAX_ROWS ? null : mapArea(this.area, each);
  }

  /** One value stands for every cell; more must match the range. */
  private spread<T>(given: T | T[][]): (row: number, column: number) => T {
    if (this.size[0] === MAX_ROWS) throw new ExcelError('InvalidOperation', 'The range is unbounded.');
    if (!Array.isArray(given)) return () => given;
    if (given.length === 1 && given[0].length === 1) return () => given[0][0];
    for (const line of given) this._ValidateArraySize(given.length, line.length);
    return (row, column) => given[row - this.area.top][column - this.area.left];
  }

  _KeepReference(): void {
    this._ReferenceId ??= `range-${++referencesMade}`;
  }

  _ValidateArraySize(rows: number, columns: number): void {
    if (rows !== this.size[0] || columns !== this.size[1])
      throw new ExcelError('InvalidArgument', "The input array doesn't match the size of the range.");
  }

  get Address(): string {
    const first = cellName(this.sheet.name, this.area.top, this.area.left);
    return this.CellCount === 1 ? first : `${first}:${address(this.area.bottom, this.area.right)}`;
  }

  get CellCount(): number {
    return this.size[0] * this.size[1];
  }

  get Values() {
    return this.read((row, column) => this.book.shown(this.sheet, row, column).value);
  }

  set Values(given) {
    this.book.enter(this.sheet, this.area, this.spread(given as Value[][]));
  }

  get Formulas() {
    return this.read((row, column) => {
      const cell = this.sheet.at(row, column);
      return cell?.formula === undefined ? (cell?.value ?? '') : `=${cell.formula}`;
    });
  }

  set Formulas(given) {
    this.Values = given;
  }

  get ValueTypes() {
    return this.read((row, column) => {
      const { value, isError } = this.book.shown(this.sheet, row, column);
      if (isError) return 'Error';
      return this.sheet.isFilled(row, column) ? TYPES[typeof value] : 'Empty';
    });
  }

  get NumberFormat() {
    return this.read((row, column) => this.sheet.formatAt(row, column));
  }

  set NumberFormat(given) {
    this.book.refuseProtected(this.sheet);
    const codeAt = this.spread(given as string[][]);
    mapArea(this.area, (row, column) => {
      this.sheet.cell(row, column).format = codeAt(row, column) ?? this.sheet.formatAt(row, column);
    });
  }

  get Format(): object {
    const { book, sheet, area } = this;
    const own = settable(this, '', [
      'HorizontalAlignment',
      'VerticalAlignment',
      'WrapText',
      'IndentLevel',
      'RowHeight',
    ]);
    Object.defineProperty(own, 'ColumnWidth', {
      get: () => sheet.widths[area.left] ?? USUAL_WIDTH,
      set(points) {
        book.refuseProtected(sheet);
        for (let column = area.left; column <= area.right; column++) sheet.widths[column] = points;
      },
    });
    return Object.assign(own, {
      Font: settable(this, 'font', ['Name', 'Size', 'Bold', 'Color']),
      Fill: settable(this, 'fill', ['Color']),
      Borders: { GetItem: (edge: string) => settable(this, `border${edge}`, ['Style']) },
      AutofitRows() {},
    });
  }

  get DataValidation(): object {
    return settable(this, 'validation', ['Rule', 'Prompt', 'ErrorAlert']);
  }

  GetRow(down: number): Range {
    return this.to({ ...this.area, top: this.area.top + down, bottom: this.area.top + down });
  }

  GetBoundingRect(other: Range): Range {
    return this.to(enclosing(this.area, other.area));
  }

  GetEntireColumn(): Range {
    return this.to({ ...this.area, top: 1, bottom: MAX_ROWS });
  }

  GetSurroundingRegion(): Range {
    return this.to(this.sheet.regionAround(cellArea(this.area.top, this.area.left)));
  }

  GetUsedRangeOrNullObject(valuesOnly = false): Range | null {
    const used = this.sheet.usedArea(this.area, valuesOnly);
    return used ? this.to(used) : null;
  }

  GetMergedAreasOrNullObject(): object | null {
    // Excel finds only those whose first cell is in the range.
    const merged = this.sheet.merged.filter(({ top, left }) => contains(this.area, top, left));
    if (merged.length > MOST_MERGED_AREAS) throw new ExcelError('GeneralException', 'There was an internal error.');
    return this.several(merged);
  }

  GetSpillParentOrNullObject(): Range | null {
    const spill = this.sheet.spills.find((area) => contains(area, this.area.top, this.area.left));
    return spill ? this.to(cellArea(spill.top, spill.left)) : null;
  }

  GetSpecialCellsOrNullObject(what: string): object | null {
    if (what !== 'Formulas') throw new Error(`the stand-in cannot find ${what}`);
    this.book.refuseProtected(this.sheet);
    return this.several(this.sheet.formulaAreas(this.area));
  }

  private several(areas: Area[]): object | null {
    const items = areas.map((area) => this.to(area));
    if (items.length === 0) return null;
    return {
      _ReferenceId: `areas-${++referencesMade}`,
      _KeepReference() {},
      AreaCount: items.length,
      Areas: { items, GetItemAt: (at: number) => items[at] },
    };
  }

  GetTables(): object {
    return this.tablesOf(this);
  }

  GetCellProperties(): object[][] {
    return mapArea(this.area, (row, column) => {
      const link = this.sheet.at(row, column)?.link;
      return link ? { hyperlink: { address: link } } : {};
    });
  }

  Select(): void {
    this.book.select(this.sheet, this.area);
  }

  Clear(what: string): void {
    this.book.refuseProtected(this.sheet);
    if (what === 'Contents') this.Values = [['']];
    else if (what === 'Formats') {
      this.NumberFormat = [['General']];
      this.sheet.style(this.area, undefined);
    } else throw new Error(`the stand-in cannot clear ${what}`);
  }

  CopyFrom(source: Range, what: string): void {
    if (source.size[0] !== 1 || source.size[1] !== this.size[1]) throw new Error('the stand-in copies only one row');
    for (let across = 0; across < this.size[1]; across++) {
      const column = this.to({ ...this.area, left: this.area.left + across, right: this.area.left + across });
      const from = [source.area.top, source.area.left + across] as const;
      if (what === 'Formats') column.takeFormats(source.sheet.formatAt(...from), source.sheet.lookAt(...from));
      else if (what === 'Formulas') column.takeFormula(source.sheet.at(...from)?.formula ?? '', ...from);
      else throw new Error(`the stand-in cannot copy ${what}`);
    }
  }

  private takeFormats(numberFormat: string, look: object): void {
    this.NumberFormat = [[numberFormat]];
    this.sheet.style(this.area, undefined);
    this.sheet.style(this.area, look);
  }

  private takeFormula(formula: string, fromRow: number, fromColumn: number): void {
    this.book.enter(this.sheet, this.area, (row, column) => `=${shifted(formula, row - fromRow, column - fromColumn)}`);
  }
}
