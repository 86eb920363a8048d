import { createHash } from 'node:crypto';
import { SystemZone } from 'luxon';
import type { Definitions } from '../model/definitions';
import { essenceOf, pauseOf, rowText, type Schedule, variablesText } from '../model/schedules/schedule';
import type { Scope } from './scope';
import type { Slots } from './slots';

/** A schedule as the store knows it. It stays when its row goes, so that putting that back restores its kept values. */
export interface KnownSchedule {
  id: number;
  name: string;
  job: string;
  is_there: number;
  essence: string;
  row_mark: string;
  variables_mark: string;
  looked: number | null;
  trouble: string | null;
}

const markOf = (text: string): string => createHash('sha256').update(text).digest('base64url').slice(0, 16);

/** Follows the rows of the Schedules sheet through edits. */
export class Schedules {
  constructor(
    private readonly scope: Scope,
    private readonly slots: Slots,
  ) {}

  all(): KnownSchedule[] {
    const { sqlite, workbook, env } = this.scope;
    return sqlite.all(
      'SELECT * FROM schedules WHERE workbook = ? AND env = ? ORDER BY is_there DESC, id',
      workbook,
      env,
    );
  }

  /** A row is the same schedule after it is renamed or edited, though not after both at once. */
  pair({ schedules }: Definitions): Map<Schedule, KnownSchedule> {
    const free = new Set(schedules.length > 0 ? this.all() : []);
    const essences = new Map(schedules.map((schedule) => [schedule, markOf(essenceOf(schedule))]));
    const hasName = (schedule: Schedule, known: KnownSchedule) => schedule.name === known.name;
    const hasEssence: typeof hasName = (schedule, known) => essences.get(schedule) === known.essence;
    const likenesses: (typeof hasName)[] = [
      (schedule, known) => hasName(schedule, known) && hasEssence(schedule, known),
      (schedule, known) => hasName(schedule, known) && schedule.isNamed,
      hasEssence,
      hasName,
    ];
    const pairs = new Map<Schedule, KnownSchedule>();
    for (const isLike of likenesses) {
      for (const schedule of schedules.filter((each) => !pairs.has(each))) {
        const known = [...free].find((each) => isLike(schedule, each));
        if (known && free.delete(known)) pairs.set(schedule, known);
      }
    }
    return pairs;
  }

  /** Takes note of the saved file's rows. With an `error` in the workbook as a whole, a row may merely be unreadable. */
  follow(definitions: Definitions, error: string | undefined): void {
    if (definitions.schedules.length === 0 && this.all().length === 0) return;
    this.scope.sqlite.transaction(() => {
      const pairs = this.pair(definitions);
      const paired = [...pairs.values()].map(({ id }) => id);
      for (const known of this.all().filter(({ id, is_there }) => is_there && !paired.includes(id))) {
        if (error) this.hinder(known, error);
        else this.stop(known, 'it was removed from the sheet', { is_there: 0 });
      }
      for (const schedule of definitions.schedules) {
        const known = pairs.get(schedule) ?? this.add(schedule);
        const marks = { essence: markOf(essenceOf(schedule)), row_mark: markOf(rowText(schedule)) };
        const variables_mark =
          marks.row_mark === known.row_mark ? known.variables_mark : variablesMark(schedule, definitions);
        this.change(known, { name: schedule.name, job: schedule.job, is_there: 1, ...marks, variables_mark });
        const pause = pauseOf(schedule, definitions);
        if (pause) this.stop(known, pause);
        else if (schedule.error) this.hinder(known, schedule.error);
      }
    });
  }

  /** Also of a row that is not saved yet. */
  idOf(schedule: Schedule, definitions: Definitions): number {
    return this.scope.sqlite.transaction(() => this.pair(definitions).get(schedule) ?? this.add(schedule)).id;
  }

  /** The schedules whose job's variables have changed since their row last did. */
  outdated(definitions: Definitions): Schedule[] {
    return [...this.pair(definitions)].flatMap(([schedule, { row_mark, variables_mark }]) =>
      row_mark === markOf(rowText(schedule)) && variables_mark !== variablesMark(schedule, definitions) ? schedule : [],
    );
  }

  /** Someone has looked at the row, and found that it fits the variables as they are now. */
  confirm(schedule: Schedule, definitions: Definitions): void {
    const known = this.pair(definitions).get(schedule);
    if (known) this.change(known, { variables_mark: variablesMark(schedule, definitions) });
  }

  /** Its slots go on counting, and are caught up on once the trouble is over. */
  hinder(known: KnownSchedule, trouble: string): void {
    if (known.looked === null || known.trouble === trouble) return;
    this.mark(known, `it cannot run: ${trouble}`);
    this.change(known, { trouble });
  }

  lookedAt(known: KnownSchedule, time: number): void {
    this.change(known, { looked: time, trouble: null });
  }

  stopAll(reason: string): void {
    for (const known of this.all()) this.stop(known, reason);
  }

  /** Its slots count again only from when it is next looked at. */
  private stop(known: KnownSchedule, reason: string, change: Partial<KnownSchedule> = {}): void {
    if (known.looked !== null) {
      this.slots.dropPending(known.id, SystemZone.instance.name, reason);
      this.mark(known, reason);
    }
    this.change(known, { ...change, looked: null, trouble: null });
  }

  private mark({ id }: KnownSchedule, reason: string): void {
    const now = Date.now();
    this.slots.miss(id, { first: now, last: now, count: 0 }, SystemZone.instance.name, reason);
  }

  private add(schedule: Schedule): KnownSchedule {
    const { sqlite, workbook, env } = this.scope;
    return sqlite.get(
      `INSERT INTO schedules (workbook, env, name, job, is_there, essence, row_mark, variables_mark)
       VALUES (?, ?, ?, ?, 0, ?, '', '') RETURNING *`,
      ...[workbook, env, schedule.name, schedule.job, markOf(essenceOf(schedule))],
    ) as KnownSchedule;
  }

  private change(known: KnownSchedule, change: Partial<KnownSchedule>): void {
    if (Object.entries(change).some(([column, value]) => known[column as keyof KnownSchedule] !== value))
      this.scope.sqlite.update('schedules', known.id, change);
  }
}

const variablesMark = (schedule: Schedule, definitions: Definitions): string =>
  markOf(variablesText(schedule, definitions));
