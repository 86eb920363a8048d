import type { Zone } from 'luxon';
import type { Project } from '../engine/project';
import { count } from '../model/problems';
import { catchUpOf, type Schedule } from '../model/schedules/schedule';
import { firstSlots, MOST_SLOTS, slotsBetween } from '../model/schedules/slots';
import { MINUTE, type Timetable } from '../model/schedules/timetable';
import type { KnownSchedule } from '../store/schedules';
import type { State } from '../store/store';

/** `due` under a cron that calls it every five minutes still meets its slots on time. */
const ON_TIME_MS = 5 * MINUTE;

/** A schedule with times, as it is looked at. */
export interface Timed {
  schedule: Schedule;
  timetable: Timetable;
  zone: Zone;
  known: KnownSchedule;
}

/** The slots between two moments. Of too many to count, it gives the first and the newest. */
function slotsDue({ timetable, zone }: Timed, from: number, until: number): { slots: number[]; uncounted?: number } {
  const first = firstSlots(timetable, zone, from, MOST_SLOTS + 1, until);
  if (first.length <= MOST_SLOTS) return { slots: first };
  for (let reach = Number(first.at(-1)) - from; ; reach *= 2) {
    const slots = [...slotsBetween(timetable, zone, Math.max(from, until - reach), until)];
    if (slots.length > MOST_SLOTS) return { slots: slots.slice(-MOST_SLOTS - 1), uncounted: first[0] };
  }
}

/** Why a run that is under way leaves no room for new slots, if it does not. */
function overlapOf({ schedule, known }: Timed, { queue, slots }: State, isOneEnough: boolean): string | undefined {
  const is = (status: 'running' | 'waiting') => queue.jobsThatAre(status).includes(schedule.job);
  if (schedule.overlap === 'skip' && is('running')) return 'the job was still running, and overlap is skip';
  if (schedule.overlap === 'skip' && is('waiting')) return 'the job was waiting for a file, and overlap is skip';
  const isFull =
    isOneEnough && is('running') && slots.underWay().some((slot) => slot.schedule === known.id && slot.isQueued);
  return isFull ? 'the job was still running, and an earlier slot was queued already' : undefined;
}

/**
 * Decides on each slot that has come since the schedule was last looked at: it is to run, or it is recorded as missed.
 * It belongs in a transaction, so that only one process meets a slot.
 */
export function claimSlots({ definitions, state }: Project, timed: Timed, now: number): void {
  const { schedule, known, zone } = timed;
  const { id, looked, trouble } = known;
  // If the clock has gone back, so does this. A slot that has run is still known when it comes again.
  state.schedules.lookedAt(known, now);
  const { slots, uncounted } = looked === null ? { slots: [] } : slotsDue(timed, looked, now);
  const latest = slots.at(-1);
  if (latest === undefined) return;

  const miss = (times: number[], reason: string, first?: number) => {
    const [oldest, last] = [first ?? times[0], times.at(-1)];
    if (oldest && last)
      state.slots.miss(id, { first: oldest, last, count: first ? null : times.length }, zone.name, reason);
  };
  const isOnTime = (time: number) => time === latest && now - time < ON_TIME_MS;
  const catchUp = catchUpOf(schedule, definitions);
  const fresh = slots.filter((time) => !state.slots.has(id, time));
  const wanted = {
    all: fresh.slice(-MOST_SLOTS),
    latest: fresh.filter((time) => time === latest),
    none: fresh.filter(isOnTime),
  }[catchUp];
  const why = trouble ? `it could not run then (${trouble.replace(/\.$/, '')})` : 'nothing was running schedules then';
  const limit = catchUp === 'all' ? `at most ${count(MOST_SLOTS, 'slot')} are caught up on` : `catch_up is ${catchUp}`;
  miss(fresh.slice(0, fresh.length - wanted.length), `${why}, and ${limit}`, uncounted);
  if (wanted.length === 0) return;
  const overlap = overlapOf(timed, state, catchUp !== 'all' || wanted.every(isOnTime));
  if (overlap) {
    miss(wanted, overlap);
    return;
  }
  if (catchUp !== 'all')
    state.slots.dropPending(id, zone.name, 'the job could not start yet, and a later slot took its place');
  for (const time of wanted) state.slots.add(id, time, !isOnTime(time));
}
