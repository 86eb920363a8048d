import { type Area, WHOLE_SHEET } from '../../../src/model/address';
import { type Book, EVENTS, type Name, same, type Table } from './book';
import { serialOf } from './entry';
import { Range } from './range';
import { cellArea, ExcelError, type Sheet } from './sheet';

type Item = { Id?: string; Name?: string };

function collection<T extends Item>(list: () => T[], more = {}) {
  const find = (key: string) => list().find(({ Id, Name = '' }) => Id === key || same(Name, key)) ?? null;
  return {
    get items() {
      return list();
    },
    GetItemOrNullObject: find,
    GetItemAt: (at: number) => list()[at],
    GetItem(key: string) {
      const found = find(key);
      if (!found) throw new ExcelError('ItemNotFound', "The requested resource doesn't exist.");
      return found;
    },
    ...more,
  };
}

/** Excel's object model, as far as the pane uses it. Members are spelled as Office.js sends them. */
export class Objects {
  constructor(private readonly book: Book) {}

  workbook(): object {
    const { book } = this;
    const registrations = Object.entries(EVENTS).map(([name, type]) => [
      `_Register${name}Event`,
      () => void book.watched.add(type),
    ]);
    return {
      Worksheets: collection(() => book.sheets.map((sheet) => this.sheet(sheet)), {
        Add: (name: string) => this.sheet(book.addSheet(name)),
        ...Object.fromEntries(registrations),
      }),
      Tables: collection(() => book.tables.map((table) => this.table(table))),
      Names: this.names(undefined),
      PivotTables: {
        RefreshAll() {
          for (const sheet of book.sheets.filter(({ pivots }) => pivots.length > 0)) {
            book.refuseProtected(sheet);
            sheet.pivotRefreshes++;
          }
        },
      },
      Queries: collection(() => book.queries.map((Name) => ({ Name, LoadedTo: 'Table' }))),
      Slicers: collection(() => book.slicers.map((Caption, at) => ({ Id: `slicer-${at}`, Caption }))),
      Protection: { Protected: book.isLocked },
      Functions: {
        Date: (year: number, month: number, day: number) => ({
          Value: serialOf(Date.UTC(year, month - 1, day), book.is1904),
        }),
      },
      Application: { Calculate() {}, SuspendApiCalculationUntilNextSync() {}, SuspendScreenUpdatingUntilNextSync() {} },
      GetActiveCell: () =>
        book.selected && this.range(book.selected.sheet, cellArea(book.selected.area.top, book.selected.area.left)),
    };
  }

  private range(sheet: Sheet, area: Area): Range {
    return new Range(this.book, sheet, area, (range) =>
      collection(() => this.book.tablesIn(sheet, range.area).map((table) => this.table(table))),
    );
  }

  private sheet(sheet: Sheet) {
    const { book } = this;
    const range = (area: Area) => this.range(sheet, area);
    return {
      Id: sheet.id,
      Name: sheet.name,
      Visibility: sheet.isHidden ? 'Hidden' : 'Visible',
      Protection: { Protected: sheet.isProtected },
      set TabColor(color: string) {
        sheet.tabColor = color;
      },
      Names: this.names(sheet),
      Tables: collection(() => book.tablesIn(sheet).map((table) => this.table(table)), {
        Add: ({ area }: Range) => this.table(book.addTable(sheet, area)),
      }),
      PivotTables: collection(() =>
        sheet.pivots.map((area, at) => ({ Id: `pivot-${at}`, Layout: { GetRange: () => range(area) } })),
      ),
      Comments: collection(() =>
        sheet.comments.map((area, at) => ({ Id: `comment-${at}`, GetLocation: () => range(area) })),
      ),
      Notes: collection(() =>
        sheet.notes.map((area, at) => ({ Id: `note-${at}`, AuthorName: '', GetLocation: () => range(area) })),
      ),
      Charts: collection(() =>
        sheet.charts.map((names, at) => ({
          Id: `chart-${at}`,
          Series: collection(() => names.map((Name) => ({ Name }))),
        })),
      ),
      AutoFilter: { GetRangeOrNullObject: () => (sheet.filter ? range(sheet.filter) : null) },
      FreezePanes: {
        FreezeRows: (rows: number) => void Object.assign(sheet.frozen, { rows, columns: 0 }),
        FreezeAt: ({ area }: Range) => void Object.assign(sheet.frozen, { rows: area.bottom, columns: area.right }),
      },
      GetRangeByIndexes: (down: number, across: number, rows: number, columns: number) =>
        range({ top: down + 1, left: across + 1, bottom: down + rows, right: across + columns }),
      GetUsedRange: (valuesOnly = false) => range(sheet.usedArea(WHOLE_SHEET, valuesOnly) ?? cellArea(1, 1)),
      Activate() {
        if (sheet.isHidden) throw new ExcelError('InvalidOperation', 'A hidden sheet cannot be activated.');
      },
      Delete: () => book.removeSheet(sheet),
    };
  }

  private table(table: Table): Item {
    const { book } = this;
    const sheet = () => this.sheet(table.sheet);
    const members = {
      Id: table.id,
      get Name() {
        return table.name;
      },
      set Name(name: string) {
        if ([...book.tables, ...book.names].some((other) => other !== table && same(other.name, name)))
          throw new ExcelError('ItemAlreadyExists', 'A resource with the same name already exists.');
        table.name = name;
      },
      get Worksheet() {
        return sheet();
      },
      Style: '',
      ShowHeaders: table.hasHeader,
      get ShowTotals() {
        return table.hasTotals;
      },
      set ShowTotals(isShown: boolean) {
        book.showTotals(table, isShown);
      },
      Columns: collection(() => book.columnsOf(table).map((Name, at) => ({ Id: String(at + 1), Name }))),
      Sort: { Clear() {} },
      GetRange: () => this.range(table.sheet, table.area),
      Resize: ({ area }: Range) => book.placeTable(table, area),
      ClearFilters() {
        book.refuseProtected(table.sheet);
        table.isFiltered = false;
      },
      ConvertToRange: () => {
        book.tables.splice(book.tables.indexOf(table), 1);
        return this.range(table.sheet, table.area);
      },
    };
    return members;
  }

  private names(sheet: Sheet | undefined): object {
    const { names } = this.book;
    const item = (name: Name) => ({
      Name: name.name,
      get Formula() {
        return `=${name.formula}`;
      },
      set Formula(formula: string) {
        name.formula = formula.slice(1);
      },
      set Visible(isVisible: boolean) {
        name.isHidden = !isVisible;
      },
      Delete: () => void names.splice(names.indexOf(name), 1),
    });
    return collection(() => names.filter((name) => name.sheet === sheet).map(item), {
      Add(name: string, formula: string) {
        if (names.some((other) => other.sheet === sheet && same(other.name, name)))
          throw new ExcelError('ItemAlreadyExists', 'A resource with the same name already exists.');
        names.push({ name, formula: formula.slice(1), sheet });
        return item(names[names.length - 1]);
      },
    });
  }
}
