import { type Area, MAX_COLUMNS, MAX_ROWS, parseArea } from '../../model/address';
import { shifted } from '../../workbook/formula-syntax';
import type { Book } from '../book';
import { decodeXml } from '../package/xml';
import { CellType, Cursor } from '../read/cursor';
import { readPivots } from './pivots';

export interface Formula {
  sheet: string;
  row: number;
  column: number;
  /** Without the `=`. A formula that shares another's text has its own copy here. */
  text: string;
  /** The cells that an array formula fills. */
  spill: Area | undefined;
  /** For one that spills: as far as it could. */
  reach?: Area;
  /** A pivot table counts as a formula that only Excel can calculate, whose text is its source. */
  pivot?: { cache: string; figures: Area };
  /** The id of the group whose text it shares. */
  group: string | undefined;
  hasValue: boolean;
}

/** Gathers a sheet's formulas as a cursor passes them. */
export class FormulaCollector {
  readonly formulas: Formula[] = [];
  private readonly firstOfGroup = new Map<string, Formula>();
  /** By column, the reach of its last formula, if that spills. */
  private readonly reaches: (Area | undefined)[] = [];

  constructor(
    private readonly book: Book,
    private readonly sheet: string,
  ) {}

  add(cursor: Cursor): Formula {
    const { row, column } = cursor;
    const [, attributes = '', xml = ''] =
      /^<([^>]*)>(.*?)(?:<[^<]*)?$/s.exec(cursor.text(cursor.formulaStart, cursor.formulaEnd)) ?? [];
    const attribute = (name: string) =>
      attributes.length > 4 ? new RegExp(`\\s${name}=["']([^"']*)`).exec(attributes)?.[1] : undefined;
    const group = attribute('t') === 'shared' ? attribute('si') : undefined;
    const first = group === undefined || xml !== '' ? undefined : this.firstOfGroup.get(group);
    const isFalseZero = this.book.storesFalseZeros && cursor.type === CellType.number && cursor.valueText() === '0';
    const formula: Formula = {
      sheet: this.sheet,
      row,
      column,
      text: first ? shifted(first.text, row - first.row, column - first.column) : decodeXml(xml),
      spill: group === undefined ? parseArea(attribute('ref') ?? '') : undefined,
      group,
      hasValue: cursor.hasValue() && !isFalseZero,
    };
    if (group !== undefined && xml !== '') this.firstOfGroup.set(group, formula);
    // Excel may mark the cells that an array fills with an empty formula.
    if (formula.text === '' && !formula.spill) return formula;
    this.bound(row, column);
    if (formula.spill && /\scm=/.test(cursor.text(cursor.cellStart, cursor.cellTagEnd)))
      formula.reach = this.reaches[column] = { top: row, left: column, bottom: MAX_ROWS, right: MAX_COLUMNS };
    this.formulas.push(formula);
    return formula;
  }

  /** No spill passes a formula in its own row or column. */
  private bound(row: number, column: number): void {
    const [above, before] = [this.reaches[column], this.formulas.at(-1)?.reach];
    if (above) [above.bottom, this.reaches[column]] = [row - 1, undefined];
    if (before?.top === row) before.right = column - 1;
  }
}

/** A formula has a closing tag, or else shares its text. Both searches start at a rare letter, which is quick. */
const mayHoldFormulas = (rows: Buffer): boolean =>
  rows.includes('f>') || rows.includes('hared') || rows.includes('dataTable');

interface Scanned {
  formulas: Formula[];
  /** The XML after the rows, where the sheet's rules and their formulas are. */
  tail: string;
}

async function scan(book: Book, sheet: string): Promise<Scanned> {
  const sections = book.sectionsOf(sheet);
  const collector = new FormulaCollector(book, sheet);
  const cursor = new Cursor();
  let isNumbered = false;
  for await (const rows of sections.items()) {
    // Rows that do not carry their numbers have to be counted, so none can be passed over.
    if (isNumbered && !mayHoldFormulas(rows)) continue;
    for (cursor.tags.reset(rows); cursor.nextRow(); isNumbered = cursor.rowHasAddress) {
      while (cursor.nextCell()) if (cursor.formulaStart >= 0) collector.add(cursor);
    }
  }
  return { formulas: collector.formulas, tail: sections.tail };
}

/** Each sheet's formulas, read at most once. */
export class FormulaIndex {
  private readonly bySheet = new Map<string, Promise<Scanned>>();
  private readonly pivots = new Map<string, Formula[]>();

  constructor(readonly book: Book) {}

  pivotsOn(sheet: string): Formula[] {
    return this.pivots.getOrInsertComputed(sheet, () => readPivots(this.book, sheet));
  }

  async of(sheet: string): Promise<Formula[]> {
    return (await this.scanned(sheet)).formulas;
  }

  async all(): Promise<Formula[]> {
    return (await Promise.all(this.book.worksheets.map((sheet) => this.of(sheet)))).flat();
  }

  scanned(sheet: string): Promise<Scanned> {
    return this.bySheet.getOrInsertComputed(sheet, () => scan(this.book, sheet));
  }

  /** Takes what another pass over the whole sheet has found. */
  remember(sheet: string, scanned: Scanned): void {
    if (!this.bySheet.has(sheet)) this.bySheet.set(sheet, Promise.resolve(scanned));
  }
}
