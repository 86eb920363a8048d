import type { Content } from '../files/replace';
import { type Area, cellName } from '../model/address';
import type { Clock } from '../model/clock';
import type { SheetEdit } from '../model/edits';
import { Fault } from '../model/problems';
import type { Grid } from '../model/sheets/grid';
import type { Cells } from '../tables/cells';
import type { Table } from '../tables/table';
import type { Tables } from '../tables/tables';
import type { Layout, TableEdit, Workbook } from '../workbook/port';
import { Book } from './book';
import { FormulaIndex } from './formulas/collect';
import { explainingDamage } from './package/open';
import { readCells } from './read/read-cells';
import { readCurrent } from './read/read-current';
import { readGrids } from './read/read-grids';
import { type FileSurvey, surveySheet } from './read/survey';
import { applyEdit } from './write/apply-edit';
import { editDefinitions } from './write/definitions/edit-definitions';
import { withResults } from './write/store-results';

/** A workbook file as it was when its bytes were read. */
export class FileWorkbook implements Workbook {
  private readonly surveys = new Map<string, FileSurvey>();

  private constructor(
    private readonly index: FormulaIndex,
    private readonly label: string,
    /** The workbook that is being run must be up to date; any other gives what it stored. */
    private readonly isOwn: boolean,
    private readonly clock: Clock,
  ) {}

  static open(bytes: Buffer, label: string, isOwn: boolean, clock: Clock): Promise<FileWorkbook> {
    return explainingDamage(
      label,
      async () => new FileWorkbook(new FormulaIndex(await Book.open(bytes, label)), label, isOwn, clock),
    );
  }

  at(clock: Clock): FileWorkbook {
    return new FileWorkbook(this.index, this.label, this.isOwn, clock);
  }

  definitions(): Promise<{ grids: Grid[]; created: string }> {
    return explainingDamage(this.label, async () => ({
      grids: await readGrids(this.index, this.clock),
      created: this.index.book.created(),
    }));
  }

  layout(): Promise<Layout> {
    const { book } = this.index;
    return explainingDamage(this.label, async () => ({
      sheets: book.sheets,
      tables: book.tables,
      names: book.names,
      isLocked: book.isLocked,
    }));
  }

  read(sheet: string, area: Area, signal: AbortSignal): Promise<Cells> {
    return explainingDamage(this.label, async () => {
      const { cells, failures } = await readCurrent(this.index, sheet, area, this.isOwn, { clock: this.clock, signal });
      const [failure] = failures;
      if (!failure) return cells;
      const [{ row, column }, reason] = failure;
      throw new Fault(`in ${cellName(sheet, row, column)}${this.isOwn ? '' : ` of ${this.label}`}, ${reason}`);
    });
  }

  stored(sheet: string, area: Area, signal: AbortSignal): Promise<Cells> {
    return explainingDamage(this.label, async () => (await readCells(this.index, sheet, area, signal)).cells);
  }

  async survey(sheet: string, signal: AbortSignal): Promise<FileSurvey> {
    const survey =
      this.surveys.get(sheet) ?? (await explainingDamage(this.label, () => surveySheet(this.index, sheet, signal)));
    this.surveys.set(sheet, survey);
    return survey;
  }

  /** The bytes of the file as it is to be after the edit. */
  async edited(edit: TableEdit, rows: Table, tables: Tables): Promise<Content> {
    const survey = edit.isNewSheet ? undefined : await this.survey(edit.sheet, tables.signal);
    const patch = await applyEdit(this.index, edit, survey, rows, tables);
    return withResults(patch, this.label, { clock: this.clock, signal: tables.signal });
  }

  /** The same for an edit of its definitions. */
  async withDefinitions(edit: SheetEdit): Promise<Content> {
    return withResults(await editDefinitions(this.index, edit, this.clock), this.label, { clock: this.clock });
  }
}
