import { realpath } from 'node:fs/promises';
import { basename, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import pLimit from 'p-limit';
import { workbookFile } from '../../engine/project';
import type { LocalFile } from '../../files/find';
import type { WorkbookInfo } from '../../model/api/replies';
import { unquote } from '../../model/keywords';
import { Fault } from '../../model/problems';
import { type Grid, haveSameCells, withRows } from '../../model/sheets/grid';
import { LiveWorkbooks } from '../live/live-workbooks';
import { Book, type EditableWorkbooks } from './book';
import { Line } from './line';

/** A shorter one is read whole as quickly as a part of it. */
const LONG_SHEET_ROWS = 300;

const isWebAddress = (location: string): boolean => /^https?:/i.test(location);

/** Excel gives some addresses escaped, and others as they are. */
const nameIn = (address: string): string =>
  (address.split('/').at(-1) ?? '').replace(/(%[\da-f]{2})+/gi, (bytes) =>
    Buffer.from(bytes.replaceAll('%', ''), 'hex').toString(),
  );

/** A workbook that is open in Excel, with a pane. */
export class LiveBook extends Book {
  readonly line = new Line();
  private readonly inTurn = pLimit(1);
  private location = '';
  private saved: LocalFile | undefined;
  private onDisk: { version: string; grids: Promise<Grid[]> } | undefined;

  /** One with no known file gets a place where nothing is, since it can be edited though not run. */
  get file(): LocalFile {
    return (
      this.saved ?? {
        path: join(this.store.home, 'unsaved', encodeURIComponent(this.id), 'Book.xlsx'),
        label: nameIn(this.location) || 'Unsaved workbook',
      }
    );
  }

  info(): WorkbookInfo {
    return {
      id: this.id,
      name: this.file.label,
      path: this.saved?.path ?? null,
      isLive: true,
      standing: this.standing(),
    };
  }

  override workbooks(): EditableWorkbooks {
    return new LiveWorkbooks(this.line.ask, super.workbooks());
  }

  override gridsToShow(): Promise<Grid[]> {
    return this.inTurn(async () => {
      const isLong = this.latest?.some(({ rows }) => rows.size > LONG_SHEET_ROWS);
      const typed = isLong && (await this.line.ask({ kind: 'typedRows' }));
      if (!typed) return this.grids();
      this.latest = typed.reduce(withRows, this.latest ?? []);
      return this.latest;
    });
  }

  /** The pane hears of edits from Excel itself. */
  override version(): string {
    return JSON.stringify(this.info());
  }

  savedVersion(): string {
    return super.version();
  }

  async hasSaved(grids: Grid[]): Promise<boolean> {
    const version = this.file.path + this.savedVersion();
    if (this.onDisk?.version !== version) {
      const read = () => super.workbooks().grids();
      this.onDisk = {
        version,
        grids: this.recognise()
          .then(read)
          .catch(() => []),
      };
    }
    return haveSameCells(grids, await this.onDisk.grids);
  }

  async moveTo(location: string): Promise<void> {
    const local = /^file:/i.test(location) ? fileURLToPath(location) : location;
    const given = isWebAddress(location) ? this.store.places.linked(location) : local;
    const path = given && isAbsolute(given) ? await realpath(given).catch(() => undefined) : undefined;
    const hasMoved = path !== this.saved?.path;
    this.location = location;
    this.saved = path === undefined ? undefined : { path, label: basename(path) };
    if (hasMoved && path) await this.recognise();
  }

  async link(written: string): Promise<void> {
    if (!isWebAddress(this.location)) throw new Fault('only a workbook with a web address is linked to a file.');
    const path = unquote(written.trim());
    if (!isAbsolute(path)) throw new Fault('give the whole path, from the drive or the root on.');
    const file = await workbookFile(path);
    const name = nameIn(this.location);
    if (/\.xls\w?$/i.test(name) && name.normalize().toLowerCase() !== file.label.normalize().toLowerCase())
      throw new Fault(
        `the open workbook is ${name}, and that file is ${file.label}. Give the path of its synced copy.`,
      );
    this.store.places.link(this.location, file.path);
    await this.moveTo(this.location);
  }

  trust(): void {
    if (this.saved) this.store.places.trust(this.saved.path);
  }

  private standing(): WorkbookInfo['standing'] {
    if (!this.saved) return isWebAddress(this.location) ? 'unlinked' : 'unsaved';
    return this.store.places.isTrusted(this.saved.path) ? 'ready' : 'untrusted';
  }
}
