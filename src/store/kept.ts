import { createHash } from 'node:crypto';
import { cellText } from '../model/plan/signature';
import { revive, serialize, type Value } from '../model/value';
import { keepOf, type Slot, slotName } from '../model/variables/catalog';
import { OF_JOB, ofJob, type Scope } from './scope';

export interface KeptValue {
  value: Value;
  /** When it was kept, in ISO 8601. */
  since: string;
}

/** Tells whether a variable's cell has been edited. Its text is not stored, as a password may be typed in it. */
export const cellMark = (slot: Slot): string => createHash('sha256').update(cellText(slot)).digest('base64url');

export const ownerOf = (slot: Slot, job: string): string => (slot.scope === 'global' ? '' : job);

/** The values that variables carry from one run to the next. */
export class Kept {
  constructor(
    private readonly scope: Scope,
    /** The schedule whose own `success` values these are, or 0. */
    readonly schedule = 0,
  ) {}

  ownedBy(schedule: number): Kept {
    return new Kept(this.scope, schedule);
  }

  /** Undefined too if the variable's cell has been edited since. */
  get(job: string, slot: Slot): KeptValue | undefined {
    const row = this.scope.sqlite.get<{ value: string; since: string }>(
      `SELECT value, since FROM kept WHERE ${OF_JOB} AND name = ? AND schedule = ? AND cell = ?`,
      ...[...this.keyOf(job, slot), cellMark(slot)],
    );
    return row && { value: revive(row.value), since: row.since };
  }

  set(job: string, slot: Slot, value: Value): void {
    const { sqlite, workbook, env } = this.scope;
    sqlite.put('kept', {
      workbook,
      env,
      job: ownerOf(slot, job),
      name: slotName(slot),
      schedule: this.scheduleOf(slot),
      cell: cellMark(slot),
      value: serialize(value),
      since: new Date().toISOString(),
    });
  }

  /** In every environment. The old name keeps its value too, as the edit may never be saved. */
  copy(job: string, from: Slot, to: Slot): void {
    this.scope.sqlite.run(
      `INSERT OR REPLACE INTO kept SELECT workbook, env, job, ?, schedule, ?, value, since FROM kept
       WHERE workbook = ? AND job = ? AND name = ? AND cell = ?`,
      ...[slotName(to), cellMark(to), this.scope.workbook, ownerOf(from, job), slotName(from), cellMark(from)],
    );
  }

  /** So that undoing the edit does not bring an old value back. */
  dropIfEdited(job: string, slot: Slot): void {
    if (!this.get(job, slot)) this.drop(job, slot);
  }

  drop(job: string, slot: Slot): void {
    this.scope.sqlite.run(`DELETE FROM kept WHERE ${OF_JOB} AND name = ? AND schedule = ?`, ...this.keyOf(job, slot));
  }

  private scheduleOf(slot: Slot): number {
    return keepOf(slot) === 'success' ? this.schedule : 0;
  }

  private keyOf(job: string, slot: Slot) {
    return [...ofJob(this.scope, ownerOf(slot, job)), slotName(slot), this.scheduleOf(slot)];
  }
}
