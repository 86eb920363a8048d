import type { Presence } from './presence';
import { IS_UNFINISHED } from './scope';
import type { Sqlite } from './sqlite';

/** A workbook in one environment. */
export interface Post {
  path: string;
  env: string;
}

/** The workbooks whose schedules `serve` runs. */
export class Served {
  constructor(
    private readonly sqlite: Sqlite,
    private readonly presence: Presence,
  ) {}

  /** This process is a companion, for as long as it lives. */
  markCompanion(): void {
    this.sqlite.put('companions', { owner: this.presence.owner });
  }

  hasCompanion(): boolean {
    return this.sqlite.get('SELECT 1 FROM companions') !== undefined;
  }

  list(): Post[] {
    return this.sqlite.all('SELECT path, env FROM served JOIN workbooks ON id = workbook WHERE is_on');
  }

  /** Undefined if nobody has said. */
  isOn({ path, env }: Post): boolean | undefined {
    const sql = 'SELECT is_on FROM served JOIN workbooks ON id = workbook WHERE path = ? AND env = ?';
    const row = this.sqlite.get<{ is_on: number }>(sql, path, env);
    return row && Boolean(row.is_on);
  }

  /** In any environment. */
  isDecided(path: string): boolean {
    return this.sqlite.get('SELECT 1 FROM served JOIN workbooks ON id = workbook WHERE path = ?', path) !== undefined;
  }

  set({ path, env }: Post, isOn: boolean): void {
    this.sqlite.run(
      'INSERT OR REPLACE INTO served SELECT id, ?, ? FROM workbooks WHERE path = ?',
      env,
      Number(isOn),
      path,
    );
  }

  /** The workbooks, served or not, with runs, dependents or slots that no process has. */
  withBacklog(): Post[] {
    return this.sqlite.all(
      `SELECT path, env FROM workbooks JOIN (
         SELECT workbook, env FROM runs INDEXED BY unfinished_runs WHERE ${IS_UNFINISHED} AND owner = ''
         UNION SELECT workbook, env FROM runs INDEXED BY untriggered_runs WHERE must_trigger AND NOT ${IS_UNFINISHED}
         UNION SELECT workbook, env FROM schedules WHERE id IN (SELECT schedule FROM slots WHERE run IS NULL)
       ) ON id = workbook`,
    );
  }
}
