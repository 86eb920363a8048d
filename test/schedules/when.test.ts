import { describe, expect, test } from 'vitest';
import { clockAt, clockText, parseZone } from '../../src/model/clock';
import { firstSlots } from '../../src/model/schedules/slots';
import { parseWhen } from '../../src/model/schedules/when';
import { whenInWords } from '../../src/model/schedules/words';

function next(when, after, count = 3, zoneName = 'UTC') {
  const zone = parseZone(zoneName);
  return firstSlots(parseWhen(when).timetable, zone, Date.parse(after), count).map((slot) =>
    clockText(clockAt(slot, zone)),
  );
}

const MONDAY = '2027-01-04T09:00Z';

test.each([
  ['daily 02:00', 'Every day at 02:00', '05T02:00 06T02:00'],
  [' Daily  at 2am ', 'Every day at 02:00', '05T02:00 06T02:00'],
  ['every day at 12:30 a.m.', 'Every day at 00:30', '05T00:30 06T00:30'],
  ['daily 6pm and noon', 'Every day at 12:00 and 18:00', '04T12:00 04T18:00'],
  ['08:30:00', 'Every day at 08:30', '05T08:30 06T08:30'],
  ['weekdays 8:30', 'Every weekday at 08:30', '05T08:30 06T08:30'],
  ['Mon – Fri 8.30', 'Every weekday at 08:30', '05T08:30 06T08:30'],
  ['weekends 10:00', 'Every Saturday and Sunday at 10:00', '09T10:00 10T10:00'],
  ['mon,thu 18:00', 'Every Monday and Thursday at 18:00', '04T18:00 07T18:00'],
  ['Tuesdays and Thurs, 6:00 PM', 'Every Tuesday and Thursday at 18:00', '05T18:00 07T18:00'],
  ['sat to mon 7:00', 'Every Monday, Saturday and Sunday at 07:00', '09T07:00 10T07:00'],
  ['weekly on sunday 7:00', 'Every Sunday at 07:00', '10T07:00 17T07:00'],
  ['every 15 minutes', 'Every 15 minutes', '04T09:15 04T09:30'],
  ['every 90m', 'Every 90 minutes', '04T10:30 04T12:00'],
  ['hourly', 'Every hour', '04T10:00 04T11:00'],
  ['every 2 hours', 'Every 2 hours', '04T10:00 04T12:00'],
  ['monthly 1 06:00', 'On day 1 of each month at 06:00', '01T06:00 01T06:00'],
  ['monthly on the 15th and last at 18:00', 'On day 15 and the last day of each month at 18:00', '15T18:00 31T18:00'],
  ['monthly last 18:00', 'On the last day of each month at 18:00', '31T18:00 28T18:00'],
  ['30 8 * * 1-5', 'At 08:30, Monday through Friday', '05T08:30 06T08:30'],
  ['“0 6 * * MON”', 'At 06:00, only on Monday', '11T06:00 18T06:00'],
  ['0 0 6 L * ?', 'At 06:00, on the last day of the month', '31T06:00 28T06:00'],
  ['@daily', 'Every day at 00:00', '05T00:00 06T00:00'],
])('%s', (when, words, times) => {
  expect([
    whenInWords(parseWhen(when)),
    next(when, MONDAY, 2)
      .map((time) => time.slice(8, 16))
      .join(' '),
  ]).toEqual([words, times]);
});

test.each([
  ['daily', 'needs a time of day'],
  ['daily 8', 'needs a time of day'],
  ['dialy 8:00', 'Did you mean "daily"?'],
  ['daily 25:00', '25:00 is not a time of day'],
  ['daily 13pm', 'not a time of day'],
  ['daily 8:00 EST', 'does not say when to run'],
  ['weekly 8:00', 'needs a day'],
  ['monthly 06:00', 'needs a day of the month'],
  ['monthly 32 06:00', 'from 1 to 31'],
  ['monthly first monday 06:00', 'needs a day of the month'],
  ['every 2 weeks', 'does not say on which days'],
  ['every 3 days', 'does not say on which days'],
  ['every 0 minutes', 'whole seconds'],
  ['every 15 minutes on weekdays', 'does not say when to run'],
  ['0 8 * *', 'it has 4 fields'],
  ['61 * * * *', '61 is not within 0-59'],
  ['0 0 30 2 *', 'that date never comes'],
  ['H 2 * * *', 'H names no time'],
  ['2027-01-04 08:00:00', 'is one date'],
  ['file', 'the files to wait for are missing'],
  ['file {!env.INBOX}/*.csv', 'takes no tokens'],
])('"%s" is refused', (when, message) => expect(() => parseWhen(when)).toThrow(message));

test('a zone is a region and a city', () => {
  expect(parseZone('america/new york').offset(0)).toBe(-300);
  expect(() => parseZone('EST')).toThrow('Name a region and a city');
  expect(() => parseZone('Paris')).toThrow('Did you mean Europe/Paris?');
});

describe('daylight saving', () => {
  const chicago = (when, after, count?) => next(when, after, count, 'America/Chicago');

  test('a skipped time runs at the first instant after the gap, and once if two fall there', () => {
    const times = ['2024-03-09T02:30:00-06:00', '2024-03-10T03:00:00-05:00', '2024-03-11T02:30:00-05:00'];
    expect(chicago('30 2 * * *', '2024-03-09T06:00Z')).toEqual(times);
    expect(chicago('daily 2:15, 2:45, 3:00', '2024-03-10T06:00Z', 2)).toEqual([times[1], '2024-03-11T02:15:00-05:00']);
  });

  test('a repeated time runs the first time only, wherever the search starts', () => {
    expect(chicago('30 1 * * *', '2024-11-03T05:00Z', 2)).toEqual([
      '2024-11-03T01:30:00-05:00',
      '2024-11-04T01:30:00-06:00',
    ]);
    expect(chicago('30 1 * * *', '2024-11-03T01:10-06:00', 1)).toEqual(['2024-11-04T01:30:00-06:00']);
  });

  test('times beside the gap stay where they are', () => {
    expect(next('0 7-8 * * *', '2020-03-07T20:00Z', 2, 'America/Los_Angeles')).toEqual([
      '2020-03-08T07:00:00-07:00',
      '2020-03-08T08:00:00-07:00',
    ]);
  });

  test.each(['every 7 minutes', 'every 20 minutes', '0 * * * *'])(
    '"%s" keeps its distance through both changes',
    (when) => {
      for (const after of ['2024-03-10T05:00Z', '2024-11-03T04:00Z']) {
        const times = chicago(when, after, 60).map(Date.parse);
        expect(new Set(times.slice(1).map((time, at) => time - times[at])).size).toBe(1);
      }
    },
  );

  test('a day that a country leaves out runs once, with the next', () => {
    expect(next('daily 12:00', '2011-12-29T00:00-10:00', 3, 'Pacific/Apia')).toEqual([
      '2011-12-29T12:00:00-10:00',
      '2011-12-31T00:00:00+14:00',
      '2011-12-31T12:00:00+14:00',
    ]);
  });
});
