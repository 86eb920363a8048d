import { type LocalFile, realPathOf } from '../../files/find';
import { FileHeld, type Hold } from '../../files/held';
import type { SheetEdit } from '../../model/edits';
import type { Grid } from '../../model/sheets/grid';
import type { Store } from '../../store/store';
import type { Workbook, Workbooks, WritableWorkbook } from '../../workbook/port';
import { hasReceipt } from '../../workbook/written-columns';
import { FileWorkbooks } from '../../xlsx/file-workbooks';
import type { Line } from '../books/line';
import { LiveWorkbooks } from './live-workbooks';

/** The line to the pane of the workbook at this path, if one is connected. */
export type PaneFinder = (path: string) => Line | undefined;

/** The Workbooks port on saved files, whose writes go through a task pane where Excel has the file open with one. */
export class ThroughPanes implements Workbooks {
  private readonly files: FileWorkbooks;

  constructor(
    readonly own: LocalFile,
    private readonly store: Store,
    private readonly paneOf: PaneFinder,
  ) {
    this.files = new FileWorkbooks(own, store);
  }

  grids(): Promise<Grid[]> {
    return this.files.grids();
  }

  editDefinitions(edit: SheetEdit): Promise<void> {
    return this.files.editDefinitions(edit);
  }

  saved(file: LocalFile): Promise<Workbook> {
    return this.files.open(file);
  }

  /** What a job has written must be there for the next step to read, though the user has not saved it yet. */
  async open(file: LocalFile): Promise<Workbook> {
    const [path, saved] = [await realPathOf(file), await this.saved(file)];
    const line = this.paneOf(path);
    const writes = line ? this.store.state(path, null, '').paneWrites.into(path) : [];
    const layout = writes.length > 0 ? await saved.layout() : undefined;
    const isAhead = layout && writes.some((write) => !hasReceipt(layout, write));
    return line && isAhead ? this.live(file, path, line).open(file) : saved;
  }

  isHeld(hold: Hold): boolean {
    return this.paneOf(hold.path) ? Boolean(hold.mustClose) : this.files.isHeld(hold);
  }

  async change<T>(file: LocalFile, work: (workbook: WritableWorkbook) => Promise<T>, fresh = false): Promise<T> {
    const path = await realPathOf(file);
    const line = fresh ? undefined : this.paneOf(path);
    if (!line) return this.files.change(file, work, fresh);
    const { connection } = line;
    try {
      return await this.live(file, path, line).change(file, work);
    } catch (error) {
      if (line.connection === connection) throw error;
      throw new FileHeld(
        `the task pane of ${file.label} was closed during the write. Open it again, or close the workbook.`,
        { path },
      );
    }
  }

  private live({ label }: LocalFile, path: string, line: Line): Workbooks {
    return new LiveWorkbooks(line.ask, new FileWorkbooks({ path, label }, this.store));
  }
}
