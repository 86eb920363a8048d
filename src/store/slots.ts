import { clockAt, clockText } from '../model/clock';
import type { MissedSlots } from '../model/events';
import type { RunFilter } from './history';
import { IS_UNFINISHED, type Scope } from './scope';

export interface Span {
  first: number;
  last: number;
  count: number | null;
}

/** A schedule's oldest slot that is to run, and has no run yet. */
export interface PendingSlot {
  schedule: number;
  time: number;
  inOrder: number;
  /** How many it has in all. */
  count: number;
}

/** A run that a slot has started or led to, and that has yet to end. */
export interface SlotUnderWay {
  schedule: number;
  /** The slot's job, which need not be the run's. */
  job: string;
  inOrder: number;
  /** The slot's own run has not begun. */
  isQueued: number;
}

const OF_WORKBOOK = 'schedule IN (SELECT id FROM schedules WHERE workbook = ? AND env = ?)';

/** What has become of each time that a schedule was due, and of each file that it has met. */
export class Slots {
  constructor(private readonly scope: Scope) {}

  has(schedule: number, time: number): boolean {
    return this.scope.sqlite.get('SELECT 1 FROM slots WHERE schedule = ? AND time = ?', schedule, time) !== undefined;
  }

  add(schedule: number, time: number | null, inOrder: boolean, run: string | null = null): void {
    this.scope.sqlite.put('slots', { schedule, time, in_order: Number(inOrder), run });
  }

  pending(): PendingSlot[] {
    const { sqlite, workbook, env } = this.scope;
    return sqlite.all(
      `SELECT schedule, min(time) AS time, in_order AS inOrder, count(*) AS count FROM slots INDEXED BY slot_of_run
       WHERE run IS NULL AND ${OF_WORKBOOK} GROUP BY schedule`,
      ...[workbook, env],
    );
  }

  underWay(): SlotUnderWay[] {
    const { sqlite, workbook, env } = this.scope;
    return sqlite.all(
      `SELECT slots.schedule, schedules.job, in_order AS inOrder, runs.id = run AND status = 'queued' AS isQueued
       FROM runs INDEXED BY unfinished_runs CROSS JOIN slots ON run = chain JOIN schedules ON schedules.id = slots.schedule
       WHERE runs.workbook = ? AND runs.env = ? AND ${IS_UNFINISHED}`,
      ...[workbook, env],
    );
  }

  dropPending(schedule: number, zone: string, reason: string): void {
    const sql = 'DELETE FROM slots INDEXED BY slot_of_run WHERE run IS NULL AND schedule = ? RETURNING time';
    const times = this.scope.sqlite.all<{ time: number }>(sql, schedule).map(({ time }) => time);
    if (times.length > 0)
      this.miss(schedule, { first: Math.min(...times), last: Math.max(...times), count: times.length }, zone, reason);
  }

  /** Slots that follow on from others, and were missed for the same reason, share their entry. */
  miss(schedule: number, { first, last, count }: Span, zone: string, reason: string): void {
    const { sqlite } = this.scope;
    const extended = sqlite.get(
      `UPDATE missed SET last = ?3, count = count + ?4
       WHERE rowid = (SELECT rowid FROM missed WHERE schedule = ?1 ORDER BY first DESC LIMIT 1)
       AND reason = ?5 AND last < ?2 AND count > 0 AND ?4 > 0
       AND NOT EXISTS (SELECT 1 FROM slots WHERE schedule = ?1 AND time BETWEEN missed.last AND ?2) RETURNING 1`,
      ...[schedule, first, last, count, reason],
    );
    if (!extended) sqlite.put('missed', { schedule, first, last, count, zone, reason });
  }

  /** Newest first. */
  missed(limit: number, { jobs, schedule }: RunFilter = {}): MissedSlots[] {
    const { sqlite, workbook, env } = this.scope;
    return sqlite
      .all<Span & { schedule: string; job: string; zone: string; reason: string }>(
        `SELECT name AS schedule, job, first, last, count, zone, reason FROM missed JOIN schedules ON id = schedule
         WHERE workbook = ?1 AND env = ?2 AND (?3 IS NULL OR job IN (SELECT value FROM json_each(?3)))
         AND (?5 IS NULL OR name = ?5) ORDER BY last DESC LIMIT ?4`,
        ...[workbook, env, JSON.stringify(jobs) ?? null, limit, schedule ?? null],
      )
      .map(({ zone, first, last, ...rest }) => ({
        ...rest,
        first: clockText(clockAt(first, zone)),
        last: clockText(clockAt(last, zone)),
      }));
  }

  /** By file, the version for which the schedule has started a run. */
  arrived(schedule: number): Map<string, string> {
    const sql = 'SELECT file, version FROM arrived WHERE schedule = ?';
    return new Map(
      this.scope.sqlite
        .all<{ file: string; version: string }>(sql, schedule)
        .map(({ file, version }) => [file, version]),
    );
  }

  hasArrived(schedule: number, file: string, version: string): boolean {
    const sql = 'SELECT 1 FROM arrived WHERE schedule = ? AND file = ? AND version = ?';
    return this.scope.sqlite.get(sql, schedule, file, version) !== undefined;
  }

  markArrived(schedule: number, file: string, version: string): void {
    this.scope.sqlite.put('arrived', { schedule, file, version });
  }

  markGone(schedule: number, file: string): void {
    this.scope.sqlite.run('DELETE FROM arrived WHERE schedule = ? AND file = ?', schedule, file);
  }
}
