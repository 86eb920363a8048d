import { parseArea } from '../model/address';
import { type DateSystem, FROM_1900, FROM_1904 } from '../model/cells/serial-dates';
import { decodeEscapes } from '../workbook/escapes';
import { type DefinedName, type Layout, type SheetInfo, sameName, type TableInfo } from '../workbook/port';
import { readWritten } from '../workbook/written-columns';
import { openPackage } from './package/open';
import type { Package } from './package/package';
import { attribute, child, children, type Element, isOn, numberOf } from './package/xml';
import { Damaged } from './package/zip';
import { type CellFormat, readFormats } from './read/number-formats';
import { Sections } from './read/sections';
import { SharedStrings } from './read/shared-strings';

export interface BookSheet extends SheetInfo {
  part: string;
}

export interface BookTable extends TableInfo {
  part: string;
}

/** The `calcId` that XlsxWriter gives every file. Excel 2007 gave the same. */
export const XLSXWRITER_CALCULATION = '124519';

/** The `r:id` of an element, whichever namespace and prefix the file uses for it. */
export const linkId = (element: Element): string =>
  [...element.attributes].find(({ localName, prefix }) => localName === 'id' && prefix)?.value ?? '';

/** What a workbook's small parts say: its sheets, tables, names, styles and date system. */
export class Book implements Layout {
  readonly sheets: BookSheet[];
  readonly names: DefinedName[];
  readonly isLocked: boolean;
  readonly dates: DateSystem;
  readonly strings: SharedStrings;
  readonly formats: CellFormat[];
  readonly stylesPart: string | undefined;
  /** XlsxWriter, and so pandas, stores 0 for every formula and leaves the real value to Excel. */
  readonly storesFalseZeros: boolean;
  /** Excel was told to calculate only on request, and not even before saving. */
  readonly isUncalculated: boolean;
  /** "Set precision as displayed" is on. */
  readonly roundsAsShown: boolean;
  private loadedTables: BookTable[] | undefined;
  private readonly namesBySpelling: Map<string, DefinedName[]>;

  static async open(bytes: Buffer, label: string): Promise<Book> {
    const { files, workbookPart } = await openPackage(bytes, label);
    return new Book(files, workbookPart, bytes);
  }

  private constructor(
    readonly files: Package,
    readonly part: string,
    /** The whole file. */
    readonly bytes: Buffer,
  ) {
    const root = files.xml(part);
    const links = files.relationships(part);
    const list = child(root, 'sheets');
    if (!list) throw new Damaged('it has no list of sheets');
    this.sheets = children(list, 'sheet').map((sheet) => {
      const name = decodeEscapes(attribute(sheet, 'name'));
      const link = links.find(({ id }) => id === linkId(sheet));
      // An old macro module is listed as a sheet with a blank link.
      if (!link && linkId(sheet)) throw new Damaged(`the sheet ${name} is missing`);
      const isHidden = /hidden/i.test(attribute(sheet, 'state'));
      return { name, part: link?.target ?? '', hasCells: link?.kind === 'worksheet', isHidden };
    });
    this.names = children(child(root, 'definedNames')).map((name) => ({
      name: attribute(name, 'name'),
      sheet: name.hasAttribute('localSheetId') ? this.sheets[numberOf(name, 'localSheetId')]?.name : undefined,
      formula: name.textContent ?? '',
    }));
    this.namesBySpelling = Map.groupBy(this.names, ({ name }) => name.toLowerCase());
    this.isLocked = isOn(child(root, 'workbookProtection'), 'lockStructure');
    this.dates = isOn(child(root, 'workbookPr'), 'date1904') ? FROM_1904 : FROM_1900;
    const calculation = child(root, 'calcPr');
    this.storesFalseZeros =
      isOn(calculation, 'fullCalcOnLoad') && attribute(calculation, 'calcId') === XLSXWRITER_CALCULATION;
    const isOff = (name: string) => calculation?.hasAttribute(name) === true && !isOn(calculation, name);
    this.isUncalculated = attribute(calculation, 'calcMode') === 'manual' && isOff('calcOnSave');
    this.roundsAsShown = isOff('fullPrecision');
    const linked = (kind: string) => links.find((link) => link.kind === kind && files.has(link.target))?.target;
    const strings = linked('sharedStrings');
    this.strings = new SharedStrings(strings ? files.part(strings) : undefined);
    this.stylesPart = linked('styles');
    this.formats = readFormats(this.stylesPart ? files.xml(this.stylesPart) : undefined);
  }

  get tables(): BookTable[] {
    this.loadedTables ??= this.sheets
      .filter(({ hasCells }) => hasCells)
      .flatMap(({ name, part }) =>
        this.files.relationships(part, 'table').map(({ target }) => this.readTable(name, target)),
      );
    return this.loadedTables;
  }

  /** For a name that is known to be a sheet's. */
  sheet(name: string): BookSheet {
    return this.sheets.find((sheet) => sameName(sheet.name, name)) as BookSheet;
  }

  /** The names of the sheets that have cells. */
  get worksheets(): string[] {
    return this.sheets.flatMap(({ name, hasCells }) => (hasCells ? name : []));
  }

  /** A new pass over a sheet's XML. */
  sectionsOf(sheet: string): Sections {
    return new Sections(this.files.part(this.sheet(sheet).part), 'sheetData', 'row');
  }

  /** The defined names that are spelled so, whichever sheet they hold on. */
  namesCalled(name: string): DefinedName[] {
    return this.namesBySpelling.get(name.toLowerCase()) ?? [];
  }

  charts(): string[] {
    return this.files.parts.map(({ name }) => name).filter((name) => /(^|\/)charts\/chart[^/]*\.xml$/i.test(name));
  }

  /** When the workbook was first made, which saving, moving and renaming all keep. */
  created(): string {
    const part = this.files.relationships('', 'core-properties')[0]?.target;
    return (part && this.files.has(part) && child(this.files.xml(part), 'created')?.textContent) || '';
  }

  private readTable(sheet: string, part: string): BookTable {
    const root = this.files.xml(part);
    const name = attribute(root, 'displayName') || attribute(root, 'name');
    const area = parseArea(attribute(root, 'ref'));
    if (!area) throw new Damaged(`the table ${name} has no range`);
    const columns = children(child(root, 'tableColumns'));
    if (columns.length === 0) throw new Damaged(`the table ${name} has no columns`);
    return {
      name,
      sheet,
      part,
      area,
      columns: columns.map((column) => decodeEscapes(attribute(column, 'name'))),
      formulas: columns.map((column) => {
        const formula = child(column, 'calculatedColumnFormula');
        return formula?.textContent ? { text: formula.textContent, isArray: isOn(formula, 'array') } : undefined;
      }),
      hasHeader: attribute(root, 'headerRowCount') !== '0',
      hasTotals: numberOf(root, 'totalsRowCount') > 0,
      isQuery: ['queryTable', 'xml'].includes(attribute(root, 'tableType')),
      written: readWritten(this.names, name),
    };
  }
}
