import type { Zone } from 'luxon';
import { type Clock, clockAt, parseClock } from '../clock';
import { count, Fault } from '../problems';
import type { Schedule } from './schedule';
import { firstSlots, MOST_SLOTS } from './slots';

export interface Period {
  since: string;
  until: string;
}

/** A schedule's slots in a period. Both ends belong to it, and a date stands for its whole day. */
export function slotsOver(
  { name, when }: Pick<Schedule, 'name' | 'when'>,
  zone: Zone,
  { since, until }: Period,
): Clock[] {
  if (!when?.timetable)
    throw new Fault(`the schedule "${name}" has no times to backfill. It runs each matching file by itself.`);
  const [first, end] = [parseClock(since, zone), parseClock(until, zone)];
  const unit = /^\d{4}-\d\d$/.test(until.trim()) ? 'month' : /[T ]/.test(until.trim()) ? undefined : 'day';
  const last = unit ? end.endOf(unit) : end;
  if (last < first) throw new Fault(`the period ends on ${until}, before it starts on ${since}. Swap the two.`);
  const slots = firstSlots(when.timetable, zone, +first - 1, MOST_SLOTS + 1, +last);
  if (slots.length === 0)
    throw new Fault(`the schedule "${name}" has no slot from ${since} to ${until}. Widen the period.`);
  if (slots.length > MOST_SLOTS)
    throw new Fault(`a backfill runs at most ${count(MOST_SLOTS, 'slot')}, and this period has more. Split it.`);
  return slots.map((slot) => clockAt(slot, zone));
}
