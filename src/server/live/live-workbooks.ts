import { DateTime } from 'luxon';
import pLimit, { type LimitFunction } from 'p-limit';
import { isSameFile, type LocalFile } from '../../files/find';
import type { Hold } from '../../files/held';
import type { Ask } from '../../model/api/live';
import type { Clock } from '../../model/clock';
import type { SheetEdit } from '../../model/edits/sheet-edit';
import { Fault } from '../../model/problems';
import { type Grid, withValuesFrom } from '../../model/sheets/grid';
import type { Workbook, Workbooks, WritableWorkbook } from '../../workbook/port';
import { LiveWorkbook } from './live-workbook';

interface Turns {
  /** Held from the planning of a write to its end. */
  toChange: LimitFunction;
  /** Held while cells are read or written. It is apart from the other, as a dry run reads while it plans. */
  atCells: LimitFunction;
}

const UNSAVED_FORMULA = "the formula is not saved yet, and this run's clock is on another day. Save the workbook.";

/** By path, since each run on a workbook may have a port of its own. */
const turnsByPath = new Map<string, Turns>();

/** The Workbooks port for a workbook that is open in Excel. Any other workbook is a file. */
export class LiveWorkbooks implements Workbooks {
  readonly own: LocalFile;
  private readonly turns: Turns;

  constructor(
    private readonly ask: Ask,
    private readonly files: Workbooks,
    private readonly clock?: Clock,
  ) {
    this.own = files.own;
    this.turns = turnsByPath.get(this.own.path) ?? { toChange: pLimit(1), atCells: pLimit(1) };
    turnsByPath.set(this.own.path, this.turns);
  }

  at(clock: Clock): LiveWorkbooks {
    return new LiveWorkbooks(this.ask, this.files.at(clock), clock);
  }

  /** Excel calculates for today alone. For another day, what hangs on the clock comes from the saved file. */
  async grids(): Promise<Grid[]> {
    if (this.clock) await this.ask({ kind: 'calculate' });
    const grids = await this.ask({ kind: 'grids' });
    if (!this.clock || this.clock.toISODate() === DateTime.now().toISODate()) return grids;
    return withValuesFrom(grids, await this.files.grids(), (own, saved) => {
      if (saved) return saved.usesClock ? saved : own;
      return /\b(TODAY|NOW)\(/i.test(own.formula ?? '') ? { ...own, type: 'stale', text: UNSAVED_FORMULA } : own;
    });
  }

  async editDefinitions(edit: SheetEdit): Promise<void> {
    await this.ask({ kind: 'edit', edit });
  }

  async open(file: LocalFile): Promise<Workbook> {
    return (await isSameFile(file, this.own)) ? new LiveWorkbook(this.ask, this.turns.atCells) : this.files.open(file);
  }

  saved(file: LocalFile): Promise<Workbook> {
    return this.files.saved(file);
  }

  isHeld(hold: Hold): boolean {
    return this.files.isHeld(hold);
  }

  async change<T>(file: LocalFile, work: (workbook: WritableWorkbook) => Promise<T>, fresh = false): Promise<T> {
    if (!(await isSameFile(file, this.own))) return this.files.change(file, work, fresh);
    if (fresh) throw new Fault(`${file.label} is the workbook that is being run. Use write_sheet to write into it.`);
    return this.turns.toChange(() => work(new LiveWorkbook(this.ask, this.turns.atCells)));
  }
}
