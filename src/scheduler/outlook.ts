import type { Engine } from '../engine/engine';
import type { ListedSchedule } from '../model/api/replies';
import { clockAt, clockText } from '../model/clock';
import { catchUpOf, pauseOf } from '../model/schedules/schedule';
import { firstSlots } from '../model/schedules/slots';
import { whenInWords } from '../model/schedules/words';
import { MASK, withoutLogins } from '../model/secrets';

/** The workbook's schedules, each with its next few slots. */
export function listSchedules(engine: Engine, count: number): ListedSchedule[] {
  const { definitions, state } = engine.project;
  const after = +engine.clock();
  const pairs = state.schedules.pair(definitions);
  const pending = state.slots.pending();
  return definitions.schedules.map((schedule) => {
    const { name, job, when, error, values, secrets } = schedule;
    const zone = schedule.zone ?? engine.zone;
    const pause = pauseOf(schedule, definitions);
    const known = pairs.get(schedule);
    const slots = when?.timetable && !pause && !error ? firstSlots(when.timetable, zone, after, count) : [];
    const shown = [...values].map(([key, { value, tokens }]) => [
      key,
      secrets.includes(key) && tokens.length === 0 ? MASK : withoutLogins(value.text),
    ]);
    return {
      schedule: name,
      job,
      next: slots.map((slot) => clockText(clockAt(slot, zone))),
      when: when?.text ?? null,
      words: when ? whenInWords(when) : null,
      timezone: zone.name,
      stopped: pause ?? (error ? 'its row has an error' : null),
      catchUp: catchUpOf(schedule, definitions),
      overlap: schedule.overlap,
      values: Object.fromEntries(shown),
      behind: pending.find((slot) => slot.schedule === known?.id)?.count ?? 0,
      looked: known?.looked ? clockText(clockAt(known.looked, zone)) : null,
    };
  });
}
