import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { noteDraftsIn } from '../files/drafts';
import { discard } from '../files/folders';
import { replaceFile } from '../files/replace';
import { History } from './history';
import { homeFolder } from './home';
import { Kept } from './kept';
import { Panes, PaneWrites } from './panes';
import { Places } from './places';
import { Presence } from './presence';
import { Progress } from './progress';
import { prune } from './prune';
import { Queue } from './queue';
import { reap } from './reap';
import { Schedules } from './schedules';
import { IS_UNFINISHED } from './scope';
import { type Post, Served } from './served';
import { Slots } from './slots';
import { Sqlite } from './sqlite';

const PREVIOUS_VERSIONS = 5;

/** Where case does not count, the old name still finds a file whose capitals alone have changed. */
function hasLeft(old: string, path: string): boolean {
  try {
    return realpathSync.native(old) === path;
  } catch {
    return !existsSync(old);
  }
}

/** What is remembered of one workbook in one environment. */
export interface State {
  history: History;
  queue: Queue;
  progress: Progress;
  kept: Kept;
  schedules: Schedules;
  slots: Slots;
  paneWrites: PaneWrites;
  /** All of `work` is stored, or none of it. */
  together<T>(work: () => T): T;
}

/** All that is remembered between runs, for every workbook of this user. */
export class Store {
  isOpen = true;
  readonly places: Places;
  readonly served: Served;
  readonly panes: Panes;
  private readonly sqlite: Sqlite;
  private readonly presence: Presence;

  constructor(readonly home = homeFolder()) {
    this.sqlite = new Sqlite(join(home, 'state.sqlite'));
    this.presence = new Presence(this.sqlite, join(home, 'scratch'));
    this.places = new Places(this.sqlite);
    this.served = new Served(this.sqlite, this.presence);
    this.panes = new Panes(this.sqlite, this.presence);
    noteDraftsIn(() => this.scratch);
    reap(this.sqlite, this.presence);
  }

  /** Where this process puts its temporary files. */
  get scratch(): string {
    return this.presence.scratch;
  }

  /**
   * `identity` is what moving or renaming the file keeps: state is handed over from a file with the same identity
   * that is gone. A copy starts fresh, since its original is still there. With none given, the path alone counts.
   */
  state(path: string, identity: string | null, env: string): State {
    const known = identity === null && this.sqlite.get<{ id: number }>('SELECT id FROM workbooks WHERE path = ?', path);
    const workbook = known || this.sqlite.transaction(() => this.register(path, identity));
    const scope = { sqlite: this.sqlite, workbook: workbook.id, env };
    const slots = new Slots(scope);
    return {
      slots,
      schedules: new Schedules(scope, slots),
      paneWrites: new PaneWrites(scope),
      history: new History(scope),
      queue: new Queue(scope, this.presence),
      progress: new Progress(scope, join(this.home, 'results')),
      kept: new Kept(scope),
      together: (work) => this.sqlite.transaction(work),
    };
  }

  /** Keeps the last few versions of each workbook that a run has saved over, and gives the path of this one. */
  async keepPrevious(path: string, bytes: Buffer): Promise<string> {
    const folder = join(this.home, 'previous', createHash('sha256').update(path).digest('hex').slice(0, 12));
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const kept = join(folder, `${new Date().toISOString().replace(/[-:.]/g, '')} ${basename(path)}`);
    await replaceFile({ path: kept, label: kept }, [bytes]);
    const versions = (await readdir(folder)).filter((name) => !name.startsWith('.')).sort();
    for (const name of versions.slice(0, -PREVIOUS_VERSIONS)) discard(join(folder, name));
    return kept;
  }

  exclusively(work: () => void): void {
    this.sqlite.transaction(work);
  }

  /** Says whether `serve` is to run a workbook's schedules. Slots that pass while it is not to are not caught up on. */
  serve(post: Post, isOn: boolean): void {
    const { schedules, together } = this.state(post.path, null, post.env);
    together(() => {
      if (!isOn && this.served.isOn(post)) schedules.stopAll('the companion was told not to run it');
      this.served.set(post, isOn);
    });
  }

  hasPane(path: string): boolean {
    return this.panes.has(path);
  }

  /** Removes old results and runs, unless that has been done lately. */
  prune(): Promise<void> {
    return prune(this.sqlite, this.home);
  }

  /** Ends the runs whose process has died, and gives a mark that changes whenever anything is stored, by any process. */
  refresh(): string {
    const { sqlite, presence } = this;
    const others = `SELECT 1 FROM (SELECT owner FROM runs WHERE ${IS_UNFINISHED} UNION ALL SELECT owner FROM panes)
                    WHERE owner NOT IN ('', ?) LIMIT 1`;
    if (presence.forsaken.size > 0 || sqlite.get(others, presence.name)) reap(sqlite, presence);
    return JSON.stringify(sqlite.get('SELECT data_version, total_changes() FROM pragma_data_version'));
  }

  close(): void {
    this.isOpen = false;
    this.presence.leave();
    this.sqlite.close();
  }

  private register(path: string, identity: string | null): { id: number } {
    const gone = this.sqlite
      .all<{ id: number; path: string }>('SELECT id, path FROM workbooks WHERE identity = ?', identity)
      .filter((other) => other.path !== path && hasLeft(other.path, path));
    if (gone.length === 1)
      this.sqlite.run('UPDATE OR IGNORE workbooks SET path = ? WHERE id = ?', path, gone[0]?.id ?? 0);
    const upsert =
      'INSERT INTO workbooks (path, identity) VALUES (?, ?) ON CONFLICT DO UPDATE SET identity = excluded.identity RETURNING id';
    return this.sqlite.get<{ id: number }>(upsert, path, identity) as { id: number };
  }
}
