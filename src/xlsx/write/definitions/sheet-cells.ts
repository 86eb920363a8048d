import { areaText, cellName, enclosing, parseArea } from '../../../model/address';
import { cellArea } from '../../../model/cells/blocks';
import { type CellEdit, heightOfLines, kindOf, templateColumn, wrappedLines } from '../../../model/edits';
import { Fault, Problems } from '../../../model/problems';
import type { Grid, SheetKind } from '../../../model/sheets/grid';
import { readSheet, settingName } from '../../../model/sheets/rows';
import { attribute, child, create, type Element, isOn, numberOf, setAttributes } from '../../package/xml';
import { isProtected } from '../../read/frame';
import type { CellFormat } from '../../read/number-formats';
import { spansByColumn, writeSpans } from '../column-widths';
import type { Styles } from '../styles';
import { cellXml } from './cell-xml';
import type { StoredRows } from './stored-rows';

/** A definition sheet before an edit, with where its header is after it. */
export interface EditedSheet {
  kind: SheetKind;
  grid: Grid;
  header: number;
  /** The names of the known columns, by position. */
  columns: Map<number, string>;
  cells: CellEdit[];
}

export function editedSheet(kind: SheetKind, grid: Grid, after: Grid, cells: CellEdit[]): EditedSheet {
  const { header = 0, columns = [] } = readSheet(after, kind, new Problems()) ?? {};
  return { kind, grid, header, cells, columns: new Map([...columns].map(([name, position]) => [position, name])) };
}

export function protectedSheet({ sheet, row, column }: CellEdit): Fault {
  const cell = cellName(sheet, row, column);
  return new Fault(`${cell} cannot be changed, as the sheet ${sheet} is protected. Unprotect it in Excel first.`, {
    cell,
  });
}

const NUMBER_FORMATS: CellFormat['kind'][] = ['general', 'number', 'text'];

/** Puts values into one sheet's cells, each in the style that suits its place. */
export class SheetCells {
  private readonly spans: (Element | undefined)[];

  constructor(
    private readonly sheet: EditedSheet,
    private readonly frame: Element,
    private readonly rows: StoredRows,
    private readonly styles: Styles,
    private readonly formats: CellFormat[],
  ) {
    this.spans = spansByColumn(frame);
  }

  write(prefix: string): void {
    const { cells, header } = this.sheet;
    const locked = isProtected(this.frame) && cells.find((cell) => this.isLocked(cell));
    if (locked) throw protectedSheet(locked);
    for (const cell of cells.toSorted((a, b) => a.row - b.row || a.column - b.column)) {
      const isNewHeader = cell.row === header && cell.was === '';
      const style = isNewHeader ? this.headerStyle(cell) : this.valueStyle(cell);
      if (isNewHeader) this.prepareColumn(cell);
      this.rows.row(cell.row).cells.set(cell.column, { style, xml: cellXml(cell, style, prefix) });
      if (isOn(this.styles.propertyOf(style, 'alignment'), 'wrapText')) this.fitHeight(cell);
    }
    const dimension = child(this.frame, 'dimension');
    const used = parseArea(attribute(dimension, 'ref'));
    if (used)
      dimension?.setAttribute(
        'ref',
        areaText(cells.map(({ row, column }) => cellArea(row, column)).reduce(enclosing, used)),
      );
  }

  /** The one that Excel shows there: the cell's own, else its row's, else its column's. */
  private shownStyle({ row, column }: CellEdit): number {
    const { attributes } = this.rows.row(row);
    const ofRow = ['1', 'true'].includes(attributes.get('customFormat') ?? '') ? attributes.get('s') : undefined;
    return this.rows.styleAt(row, column) ?? Number(ofRow ?? attribute(this.spans[column], 'style'));
  }

  private isLocked(cell: CellEdit): boolean {
    const protection = this.styles.propertyOf(this.shownStyle(cell), 'protection');
    return !['0', 'false'].includes(attribute(protection, 'locked'));
  }

  private headerStyle(cell: CellEdit): number {
    const { row, column } = cell;
    const before = [...this.sheet.columns.keys()].filter((position) => position < column);
    return this.rows.styleAt(row, Math.max(0, ...before)) || this.shownStyle(cell) || this.styles.header({});
  }

  private valueStyle(cell: CellEdit): number {
    const { row, column, value } = cell;
    const followsRow = !this.sheet.grid.rows.has(row) && row - 1 > this.sheet.header;
    const style = this.shownStyle(cell) || (followsRow ? (this.rows.styleAt(row - 1, column) ?? 0) : 0);
    // In a date's format, a number would be read back as a date.
    const misleads = typeof value === 'number' && !NUMBER_FORMATS.includes(this.formats[style]?.kind ?? 'general');
    return misleads ? this.styles.withFormat(style, 'General', {}) : style;
  }

  /** A column that is still as Excel made it gets the width and format of a template's. */
  private prepareColumn({ column, value }: CellEdit): void {
    const values = this.sheet.cells.flatMap((cell) => (cell.column === column ? cell.value : []));
    const { width, kind } = templateColumn(this.sheet.kind, settingName(String(value)), values);
    const span = (this.spans[column]?.cloneNode(true) as Element | undefined) ?? create(this.frame, 'col');
    if (!isOn(span, 'customWidth')) setAttributes(span, { width, customWidth: 1 });
    if (!numberOf(span, 'style')) {
      const alignment = { horizontal: 'left', vertical: 'top', wrapText: 1 } as const;
      setAttributes(span, { style: this.styles.withFormat(0, kind === 'general' ? 'General' : '@', alignment) });
    }
    this.spans[column] = span;
    writeSpans(this.frame, this.spans);
  }

  /** A row only grows. An old one that states no height is fitted to all its cells when the workbook is opened. */
  private fitHeight({ row, column, value }: CellEdit): void {
    const { attributes } = this.rows.row(row);
    if (!attributes.has('ht') && this.sheet.grid.rows.has(row)) return;
    const width = numberOf(this.spans[column], 'width') || Number.MAX_SAFE_INTEGER;
    const needed = heightOfLines(wrappedLines(value, { kind: kindOf(this.sheet.columns.get(column) ?? ''), width }));
    if (needed && needed > Number(attributes.get('ht') ?? 0)) attributes.set('ht', String(needed));
  }
}
