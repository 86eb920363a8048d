import { revive, serialize } from '../model/value';
import type { FileRows } from '../tables/result';
import type { SheetRequest } from '../workbook/plan-write';
import type { Presence } from './presence';
import { OF_JOB, ofJob, type Scope } from './scope';
import type { Sqlite } from './sqlite';

/** Which workbooks are open in Excel with a task pane, for other processes to know. */
export class Panes {
  private own = '[]';

  constructor(
    private readonly sqlite: Sqlite,
    private readonly presence: Presence,
  ) {}

  /** These are all that this process has. */
  announce(paths: string[]): void {
    const { sqlite, presence } = this;
    if (JSON.stringify(paths) === this.own) return;
    sqlite.transaction(() => {
      sqlite.run('DELETE FROM panes WHERE owner = ?', presence.owner);
      for (const path of paths) sqlite.put('panes', { path, owner: presence.owner });
    });
    this.own = JSON.stringify(paths);
  }

  has(path: string): boolean {
    return this.sqlite.get('SELECT 1 FROM panes WHERE path = ?', path) !== undefined;
  }
}

/** A write that went into Excel, and that is not known to be in the saved file. */
export interface PaneWrite {
  id: number;
  run: string;
  path: string;
  table: string;
  /** What the table carries for as long as it has this write. */
  receipt: number;
  request: SheetRequest;
  /** Kept if the job would not write them again. Their path is relative to the folder of results. */
  rows: FileRows | undefined;
}

export class PaneWrites {
  constructor(private readonly scope: Scope) {}

  /** A replacing write makes earlier ones to its table needless, unless it may itself be lost without its rows. */
  note(write: Omit<PaneWrite, 'id'>): void {
    const { sqlite } = this.scope;
    sqlite.durably(() => {
      if (write.request.mode === 'replace') this.supersede(write.path, write.table, write.rows === undefined);
      sqlite.put('pane_writes', { run: write.run, path: write.path, table_name: write.table, write: serialize(write) });
    });
  }

  supersede(path: string, table: string, sparesRows = false): void {
    const sql =
      "DELETE FROM pane_writes WHERE path = ? AND table_name = ? AND NOT (? AND write ->> 'rows' IS NOT NULL)";
    this.scope.sqlite.run(sql, path, table, Number(sparesRows));
  }

  /** Oldest first. */
  ofJob(job: string): PaneWrite[] {
    return this.select(`EXISTS (SELECT 1 FROM runs WHERE runs.id = run AND ${OF_JOB})`, ...ofJob(this.scope, job));
  }

  /** Whichever workbook's job made them. */
  into(path: string): PaneWrite[] {
    return this.select('path = ?', path);
  }

  forget(id: number): void {
    this.scope.sqlite.run('DELETE FROM pane_writes WHERE id = ?', id);
  }

  private select(condition: string, ...parameters: (string | number)[]): PaneWrite[] {
    return this.scope.sqlite
      .all<{ id: number; write: string }>(
        `SELECT id, write FROM pane_writes WHERE ${condition} ORDER BY id`,
        ...parameters,
      )
      .map(({ id, write }) => ({ ...revive<PaneWrite>(write), id }));
  }
}
