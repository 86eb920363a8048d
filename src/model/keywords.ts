import { Fault, unknown } from './problems';

/** Sheet names, headers and keywords ignore case and outer spaces, and take a space or `-` for `_`. */
export const keyword = (text: string): string =>
  text
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, '_');

export function parseChoice<Choice extends string>(kind: string, text: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((candidate) => keyword(candidate) === keyword(text));
  if (choice === undefined) throw new Fault(unknown(kind, text.trim(), choices));
  return choice;
}

export function yesOrNo(text: string): boolean | undefined {
  if (['true', 'yes', 'y', '1', 'x', 'on'].includes(keyword(text))) return true;
  return ['false', 'no', 'n', '0', 'off'].includes(keyword(text)) ? false : undefined;
}

export function parseYesNo(text: string): boolean {
  const answer = yesOrNo(text);
  if (answer === undefined) throw new Fault(`"${text}" is neither yes nor no. Write yes or no.`);
  return answer;
}

export function parseCount(text: string): number {
  if (!/^\d{1,9}$/.test(text.trim())) throw new Fault(`"${text}" is not a whole number. Write one, such as 3.`);
  return Number(text);
}

const UNITS: [RegExp, number][] = [
  [/^(ms|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
];

/** Milliseconds in `90s`, `5m`, `1h 30m` or `1d`, or in the time of day that Excel makes of `1:30`. */
export function parseDuration(text: string): number {
  const spelled = text
    .trim()
    .toLowerCase()
    .replace(/^(\d+):(\d\d)(?::(\d\d))?$/, (_, hours, minutes, seconds = 0) => `${hours}h${minutes}m${seconds}s`);
  let milliseconds = 0;
  const rest = spelled.replace(/(\d+(?:\.\d+)?)\s*([a-z]+)\s*/gy, (_, amount, unit) => {
    milliseconds += Number(amount) * (UNITS.find(([pattern]) => pattern.test(unit))?.[1] ?? Number.NaN);
    return '';
  });
  if (rest !== '' || Number.isNaN(milliseconds)) {
    throw new Fault(`"${text}" is not a duration. Write a number and its unit: 90s, 5m, 2h or 1d.`);
  }
  return Math.round(milliseconds);
}

export const NAME = String.raw`[\p{L}\p{M}\p{N}_]+`;
const WHOLE_NAME = new RegExp(`^${NAME}$`, 'u');

export function parseName(text: string): string {
  const name = text.trim().normalize();
  if (WHOLE_NAME.test(name)) return name;
  const mended = name.match(new RegExp(NAME, 'gu'))?.join('_');
  throw new Fault(`"${name}" is not a valid name. Use letters, digits and _ only${mended ? `: ${mended}` : ''}.`);
}

export function refuseResultName(variable: string): void {
  if (variable.startsWith('step_'))
    throw new Fault(`a variable's name cannot start with step_, which marks a result. Call it "${variable.slice(5)}".`);
}

export function parseVariableName(text: string): string {
  const name = parseName(text);
  refuseResultName(name);
  return name;
}

export const splitList = (text: string): string[] =>
  text
    .split(/[,;\r\n]/)
    .map((item) => item.trim())
    .filter(Boolean);

/** Takes off the quotes, straight or curled, that come with a pasted path or a typed `";"`. */
export const unquote = (text: string): string => text.replace(/^["“„](.*)["”“]$|^['‘](.*)['’]$/s, '$1$2');
