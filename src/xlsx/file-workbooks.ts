import { existsSync, readFileSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { DateTime } from 'luxon';
import { codeOf, unlessMissing, withFile } from '../files/errors';
import { existingFile, isSameFile, type LocalFile, realPathOf } from '../files/find';
import { FileHeld, type Hold, heldByOffice } from '../files/held';
import { versionOf } from '../files/landing';
import { isGzipped, readBytes } from '../files/read';
import { type Content, replaceFile } from '../files/replace';
import type { Clock } from '../model/clock';
import type { SheetEdit } from '../model/edits';
import { Fault } from '../model/problems';
import type { Grid } from '../model/sheets/grid';
import type { Once, Workbooks, WritableWorkbook } from '../workbook/port';
import { FileWorkbook } from './file-workbook';
import { emptyWorkbook, explainingDamage } from './package/open';

/** What saving needs from outside. */
export interface Safeguards {
  /** Keeps the bytes that a save is about to replace. */
  keepPrevious(path: string, bytes: Buffer): Promise<unknown>;
  /** Runs `work` while no other run-workbook process does the same. */
  exclusively(work: () => void): void;
  /** Excel has the workbook open, with a task pane. */
  hasPane(path: string): boolean;
}

const MOST_ATTEMPTS = 5;

class SavedMeanwhile extends Error {}

/** What a port shares with those that `at` makes of it. */
interface Shared {
  latest?: { version: string; workbook: Promise<FileWorkbook> };
  changing: Promise<unknown>;
  kept: Set<string>;
}

/** The Workbooks port on files. */
export class FileWorkbooks implements Workbooks {
  constructor(
    readonly own: LocalFile,
    private readonly safeguards: Safeguards,
    private readonly clock: Clock = DateTime.now(),
    private readonly shared: Shared = { changing: Promise.resolve(), kept: new Set() },
  ) {}

  at(clock: Clock): FileWorkbooks {
    return new FileWorkbooks(this.own, this.safeguards, clock, this.shared);
  }

  /** Steps that read the same file share one reading of it, for as long as it does not change. */
  open(file: LocalFile): Promise<FileWorkbook> {
    return withFile('read', file.label, async () => {
      const { ino, size, mtimeMs, ctimeMs } = await stat(file.path);
      const version = [file.path, ino, size, mtimeMs, ctimeMs].join();
      if (this.shared.latest?.version !== version) this.shared.latest = { version, workbook: this.load(file) };
      const { latest } = this.shared;
      try {
        return (await latest.workbook).at(this.clock);
      } catch (error) {
        // Another program may let go of the file without changing it.
        if (codeOf(error) && this.shared.latest === latest) this.shared.latest = undefined;
        throw error;
      }
    });
  }

  saved(file: LocalFile): Promise<FileWorkbook> {
    return this.open(file);
  }

  isHeld({ path }: Hold): boolean {
    return this.holderOf({ path, label: path }) !== undefined;
  }

  private holderOf(file: LocalFile): FileHeld | undefined {
    const { path, label } = file;
    return this.safeguards.hasPane(path)
      ? new FileHeld(`${label} is open in Excel, and saving it there would undo this write. Close it.`, { path })
      : heldByOffice(file);
  }

  private async load(file: LocalFile): Promise<FileWorkbook> {
    const bytes = await (isGzipped(file) ? buffer(readBytes(file)) : readFile(file.path));
    return FileWorkbook.open(bytes, file.label, await isSameFile(file, this.own), this.clock);
  }

  async grids(): Promise<Grid[]> {
    return (await (await this.open(this.own)).definitions()).grids;
  }

  /** Saves the edit whole, or refuses it and leaves the file as it is. */
  async editDefinitions(edit: SheetEdit): Promise<void> {
    if (edit.cells.length === 0 && edit.newSheets.length === 0) return;
    await this.inTurn(this.own, async () => {
      const file = await existingFile(this.own);
      const { workbook, save } = await this.forSaving(file, false);
      await save(() => workbook.withDefinitions(edit), true);
    });
  }

  change<T>(file: LocalFile, work: (workbook: WritableWorkbook) => Promise<T>, fresh = false): Promise<T> {
    return this.inTurn(file, async () => {
      const { workbook, path, save } = await this.forSaving(file, fresh);
      return work({
        layout: () => workbook.layout(),
        read: (sheet, area, signal) => workbook.read(sheet, area, signal),
        stored: (sheet, area, signal) => workbook.stored(sheet, area, signal),
        survey: (sheet, signal) => workbook.survey(sheet, signal),
        apply: async (edit, rows, tables, once) => {
          // The version to go back to is the one from before this run's first write.
          await save(() => workbook.edited(edit, rows, tables), !this.shared.kept.has(path), tables.signal, once);
          this.shared.kept.add(path);
          return undefined;
        },
      });
    });
  }

  /** Runs `work` after the changes before it, and again if someone else saves meanwhile. */
  private inTurn<T>(file: LocalFile, work: () => Promise<T>): Promise<T> {
    const done = this.shared.changing.then(async () => {
      for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
        try {
          return await work();
        } catch (error) {
          if (!(error instanceof SavedMeanwhile)) throw error;
        }
      }
      throw new Fault(`something else keeps saving ${file.label}. Run again once it has stopped.`);
    });
    this.shared.changing = done.catch(() => {});
    return done;
  }

  private async forSaving(file: LocalFile, fresh: boolean) {
    const path = await realPathOf(file);
    const before = await withFile('write', file.label, () => readFile(path).catch(unlessMissing));
    if ((fresh || !before) && !/\.xlsx$/i.test(file.path))
      throw new Fault(`a new workbook's name must end in .xlsx, and ${file.label} does not. Rename it.`);
    const workbook = await FileWorkbook.open(
      before && !fresh ? before : await emptyWorkbook(),
      file.label,
      false,
      this.clock,
    );
    const refuseIfOpen = () => {
      const held = this.holderOf({ path, label: file.label });
      if (held) throw new FileHeld(held.message, { path, mustClose: fresh });
    };
    const commit = async (rename: () => void, draft: string, once: Once | undefined) => {
      await once?.aboutToLand({ path, before: versionOf(path), after: versionOf(draft) });
      this.safeguards.exclusively(() => {
        refuseIfOpen();
        const now = existsSync(path) ? readFileSync(path) : undefined;
        if (now && before ? !now.equals(before) : now !== before) throw new SavedMeanwhile();
        rename();
        this.shared.latest = undefined;
      });
    };
    const save = (render: () => Promise<Content>, keepsPrevious: boolean, signal?: AbortSignal, once?: Once) =>
      explainingDamage(file.label, async () => {
        refuseIfOpen();
        const bytes = await render();
        if (before && keepsPrevious) await this.safeguards.keepPrevious(path, before);
        await replaceFile(file, bytes, signal, (rename, draft) => commit(rename, draft, once));
      });
    return { workbook, path, save };
  }
}
