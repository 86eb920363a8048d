import { parseDuration } from '../keywords';
import { Fault, listOf, nearest } from '../problems';
import { anyOf, cronTimetable, DAY, everyInterval, HOUR, MINUTE, type Timetable } from './timetable';

export interface Phrase {
  timetable: Timetable;
  words: string;
}

/** The days on which a phrase runs, as cron's last three fields. */
interface Days {
  fields: string;
  words: string;
}

const WEEK = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
const DAY_GROUPS: Record<string, string> = { weekday: 'mon-fri', workday: 'mon-fri', weekend: 'sat-sun' };
const KEYWORDS = ['daily', 'weekdays', 'weekends', 'weekly', 'monthly', 'hourly', 'every', 'file', 'last'];
const TIME = /\b(\d{1,2})(?:[:.](\d\d)(?::(\d\d))?\s*(?:([ap])\.?m\b\.?)?|\s*([ap])\.?m\b\.?)(?!\d)/g;

function notUnderstood(text: string, word = ''): Fault {
  const meant = nearest(word, [...KEYWORDS, ...WEEK.map((day) => day.toLowerCase())]);
  const wayOut =
    meant && meant !== word
      ? `Did you mean "${meant}"?`
      : 'Write daily 02:00, weekdays 8:30, mon,thu 18:00, every 15 minutes, monthly last 18:00, file inbox/*.csv, or cron.';
  return new Fault(`"${text}" does not say when to run. ${wayOut}`);
}

function readInterval(text: string, written: string): Phrase | undefined {
  const [, amount = '1', unit] =
    /^every (?:(\d+(?:\.\d+)?) ?)?([a-z]+)$/.exec(text.replace(/^hourly$/, 'every hour')) ?? [];
  if (!unit || (amount === '1' && !/^(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?)$/.test(unit))) return undefined;
  const length = /^(s|m(?!o)|h)/.test(unit) ? parseDuration(amount + unit) : Infinity;
  if (length > DAY)
    throw new Fault(`"${written}" does not say on which days. Name them, as in mon,thu 06:00 or monthly 1,15 06:00.`);
  if (length === 0 || length % 1000 !== 0)
    throw new Fault('a schedule counts in whole seconds. Write every 1 second or more.');
  const [size, name] =
    length % HOUR === 0 ? [HOUR, 'hour'] : length % MINUTE === 0 ? [MINUTE, 'minute'] : [1000, 'second'];
  return { timetable: everyInterval(length), words: `Every ${length === size ? name : `${length / size} ${name}s`}` };
}

/** Each as hour, minute and second. */
function readTimes(text: string): number[][] {
  return [...text.matchAll(TIME)].map(([written, hour, minute = '0', second = '0', after, bare]) => {
    const half = after ?? bare;
    if (Number(hour) > (half ? 12 : 23) || Number(minute) > 59 || Number(second) > 59)
      throw new Fault(`${written.trim()} is not a time of day. Write one from 00:00 to 23:59.`);
    return [half ? (Number(hour) % 12) + (half === 'p' ? 12 : 0) : Number(hour), Number(minute), Number(second)];
  });
}

function readMonthDays(words: string[], written: string): Days {
  const days = [...new Set(words.map((word) => word.replace(/^0?(\d+)(st|nd|rd|th)?$/, '$1').replace('first', '1')))];
  const wrong = days.find((day) => day !== 'last' && !(Number(day) >= 1 && Number(day) <= 31 && /^\d+$/.test(day)));
  if (wrong || days.length === 0)
    throw new Fault(`"${written}" needs a day of the month, from 1 to 31 or last. Write monthly 1 06:00.`);
  const numbers = days.filter((day) => day !== 'last');
  const named = [
    ...(numbers.length > 0 ? [`day ${listOf(numbers, 'and', 31)}`] : []),
    ...(days.includes('last') ? ['the last day'] : []),
  ];
  return { fields: `${days.join().replace('last', 'L')} * *`, words: `On ${named.join(' and ')} of each month` };
}

function readWeekDays(words: string[], written: string): Days {
  const indexOf = (word: string) => {
    const index = WEEK.findIndex(
      (day) => word.length > 1 && `${day.toLowerCase()}s`.startsWith(word.replace('weds', 'wed')),
    );
    if (index < 0) throw notUnderstood(written, word);
    return index;
  };
  const chosen = words.flatMap((word) => {
    const group = word.replace(/s$/, '');
    const [first = 0, last = first] = (Object.hasOwn(DAY_GROUPS, group) ? String(DAY_GROUPS[group]) : word)
      .split('-')
      .map(indexOf);
    return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, step) => (first + step) % 7);
  });
  const days = [...WEEK.keys()].filter((day) => chosen.length === 0 || chosen.includes(day));
  const names = days.map((day) => String(WEEK[day]));
  const said = days.length === 7 ? 'day' : days.join('') === '01234' ? 'weekday' : listOf(names, 'and');
  return { fields: `* * ${days.map((day) => (day + 1) % 7)}`, words: `Every ${said}` };
}

function readDays(text: string, written: string): Days {
  const words = text
    .replace(/ ?(-|\bto\b|\bthrough\b) ?/g, '-')
    .split(/[\s,;&@]+/)
    .filter((word) => !/^(|at|on|the|of|and|every|each|day|daily)$/.test(word));
  const others = words.filter((word) => !/^(month|week)(ly)?$/.test(word));
  if (words.some((word) => /^month(ly)?$/.test(word))) return readMonthDays(others, written);
  if (others.length === 0 && words.length > 0) throw new Fault(`"${written}" needs a day. Write mon 06:00.`);
  return readWeekDays(others, written);
}

/** `daily 02:00`, `every 15 minutes` and their like. */
export function parsePhrase(written: string): Phrase {
  const text = written
    .toLowerCase()
    .replace(/\bnoon\b/g, '12:00')
    .replace(/\bmidnight\b/g, '0:00');
  const interval = readInterval(text, written);
  if (interval) return interval;
  const times = readTimes(text);
  // A bare number may be meant as an hour. Saying that the time is missing helps more than calling it a wrong day.
  const days = readDays(times.length > 0 ? text.replace(TIME, ' ') : text.replace(/(?<!^monthly) \d+$/, ''), written);
  if (times.length === 0) throw new Fault(`"${written}" needs a time of day. Write it as 08:00 or 8am.`);
  const shown = times.map((time) =>
    time
      .map((part) => String(part).padStart(2, '0'))
      .join(':')
      .replace(/:00$/, ''),
  );
  return {
    timetable: anyOf(
      times.map(([hour, minute, second]) => cronTimetable(`${second} ${minute} ${hour} ${days.fields}`)),
    ),
    words: `${days.words} at ${listOf([...new Set(shown)].sort(), 'and')}`,
  };
}
