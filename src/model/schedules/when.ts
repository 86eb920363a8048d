import { unquote } from '../keywords';
import { Fault } from '../problems';
import { parsePhrase } from './phrases';
import { cronTimetable, type Timetable } from './timetable';

/** What a `when` cell says: times, or the files to wait for. */
export type When = { text: string } & (
  | { timetable: Timetable /** Undefined for cron. */; words?: string; files?: undefined }
  | { timetable?: undefined; words: string; files: string }
);

export function parseWhen(written: string): When {
  const [, path] = /^files?(?:\s*:\s*|\s+|$)(.*)$/is.exec(written.trim()) ?? [];
  if (path !== undefined) {
    const files = unquote(path);
    if (files === '') throw new Fault('the files to wait for are missing. Write file inbox/*.csv.');
    if (/\{!|\$\{|^[a-z][a-z\d+]+:\/\//i.test(files))
      throw new Fault('a schedule waits for files on this machine, and takes no tokens. Write file inbox/*.csv.');
    return { text: `file ${files}`, files, words: `For each file that matches ${files}` };
  }
  const text = unquote(written.trim()).replace(/\s+/g, ' ').replace(/[–—−]/g, '-').replace(/ ?, ?/g, ',').trim();
  if (/^\d{4}-\d\d-\d\d/.test(text))
    throw new Fault(
      `${text} is one date, and a schedule repeats. Format the cell as Text, and write daily 02:00 or the like.`,
    );
  const isCron = /^@[a-z]+$/i.test(text) || /^([\d*?H,/-]+ ){2}|^[\d,/-]*\*/.test(text);
  return isCron
    ? { text, timetable: cronTimetable(text.startsWith('@') ? text.toLowerCase() : text.toUpperCase()) }
    : { text, ...parsePhrase(text) };
}
