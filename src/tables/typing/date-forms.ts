import { sqlString } from '../../model/tokens/sql-renderer';
import { type Convention, castTo, type Form, PAD, SPACES, sqlMatches, trimmed } from './form';

const DAY = '(0?[1-9]|[12]\\d|3[01])';
const MONTH = '(0?[1-9]|1[0-2])';
/** Exports write 9999 for "no end". */
const YEAR = '(1[5-9]\\d\\d|2\\d{3}|9999)';
const MONTH_NAME =
  '(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)';
const WEEKDAY = '(mon|tue|wed|thu|fri|sat|sun|(mon|tues|wednes|thurs|fri|satur|sun)day)';
const ORDINAL_DAY = `${DAY}(st|nd|rd|th)?`;
const ISO_DATE = '([1-9]\\d{3}|0001)-\\d\\d-\\d\\d';
const HOUR = '([01]?\\d|2[0-3])';
/** Digits past the microsecond would be cut, unless they are zeros. */
const ISO_TIME = `${HOUR}:[0-5]\\d(:[0-5]\\d(\\.\\d{1,6}0*)?)?`;
const TWELVE_HOUR_TIME = `${MONTH}:[0-5]\\d(:[0-5]\\d)?[${SPACES}]?[ap]m`;
const ANY_TIME = `(${HOUR}:[0-5]\\d(:[0-5]\\d(\\.\\d{1,6})?)?|${TWELVE_HOUR_TIME})`;
const DAYS_TO_1970 = 25_569;
const TIME_FORMATS = ['%H:%M:%S', '%H:%M', '%H:%M:%S %f', '%I:%M %p', '%I:%M:%S %p', '%I:%M%p', '%I:%M:%S%p'];

interface Layout {
  pattern: string;
  /** For strptime, once every separator is a space. A short year comes first, or 26 would be the year 26. */
  formats: string[];
  convention?: Convention;
}

const numeric = (first: string, second: string): string =>
  `${first}[/.-]${second}[/.-]${YEAR}|${first}/${second}/\\d\\d|${first}\\. ${second}\\. ${YEAR}`;

const LAYOUTS: Layout[] = [
  { pattern: `${YEAR}[/.-]${MONTH}[/.-]${DAY}|${YEAR}年${MONTH}月${DAY}日`, formats: [] },
  {
    pattern:
      `(${WEEKDAY},? )?(${ORDINAL_DAY}(\\. |[ /.-])${MONTH_NAME}([.,] |[ /.-])(${YEAR}|\\d\\d)|` +
      `${MONTH_NAME}\\.? ${ORDINAL_DAY},? ${YEAR})|${YEAR}[ /-]${MONTH_NAME}[ /-]${DAY}`,
    formats: ['%d %b %y', '%d %b %Y', '%d %B %y', '%d %B %Y', '%b %d %Y', '%B %d %Y'],
  },
  {
    pattern: `${numeric(DAY, MONTH)}|[0-3]\\d\\.[01]\\d\\.\\d\\d`,
    formats: ['%d %m %y', '%d %m %Y'],
    convention: 'dmy',
  },
  {
    pattern: `${numeric(MONTH, DAY)}|[01]\\d\\.[0-3]\\d\\.\\d\\d`,
    formats: ['%m %d %y', '%m %d %Y'],
    convention: 'mdy',
  },
];

const namesMonths = (formats: string[]): boolean => formats.some((format) => format.includes('%b'));

function parse(text: string, formats: string[]): string {
  const separators = `/.-,年月日${SPACES}`;
  const spaced = `trim(translate(${text}, ${sqlString(separators)}, ${sqlString(' '.repeat(separators.length))}))`;
  const bare = namesMonths(formats)
    ? `regexp_replace(${spaced}, ${sqlString(`^${WEEKDAY} +|(\\d)(?:st|nd|rd|th)|(sep)t\\b`)}, '\\3\\4', 'gi')`
    : spaced;
  // As in Excel, a short year lies from 1950 to 2049; strptime's reach 2068.
  const withCentury = `regexp_replace(${bare}, '^(\\d\\d? +\\w+ +)([56]\\d)\\b', '\\119\\2')`;
  return `try_strptime(${withCentury}, [${formats.map(sqlString)}])`;
}

/** ISO dates fit every layout, since a sheet's real dates stand among its typed ones in that form. */
function spelled({ pattern, formats, convention }: Layout, type: 'DATE' | 'TIMESTAMP', timePattern?: string): Form {
  const withTimes = (dates: string[]) =>
    timePattern ? [...TIME_FORMATS.flatMap((time) => dates.map((date) => `${date} ${time}`)), ...dates] : dates;
  const yearFirst = withTimes(['%Y %m %d', ...(namesMonths(formats) ? ['%Y %b %d', '%Y %B %d'] : [])]);
  // Tried apart, or the impossible 31/02/26 would pass as a day in the year 31.
  const read = (text: string) =>
    formats.length === 0
      ? parse(text, yearFirst)
      : `CASE WHEN regexp_matches(${text}, '^${PAD}\\d{4}') THEN ${parse(text, yearFirst)} ELSE ${parse(text, withTimes(formats))} END`;
  return {
    type,
    convention,
    sign: /\d\D+\d/,
    pattern: `${PAD}(${pattern}|${ISO_DATE})${timePattern ? `(,? +${timePattern})?` : ''}${PAD}`,
    read: (text) => `(${read(text)})::${type}`,
  };
}

const iso = (type: Form['type'], pattern: string): Form => ({ type, pattern, read: castTo(type) });

const ISO_DAY: Form = {
  ...iso('DATE', ISO_DATE),
  isUsual: (text) => `strlen(${text}) = 10 AND ${text} >= '1' AND ${castTo('DATE')(text)}::VARCHAR = ${text}`,
};
const ISO_MOMENT = iso('TIMESTAMP', `${ISO_DATE}([T ]${ISO_TIME})?`);
const INSTANT: Form = {
  type: 'TIMESTAMPTZ',
  pattern: `${PAD}${ISO_DATE}[T ]${ISO_TIME} ?(Z|UTC|[+-](0\\d|1[0-4])(:?[0-5]\\d(:[0-5]\\d)?)?)${PAD}`,
  read: (text) => castTo('TIMESTAMPTZ')(`replace(replace(${trimmed(text)}, ' +', '+'), ' -', '-')`),
};
const PADDED_MOMENT: Form = {
  type: 'TIMESTAMP',
  pattern: `${PAD}${ISO_MOMENT.pattern}${PAD}`,
  read: (text) => ISO_MOMENT.read(trimmed(text)),
};
const MOMENTS = [
  ISO_MOMENT,
  PADDED_MOMENT,
  INSTANT,
  ...LAYOUTS.map((layout) => spelled(layout, 'TIMESTAMP', ANY_TIME)),
];

const timeOfDay = (pattern: string): Form => ({
  type: 'TIME',
  pattern: `${PAD}${pattern}${PAD}`,
  read: (text) => `${parse(trimmed(text), TIME_FORMATS)}::TIME`,
});

/** Days since 1900, as Excel shows a date that lost its format. A sheet's real dates may stand among them. */
function dayNumbers(type: 'DATE' | 'TIMESTAMP', fraction: string, real: Form): Form {
  const number = `${PAD}[1-9]\\d{4}([.,]${fraction})?${PAD}`;
  const moment = (text: string) =>
    `epoch_ms(round((${castTo('DOUBLE')(`replace(${trimmed(text)}, ',', '.')`)} - ${DAYS_TO_1970}) * 86400000)::BIGINT)`;
  return {
    type,
    pattern: `${number}|${real.pattern}`,
    read: (text) => `CASE WHEN ${sqlMatches(text, number)} THEN ${moment(text)}::${type} ELSE ${real.read(text)} END`,
  };
}

export const DATE_FORMS: Form[] = [
  ISO_DAY,
  ...LAYOUTS.map((layout) => spelled(layout, 'DATE')),
  ...MOMENTS,
  // Without its seconds, 10:15 may be a score or a ratio.
  iso('TIME', `${HOUR}:[0-5]\\d:[0-5]\\d(\\.\\d{1,6})?`),
  timeOfDay(TWELVE_HOUR_TIME),
].sort((a, b) => Number(a.convention !== undefined) - Number(b.convention !== undefined));

export const FORCED_DATE_FORMS: Record<'date' | 'datetime' | 'time', Form[]> = {
  date: [
    iso('DATE', `${ISO_DATE}([T ]00:00(:00(\\.0+)?)?)?`),
    { type: 'DATE', pattern: '\\d{8}', read: (text) => `try_strptime(${text}, '%Y%m%d')::DATE` },
    ...LAYOUTS.map((layout) => spelled(layout, 'DATE', '0?0:00(:00)?')),
    dayNumbers('DATE', '0+', ISO_DAY),
  ],
  datetime: [...MOMENTS, dayNumbers('TIMESTAMP', '\\d+', ISO_MOMENT)],
  time: [timeOfDay(ANY_TIME)],
};

/** `15-01-26` may start with its year, or be a bank's sort code. It is a date only for one who names its type and order. */
export const DASHED_SHORT_DATES: Form[] = LAYOUTS.filter(({ convention }) => convention).map((layout) =>
  spelled({ ...layout, pattern: '\\d\\d?-\\d\\d?-\\d\\d' }, 'DATE'),
);
