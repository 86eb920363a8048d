import { DateTime, FixedOffsetZone, IANAZone, Settings, type Zone } from 'luxon';
import { Fault, nearest } from './problems';
import type { Scalar } from './value';

// A job must give the same text on every machine, whatever its language.
Settings.defaultLocale = 'en-US';

/** The one moment, in its zone, that all of a run's dates are counted from. */
export type Clock = DateTime;

function zoneNamed(name: string): Zone | undefined {
  if (/^(Etc\/)?(UTC|GMT)$/i.test(name)) return FixedOffsetZone.utcInstance;
  const zone = IANAZone.create(name);
  // Intl also takes an offset, which DuckDB does not.
  return zone.isValid && !/^[+-]/.test(name) ? zone : undefined;
}

/** An abbreviation will not do: EST has no summer time, and IST is three zones. */
export function parseZone(text: string): Zone {
  const name = text
    .trim()
    .replace(/\s*\/\s*/g, '/')
    .replaceAll(' ', '_');
  const zone = /^(UTC|GMT)$|\//i.test(name) ? zoneNamed(name) : undefined;
  if (zone) return zone;
  const known = Intl.supportedValuesOf('timeZone');
  const guess = known.find((each) => each.toLowerCase().endsWith(`/${name.toLowerCase()}`)) ?? nearest(name, known, 2);
  throw new Fault(
    `"${text}" is no time zone's name. ${guess ? `Did you mean ${guess}?` : 'Name a region and a city, as in America/New_York, or write UTC.'}`,
  );
}

export function chooseZone(env: Readonly<Record<string, string | undefined>>, systemZone: () => string): Zone {
  for (const name of ['ETL_TZ', 'TIMEZONE', 'TZ']) {
    const value = env[name]?.trim().replace(/^:/, '');
    const zone = value ? zoneNamed(value) : undefined;
    if (zone) return zone;
    // TZ has forms of its own, such as a file's path, which the operating system resolves.
    if (value && name !== 'TZ')
      throw new Fault(`${name} is "${value}", which is no time zone. Use a name such as Europe/Paris.`);
  }
  return zoneNamed(systemZone()) ?? FixedOffsetZone.utcInstance;
}

export function parseClock(text: string, zone: Zone): Clock {
  const clock = DateTime.fromISO(text.trim().replace(' ', 'T'), { zone });
  if (!clock.isValid || !/^\d{4}-?\d\d/.test(text.trim())) {
    throw new Fault(`"${text}" is not an ISO 8601 time. Write 2027-01-04, 2027-01-04T09:30 or 2027-01-04T09:30+09:00.`);
  }
  return clock;
}

export const clockText = (clock: Clock): string => clock.toFormat("yyyy-MM-dd'T'HH:mm:ssZZ");

export const clockAt = (time: number, zone: Zone | string): Clock => DateTime.fromMillis(time, { zone });

/** A run's clock, from the text in which it is stored. */
export const clockIn = ({ clock, zone }: { clock: string; zone: string }): Clock => DateTime.fromISO(clock, { zone });

export const dateOf = (time: DateTime): Scalar => ({ type: 'date', text: time.toFormat('yyyy-MM-dd') });

export const datetimeOf = (time: DateTime): Scalar => ({
  type: 'datetime',
  text: time.toFormat('yyyy-MM-dd HH:mm:ss'),
});

/** The last microsecond of the day, so that BETWEEN loses nothing. */
export const endOfDay = (time: DateTime): Scalar => ({
  type: 'datetime',
  text: `${dateOf(time).text} 23:59:59.999999`,
});

/** A date or time as Luxon's, to the millisecond; undefined if the text is neither. */
export function momentOf(text: string, zone: Zone): DateTime | undefined {
  if (!/^(\d{4}-\d\d-\d\d|\d\d:\d\d)/.test(text)) return undefined;
  const moment = DateTime.fromISO(text.replace(' ', 'T'), { zone });
  return moment.isValid ? moment : undefined;
}
