import { type Area, cellName } from '../model/address';
import type { SheetEdit } from '../model/edits';
import { Fault } from '../model/problems';
import type { Grid } from '../model/sheets/grid';
import type { Cells } from '../tables/cells';
import type { Table } from '../tables/table';
import type { Tables } from '../tables/tables';
import type { Layout, TableEdit, Workbook } from '../workbook/port';
import { Book } from './book';
import { FormulaIndex } from './formulas/collect';
import { findStale, withoutValue } from './formulas/stale';
import { explainingDamage, openPackage } from './package/open';
import { readCells } from './read/read-cells';
import { readGrids } from './read/read-grids';
import { type FileSurvey, surveySheet } from './read/survey';
import { applyEdit } from './write/apply-edit';
import { editDefinitions } from './write/definitions/edit-definitions';

/** A workbook file as it was when its bytes were read. */
export class FileWorkbook implements Workbook {
  private readonly surveys = new Map<string, FileSurvey>();

  private constructor(
    private readonly index: FormulaIndex,
    private readonly label: string,
    /** The workbook that is being run must be up to date; any other gives what it stored. */
    private readonly isOwn: boolean,
  ) {}

  static open(bytes: Buffer, label: string, isOwn: boolean): Promise<FileWorkbook> {
    return explainingDamage(label, async () => {
      const { files, workbookPart } = await openPackage(bytes, label);
      return new FileWorkbook(new FormulaIndex(new Book(files, workbookPart)), label, isOwn);
    });
  }

  definitions(): Promise<{ grids: Grid[]; created: string }> {
    return explainingDamage(this.label, async () => ({
      grids: await readGrids(this.index),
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
      const { cells, formulas } = await readCells(this.index, sheet, area, signal);
      const [stale] = this.isOwn
        ? await findStale(formulas, this.index)
        : formulas.filter(({ hasValue }) => !hasValue).map((formula) => [formula, withoutValue()] as const);
      if (!stale) return cells;
      const [{ row, column }, reason] = stale;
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
  async edited(edit: TableEdit, rows: Table, tables: Tables): Promise<AsyncIterable<Uint8Array>> {
    const survey = edit.isNewSheet ? undefined : await this.survey(edit.sheet, tables.signal);
    return applyEdit(this.index, edit, survey, rows, tables);
  }

  /** The same for an edit of its definitions. */
  withDefinitions(edit: SheetEdit): Promise<AsyncIterable<Uint8Array>> {
    return editDefinitions(this.index, edit);
  }
}
