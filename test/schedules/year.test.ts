import { expect, test } from 'vitest';
import { due, history, scheduled } from './support';

// Clocks change by an hour at 02:00, at 01:00, at midnight, by half an hour, and never at an odd offset.
const ZONES = ['America/Chicago', 'Europe/London', 'America/Santiago', 'Australia/Lord_Howe', 'Asia/Kathmandu'];
const [START, END] = [Date.parse('2027-01-01T00:00Z'), Date.parse('2028-01-01T00:00Z')];
const STEP = 15 * 60_000;

/** What the zone's clocks show at each quarter of an hour, by Intl alone. */
function wallTimes(timeZone) {
  const format = new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  return Array.from({ length: (END - START) / STEP + 1 }, (_, at) =>
    Date.parse(`${format.format(START + at * STEP)}Z`),
  );
}

/** An alarm rings when the clock first gets to its time or beyond. */
function alarms(walls, isTime) {
  const rung = [];
  let reached = walls[0];
  for (const [at, wall] of walls.entries()) {
    let rings = false;
    for (; reached < wall; reached += STEP) rings ||= isTime(new Date(reached + STEP));
    if (rings) rung.push(START + at * STEP);
  }
  return rung;
}

const at = (hour, minute) => (wall) => wall.getUTCHours() === hour && wall.getUTCMinutes() === minute;
const onSunday = (isTime) => (wall) => wall.getUTCDay() === 0 && isTime(wall);
const WALLS = ZONES.map(wallTimes);

const rowsFor = (whens) =>
  ZONES.flatMap((timezone, zone) =>
    whens.map((when, each) => ({ schedule: `s${zone}_${each}`, job: 'job', when, timezone, catch_up: 'all' })),
  );

test('a year of due in five zones runs exactly the right slots', { tags: 'long' }, async () => {
  const whens = {
    'sun 00:30, 01:45, 02:15': onSunday((wall) => at(0, 30)(wall) || at(1, 45)(wall) || at(2, 15)(wall)),
    'monthly last 18:00': (wall) => at(18, 0)(wall) && new Date(+wall + 86_400_000).getUTCDate() === 1,
  };
  const desk = await scheduled({ job: {} }, rowsFor(Object.keys(whens)));
  // Some calls come in the very hour in which clocks change.
  const calls = ['03-14T08:10', '03-28T01:00', '04-03T15:00', '09-05T04:00', '10-31T01:30', '11-07T07:20'];
  for (const time of [START, ...calls.map((call) => `2027-${call}Z`), END])
    expect((await due(desk, new Date(time).toISOString())).code).toBe(0);
  const { runs, document } = await history(desk);
  expect(document.missed).toEqual([]);
  for (const [zone, walls] of WALLS.entries())
    for (const [each, isTime] of Object.values(whens).entries()) {
      const own = runs.filter(({ schedule }) => schedule === `s${zone}_${each}`).reverse();
      expect(own.map(({ clock }) => Date.parse(clock))).toEqual(alarms(walls, isTime));
    }
});

test('schedules lists a year of daily times, and hourly ones, in the same zones', async () => {
  const desk = await scheduled({ job: {} }, rowsFor(['30 2 * * *', 'daily 0:15', '30 1 * * *', '30 * * * *']));
  const { document } = await desk.json('schedules', 'book.xlsx', '--at', '2027-01-01T00:00Z', '--next', '366');
  for (const [zone, walls] of WALLS.entries()) {
    const listed = document.schedules
      .slice(zone * 4, zone * 4 + 4)
      .map(({ next }) => next.map(Date.parse).filter((time) => time <= END));
    const hourly = walls.flatMap((wall, step) =>
      step > 0 && new Date(wall).getUTCMinutes() === 30 ? START + step * STEP : [],
    );
    expect(listed).toEqual([
      alarms(walls, at(2, 30)),
      alarms(walls, at(0, 15)),
      alarms(walls, at(1, 30)),
      hourly.slice(0, 366),
    ]);
  }
});
