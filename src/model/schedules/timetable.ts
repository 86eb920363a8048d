import { CronExpressionParser } from 'cron-parser';
import { Fault, messageOf } from '../problems';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Times as a clock on the wall shows them, in milliseconds as if that clock were in UTC. */
export interface Timetable {
  /** The first after this one. */
  next(wall: number): number;
  /**
   * A `wall` time runs once, also where daylight saving skips or repeats it. A `real` one runs whenever a clock shows
   * it, and an `even` one keeps its distance whatever the clocks do.
   */
  follows: 'wall' | 'real' | 'even';
  isDailyOrSlower: boolean;
  /** It has this day of the month, which some months lack. */
  rareDay?: number;
}

export function everyInterval(length: number): Timetable {
  return {
    next: (wall) => (Math.floor(wall / length) + 1) * length,
    follows: length > HOUR ? 'wall' : HOUR % length === 0 ? 'real' : 'even',
    isDailyOrSlower: length >= DAY,
  };
}

function parseCron(cron: string): Timetable {
  const parts = cron.split(' ');
  const refuse = (why: string) =>
    new Fault(`"${cron}" is not valid cron: ${why}. Write minute, hour, day, month and weekday, as in 30 8 * * 1-5.`);
  if (!cron.startsWith('@') && parts.length !== 5 && parts.length !== 6) throw refuse(`it has ${parts.length} fields`);
  if (/(^|[ ,])h/i.test(cron)) throw refuse('H names no time');
  try {
    const expression = CronExpressionParser.parse(cron, { tz: 'UTC' });
    const next = (wall: number) => {
      expression.reset(new Date(wall));
      return expression.next().getTime();
    };
    const { second, minute, hour, dayOfMonth, month } = expression.fields;
    const [day, another] = dayOfMonth.values;
    next(0);
    return {
      next,
      follows: hour.values.length === 24 || parts.at(-5)?.startsWith('*') ? 'real' : 'wall',
      isDailyOrSlower: [second, minute, hour].every(({ values }) => values.length === 1),
      rareDay: typeof day === 'number' && day > 28 && !another && month.values.length === 12 ? day : undefined,
    };
  } catch (error) {
    const message = messageOf(error);
    if (/day of month definition|loop limit/.test(message)) throw refuse('that date never comes');
    const [, value, range] = /got value (\S+) expected range (\S+)/.exec(message) ?? [];
    throw refuse(value ? `${value} is not within ${range}` : message.replace(/^.*error, /, '').toLowerCase());
  }
}

/** A workbook is read anew after each edit, and parsing takes longer than all else about a schedule. */
const parsed = new Map<string, Timetable>();
const MOST_REMEMBERED = 5000;

export function cronTimetable(cron: string): Timetable {
  const timetable = parsed.get(cron) ?? parseCron(cron);
  if (parsed.size >= MOST_REMEMBERED) parsed.clear();
  parsed.set(cron, timetable);
  return timetable;
}

export function anyOf(timetables: Timetable[]): Timetable {
  const [first, another] = timetables as [Timetable, Timetable?];
  if (!another) return first;
  return { ...first, next: (wall) => Math.min(...timetables.map(({ next }) => next(wall))), isDailyOrSlower: false };
}
