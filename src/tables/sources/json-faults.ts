import { createReadStream } from 'node:fs';
import { Fault } from '../../model/problems';
import { QueryFault } from '../query-fault';
import { MOST_GROWTH, unmarked } from './json-numbers';

const SHOWN = 60;

/** What the text at a fault usually means. */
const CAUSES: [RegExp, string][] = [
  [/^```/, 'it has a Markdown code fence'],
  [/^(\/\/|\/\*|#)/, 'it has a comment'],
  [/^['‘’“”]/, 'it has quotes other than "'],
  [/^</, 'it is HTML or XML'],
];

/** The line and the text at a byte of a record, which DuckDB counts from the record's start. */
async function find(path: string, linesBefore: number, byte: number): Promise<{ line: number; text: string }> {
  const shown: number[] = [];
  let [line, skipped, passed, isInRecord] = [1, 0, 0, false];
  const found = () => ({
    line,
    text: unmarked(Buffer.from(shown).toString())
      .slice(0, SHOWN)
      .replace(/\ufffd/g, '')
      .trim(),
  });
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    for (const code of chunk) {
      isInRecord ||= code > 32;
      if (skipped < linesBefore) {
        if (code === 10 && isInRecord) [skipped, isInRecord] = [skipped + 1, false];
      } else if (isInRecord && ++passed >= byte && (code === 10 || shown.push(code) === SHOWN * MOST_GROWTH))
        return found();
      if (code === 10) line++;
    }
  }
  return found();
}

/** DuckDB's complaint about the JSON at `path`, with the place and the cause; any other error as it is. */
export async function explainedJson(error: unknown, path: string, label: string, isLines: boolean): Promise<unknown> {
  const [, byte, number, reason] =
    (error instanceof QueryFault &&
      /Malformed JSON.*? at byte (\d+) in (?:line|record\/value) (\d+): (.*?)\./s.exec(error.original)) ||
    [];
  if (!reason) return error;
  // DuckDB counts records from 2.
  const record = Number(number) - 1;
  const { line, text } = isLines || record === 1 ? await find(path, record - 1, Number(byte)) : { line: 0, text: '' };
  const place = isLines || record > 1 ? `record ${record}` : `line ${line}`;
  const cause = CAUSES.find(([pattern]) => pattern.test(text))?.[1];
  const wayOut = isLines && record === 1 && !cause ? 'set format: json if a record may span lines' : 'export it again';
  return new Fault(
    `${place} of ${label} is not valid JSON: ${cause ?? reason}${text && `, at "${text}"`}. Mend it, or ${wayOut}.`,
  );
}
