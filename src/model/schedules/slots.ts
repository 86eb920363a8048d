import type { Zone } from 'luxon';
import { DAY, MINUTE, type Timetable } from './timetable';

const SECOND = 1000;

/** The most that are listed, caught up on or backfilled at one go. */
export const MOST_SLOTS = 10_000;

const offsetAt = (zone: Zone, time: number): number => Math.round(zone.offset(time) * MINUTE);

/** The first second after `from` at which the zone has the offset that it has at `to`. */
function changeBetween(zone: Zone, from: number, to: number): number {
  const wanted = offsetAt(zone, to);
  let [before, after] = [from, to];
  while (after - before > SECOND) {
    const middle = before + Math.floor((after - before) / 2 / SECOND) * SECOND;
    if (offsetAt(zone, middle) === wanted) after = middle;
    else before = middle;
  }
  return after;
}

/** The clocks have been put back, and showed this time once before. */
function isRepeated(zone: Zone, time: number, offset: number): boolean {
  const earlier = offsetAt(zone, time - DAY);
  return earlier > offset && offsetAt(zone, time - (earlier - offset)) === earlier;
}

/** The first slot after a moment. Both are milliseconds since 1970. */
export function nextSlot({ next, follows }: Timetable, zone: Zone, after: number): number {
  let from = Math.floor(after / SECOND) * SECOND;
  if (follows === 'even') return next(from);
  for (let offset = offsetAt(zone, from); ;) {
    const wall = next(from + offset);
    const slot = wall - offset;
    if (slot - from > 3 * DAY) {
      // So near, the zone changes its offset at most once.
      from = slot - 2 * DAY;
      offset = offsetAt(zone, from);
    } else if (offsetAt(zone, slot) === offset) {
      if (follows === 'real' || !isRepeated(zone, slot, offset)) return slot;
      from = slot;
    } else {
      const change = changeBetween(zone, from, slot);
      offset = offsetAt(zone, change);
      if (follows === 'wall' && wall < change + offset) return change;
      from = change - SECOND;
    }
  }
}

/** The slots after `after`, up to and with `until`. */
export function* slotsBetween(timetable: Timetable, zone: Zone, after: number, until = Infinity): Generator<number> {
  for (let slot = nextSlot(timetable, zone, after); slot <= until; slot = nextSlot(timetable, zone, slot)) yield slot;
}

export function firstSlots(timetable: Timetable, zone: Zone, after: number, most: number, until?: number): number[] {
  const slots: number[] = [];
  for (const slot of slotsBetween(timetable, zone, after, until)) {
    if (slots.length === most) break;
    slots.push(slot);
  }
  return slots;
}
