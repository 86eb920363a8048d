import { text } from 'node:stream/consumers';
import type { LocalFile } from '../files/find';
import { readText } from '../files/read';
import { Fault } from '../model/problems';
import type { JsonRows } from '../tables/result';

export const NO_ROWS: JsonRows = { json: '[]', rowCount: 0 };

const LONGEST_TEXT = 64 << 20;

/** What a service or a program has given, as one value. */
export async function textResult(file: LocalFile & { size: number }, encoding: string | undefined): Promise<JsonRows> {
  if (file.size > LONGEST_TEXT)
    throw new Fault(`${file.label} is over 64 MB, which is too much for one value. Set format, to read it as rows.`);
  return { json: JSON.stringify(await text(readText(file, encoding))), rowCount: 1 };
}
