import { EventEmitter } from 'node:events';
import { statSync } from 'node:fs';
import { Engine, type Request } from '../../engine/engine';
import { inputsOf } from '../../engine/jobs/scheduled';
import { openProject, projectOf } from '../../engine/project';
import type { LocalFile } from '../../files/find';
import type { WorkbookInfo } from '../../model/api/replies';
import type { SheetEdit } from '../../model/edits';
import { Fault } from '../../model/problems';
import type { Grid } from '../../model/sheets/grid';
import type { State, Store } from '../../store/store';
import type { Workbooks } from '../../workbook/port';
import { type PaneFinder, ThroughPanes } from '../live/through-panes';

export interface EditableWorkbooks extends Workbooks {
  editDefinitions(edit: SheetEdit): Promise<void>;
}

export type Asked = Partial<Pick<Request, 'env' | 'at' | 'overrides'>> & { schedule?: string; isBackfill?: boolean };

/** A workbook that the companion works on: a file that it serves, or one that is open in Excel. */
export abstract class Book {
  /** Says that a run of this process has news, so that those who follow need not wait for their next look. */
  readonly news = new EventEmitter<{ news: [] }>().setMaxListeners(0);
  protected latest: Grid[] | undefined;

  constructor(
    readonly id: string,
    protected readonly store: Store,
    private readonly paneOf: PaneFinder,
  ) {}

  abstract get file(): LocalFile;
  abstract info(): WorkbookInfo;

  /** For one run or edit. */
  workbooks(): EditableWorkbooks {
    return new ThroughPanes(this.file, this.store, this.paneOf);
  }

  /** Changes when its definitions may have. */
  version(): string {
    const info = statSync(this.file.path, { throwIfNoEntry: false });
    return [info?.ino, info?.size, info?.mtimeMs].join();
  }

  /** The saved file, which is what schedules run, has these definitions. */
  abstract hasSaved(grids: Grid[]): Promise<boolean>;

  /** The definition sheets as they are now. */
  async grids(): Promise<Grid[]> {
    this.latest = await this.workbooks().grids();
    return this.latest;
  }

  /** The same, for showing: they may lack a change that Excel has not announced. */
  gridsToShow(): Promise<Grid[]> {
    return this.grids();
  }

  /** The same as they were last read, for what is asked often and changes nothing. */
  async recentGrids(): Promise<Grid[]> {
    return this.latest ?? this.grids();
  }

  state(env: string | undefined): State {
    return this.store.state(this.file.path, null, env ?? '');
  }

  /** The caller closes it. */
  async engine(
    grids: Grid[],
    { env, at, overrides = new Map(), schedule, isBackfill }: Asked,
    isSaved = false,
  ): Promise<Engine> {
    const project = { ...projectOf(grids, this.workbooks(), () => this.state(env)), isSaved };
    const scheduled = schedule === undefined ? {} : await inputsOf(project, schedule, isBackfill);
    return Engine.open(project, { env, at, overrides, ...scheduled }, this.store);
  }

  async withEngine<T>(grids: Grid[], env: string | undefined, work: (engine: Engine) => Promise<T> | T): Promise<T> {
    const engine = await this.engine(grids, { env });
    try {
      return await work(engine);
    } finally {
      engine.close();
    }
  }

  /** Lets the history follow the saved file, if that has moved or is yet to. */
  async recognise(): Promise<void> {
    await openProject(this.file.path, undefined, this.store).catch((error) => {
      if (!(error instanceof Fault)) throw error;
    });
  }
}

export class FileBook extends Book {
  constructor(
    id: string,
    store: Store,
    paneOf: PaneFinder,
    readonly file: LocalFile,
  ) {
    super(id, store, paneOf);
  }

  info(): WorkbookInfo {
    return { id: this.id, name: this.file.label, path: this.file.path, isLive: false, standing: 'ready' };
  }

  async hasSaved(): Promise<boolean> {
    return true;
  }

  override recentGrids(): Promise<Grid[]> {
    return this.grids();
  }
}
