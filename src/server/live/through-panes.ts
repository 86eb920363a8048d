import { type LocalFile, realPathOf } from '../../files/find';
import { FileHeld, type Hold } from '../../files/held';
import type { Clock } from '../../model/clock';
import type { SheetEdit } from '../../model/edits';
import { cellsIn, type Grid, withValuesFrom } from '../../model/sheets/grid';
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
  constructor(
    readonly own: LocalFile,
    private readonly store: Store,
    private readonly paneOf: PaneFinder,
    private readonly files = new FileWorkbooks(own, store),
  ) {}

  at(clock: Clock): ThroughPanes {
    return new ThroughPanes(this.own, this.store, this.paneOf, this.files.at(clock));
  }

  /** Those that are saved, but a formula there sees what a job has written since. */
  async grids(): Promise<Grid[]> {
    const saved = await this.files.grids();
    const ahead = cellsIn(saved).some(({ formula }) => formula) ? await this.aheadOfFile(this.own) : undefined;
    return ahead
      ? withValuesFrom(saved, await ahead.grids(), (own, live) => (own.usesClock ? own : (live ?? own)))
      : saved;
  }

  editDefinitions(edit: SheetEdit): Promise<void> {
    return this.files.editDefinitions(edit);
  }

  saved(file: LocalFile): Promise<Workbook> {
    return this.files.open(file);
  }

  /** What a job has written must be there for the next step to read, though the user has not saved it yet. */
  async open(file: LocalFile): Promise<Workbook> {
    return ((await this.aheadOfFile(file)) ?? this.files).open(file);
  }

  /** The workbook in Excel, if it has writes that its file lacks. */
  private async aheadOfFile(file: LocalFile): Promise<Workbooks | undefined> {
    const path = await realPathOf(file);
    const line = this.paneOf(path);
    const writes = line ? this.store.state(path, null, '').paneWrites.into(path) : [];
    if (!line || writes.length === 0) return undefined;
    const layout = await (await this.saved(file)).layout();
    return writes.some((write) => !hasReceipt(layout, write)) ? this.live(file, path, line) : undefined;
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
