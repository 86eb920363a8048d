import { statSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isLockError } from '../files/held';
import { Fault } from '../model/problems';
import { DAY, MINUTE } from '../model/schedules/timetable';
import { IS_OUTCOME, IS_UNFINISHED } from './scope';
import type { Sqlite } from './sqlite';

const USUAL_LIMITS = { RUN_WORKBOOK_KEEP_DAYS: 30, RUN_WORKBOOK_KEEP_MB: 2000 };
/** Long enough to look at the same month-end a year ago. */
const HISTORY_DAYS = 400;
const PAUSE_MS = 5 * MINUTE;

function limitOf(name: keyof typeof USUAL_LIMITS): number {
  const written = process.env[name]?.trim();
  if (written && !/^\d+(\.\d+)?$/.test(written)) throw new Fault(`${name} is "${written}". Set it to a number.`);
  return written ? Number(written) : USUAL_LIMITS[name];
}

const latestOf = (condition: string) =>
  `SELECT (SELECT id FROM runs INDEXED BY runs_of_job WHERE (workbook, env, job) = (jobs.workbook, jobs.env, jobs.job)
   AND ${condition} ORDER BY number DESC LIMIT 1) FROM jobs`;

/** The runs that a later one may carry on or read, and those that they in turn draw on. */
const NEEDED = `WITH RECURSIVE
  jobs AS MATERIALIZED (SELECT DISTINCT workbook, env, job FROM runs),
  partials AS MATERIALIZED (SELECT id, basis ->> 'origin' AS origin FROM runs WHERE bytes > 0 AND kind = 'partial'),
  needed(id) AS (
    SELECT id FROM runs WHERE ${IS_UNFINISHED}
    UNION SELECT id FROM runs WHERE appends > 0
    UNION SELECT id FROM runs WHERE must_trigger
    UNION SELECT run FROM pane_writes
    UNION ${latestOf(IS_OUTCOME)}
    UNION ${latestOf(`${IS_OUTCOME} AND status = 'success'`)}
    UNION SELECT source.value ->> 1 FROM needed JOIN runs USING (id), json_each(cause, '$.sources."$map"') AS source
    UNION SELECT entry ->> 'child' FROM needed JOIN progress ON run = id
    UNION SELECT substr(entry ->> '$.result.path', 1, length(id)) FROM needed JOIN progress ON run = id
    UNION SELECT partials.id FROM needed JOIN runs USING (id) JOIN partials ON origin = basis ->> 'origin' WHERE status <> 'success'
  ) SELECT id FROM needed WHERE id IS NOT NULL`;

function forgetOldRuns(sqlite: Sqlite, needed: string): void {
  const cutOff = Date.now() - HISTORY_DAYS * DAY;
  // A job's first run is its JOB_CREATED_AT.
  sqlite.run(
    `DELETE FROM runs WHERE started < ? AND bytes = 0 AND id NOT IN (SELECT value FROM json_each(?))
     AND number NOT IN (SELECT min(number) FROM runs WHERE ${IS_OUTCOME} GROUP BY workbook, env, job)`,
    ...[new Date(cutOff).toISOString(), needed],
  );
  sqlite.run('DELETE FROM missed WHERE last < ?', cutOff);
}

/** Removes the results that are too old, then the oldest until the rest fit, but none that a run may need. */
export async function prune(sqlite: Sqlite, home: string): Promise<void> {
  const [days, megabytes] = [limitOf('RUN_WORKBOOK_KEEP_DAYS'), limitOf('RUN_WORKBOOK_KEEP_MB')];
  const mark = join(home, 'pruned');
  if (Math.abs(Date.now() - (statSync(mark, { throwIfNoEntry: false })?.mtimeMs ?? 0)) < PAUSE_MS) return;
  writeFileSync(mark, '');
  const folderOf = (id: string) => join(home, 'results', id);
  const runs = sqlite.all<{ id: string; started: string; bytes: number }>(
    `SELECT id, started, bytes FROM runs INDEXED BY runs_with_results WHERE bytes > 0 AND NOT ${IS_UNFINISHED} ORDER BY number DESC`,
  );
  let total = 0;
  const unwanted: string[] = [];
  for (const { id, started, bytes } of runs) {
    total += bytes;
    if (total > megabytes * 2 ** 20 || Date.now() - Date.parse(started) > days * DAY) unwanted.push(id);
  }
  const oldest = sqlite.get<{ started: string }>('SELECT started FROM runs ORDER BY number LIMIT 1')?.started;
  if (unwanted.length === 0 && !(Date.now() - Date.parse(oldest ?? '') > HISTORY_DAYS * DAY)) return;
  const needed = new Set(sqlite.all<{ id: string }>(NEEDED).map(({ id }) => id));
  // The files go first, since a full disk may leave no room to note that.
  for (const id of unwanted.filter((each) => !needed.has(each))) {
    try {
      await rm(folderOf(id), { recursive: true, force: true });
      sqlite.updateRun(id, { bytes: 0 });
    } catch (error) {
      // One that another program has open must not keep the rest.
      if (!isLockError(error)) throw error;
    }
  }
  forgetOldRuns(sqlite, JSON.stringify([...needed]));
}
