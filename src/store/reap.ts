import type { Presence } from './presence';
import { IS_UNFINISHED } from './scope';
import type { Sqlite } from './sqlite';

/** A called run waits only as long as its caller is there to carry it on. */
export function cancelUncalled(sqlite: Sqlite): void {
  const sql = `UPDATE runs SET status = 'cancelled', must_trigger = 0, error = NULL
    WHERE ${IS_UNFINISHED} AND status = 'waiting' AND called_by NOT IN (SELECT id FROM runs WHERE ${IS_UNFINISHED}) RETURNING id`;
  while (sqlite.get(sql));
}

/** Ends the runs whose process has died. One that is waiting, or that a run or slot has queued, stays for the next process. */
export function reap(sqlite: Sqlite, presence: Presence): void {
  sqlite.transaction(() => {
    const living = JSON.stringify(presence.sweep());
    const among = (at: number) => `IN (SELECT value FROM json_each(?${at}))`;
    const change = (what: string, condition: string) =>
      sqlite.run(
        `UPDATE runs SET ${what} WHERE ${IS_UNFINISHED} AND owner <> '' AND (owner NOT ${among(1)} OR id ${among(2)}) AND ${condition}`,
        ...[living, JSON.stringify([...presence.forsaken])],
      );
    change("owner = ''", "status = 'waiting'");
    change("status = 'interrupted', error = 'The process ended before the run did.'", 'basis IS NOT NULL');
    change("status = 'queued', owner = '', in_line = 0", 'outlasts_owner');
    change("status = 'cancelled', must_trigger = 0", 'true');
    cancelUncalled(sqlite);
    for (const table of ['panes', 'companions']) sqlite.run(`DELETE FROM ${table} WHERE owner NOT ${among(1)}`, living);
  });
  // Inside another transaction, all this may yet be undone.
  if (!sqlite.isInTransaction) presence.forsaken.clear();
}
