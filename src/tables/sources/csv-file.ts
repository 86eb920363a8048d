import type { LocalFile } from '../../files/find';
import { readText } from '../../files/read';
import { count, Fault } from '../../model/problems';
import { CsvParser, type CsvRecord, findDelimiter, isBlank } from './csv-records';
import { HEADER_SEARCH_ROWS } from './header';

export interface CsvOptions {
  delimiter: string | undefined;
  /** The delimiter of a file that shows none. */
  usualDelimiter: string;
  encoding: string | undefined;
  /** It is not stacked with others, whose values would have a say in its types. */
  isAlone?: boolean;
}

export interface Csv {
  file: LocalFile;
  encoding: string | undefined;
  delimiter: string;
  /** The first row is Excel's `sep=;`. */
  namesDelimiter: boolean;
  /** Its header is written `a, b, c`, so the space after a delimiter is no part of a value. */
  isSpaced?: boolean;
}

const HEAD_BYTES = 1 << 16;
/** Above the rows of a sheet, all of which Excel may save. */
const MOST_BLANK_ROWS = 2_000_000;

export async function openCsv(file: LocalFile, { delimiter, usualDelimiter, encoding }: CsvOptions): Promise<Csv> {
  let head = '';
  for await (const text of readText(file, encoding, HEAD_BYTES)) {
    head += text;
    if (head.length >= HEAD_BYTES / 4) break;
  }
  if (head.startsWith('PK\x03\x04'))
    throw new Fault(`${file.label} is a workbook or a zip archive, not text. If it is a workbook, set format: xlsx.`);
  if (/^\s*<(!doctype html|html|\?xml)[\s>]/i.test(head))
    throw new Fault(
      `${file.label} is a web page or XML, not delimited text. Export it again; a download may have saved a sign-in or error page.`,
    );
  if (/^\s*(\[\s*)?\{\s*"[^"\n]*"\s*:/.test(head))
    throw new Fault(`${file.label} is JSON, not delimited text. Set format: json.`);
  if (/^[^\n]*\0/.test(head)) {
    throw new Fault(
      `${file.label} is not ${encoding ?? 'utf-8'} text. Set format, or set encoding: utf-16 if it is that.`,
    );
  }
  const named = /^"?sep=(.)"?[ ,;]*(?:[\r\n]|$)/i.exec(head)?.[1];
  return {
    file,
    encoding,
    namesDelimiter: named !== undefined,
    delimiter: delimiter ?? named ?? findDelimiter(head, usualDelimiter),
  };
}

export async function* batches(
  { file, encoding, delimiter, namesDelimiter, isSpaced }: Csv,
  chunkSize?: number,
): AsyncGenerator<CsvRecord[]> {
  const parser = new CsvParser(delimiter, file.label, isSpaced);
  const wanted = (records: CsvRecord[]) => (namesDelimiter ? records.filter(({ number }) => number > 1) : records);
  for await (const text of readText(file, encoding, chunkSize)) yield wanted(parser.push(text));
  yield wanted(parser.end());
}

export async function topRecords(csv: Csv, through: number): Promise<CsvRecord[]> {
  const top: CsvRecord[] = [];
  for await (const records of batches(csv, HEAD_BYTES / 4)) {
    top.push(
      ...records
        .filter((record) => !isBlank(record) && record.number >= through)
        .slice(0, HEADER_SEARCH_ROWS - top.length),
    );
    if (top.length === HEADER_SEARCH_ROWS) break;
    const blanks = (records.at(-1)?.number ?? 0) - (top.at(-1)?.number ?? through);
    if (blanks > MOST_BLANK_ROWS)
      throw new Fault(
        `${csv.file.label} has over ${count(MOST_BLANK_ROWS, 'blank row')} together near its top. Remove them.`,
      );
  }
  return top;
}

export async function widest(csv: Csv): Promise<number> {
  let width = 0;
  for await (const records of batches(csv)) for (const { fields } of records) width = Math.max(width, fields.length);
  return width;
}
