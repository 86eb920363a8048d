import { Fault } from '../../model/problems';

export interface CsvRecord {
  /** The row that Excel would show it in: a value with line breaks does not add any. */
  number: number;
  fields: string[];
}

/** Longer than this, a row is far more likely an unclosed quote than data. DuckDB's own limit is the same. */
export const LONGEST_ROW = 2_000_000;

export const isBlank = ({ fields }: CsvRecord): boolean => fields.every((field) => /^[ \t\u00a0]*$/.test(field));

/**
 * Parses CSV as people save it: any mix of line ends, spaces around quotes, a stray quote inside a bare value.
 * DuckDB reads well-formed files; this looks at their first rows, and mends or explains the others.
 */
export class CsvParser {
  private rest = '';
  private number = 0;
  private readonly field: RegExp;

  constructor(
    private readonly delimiter: string,
    private readonly label: string,
    skipsSpaces = false,
  ) {
    const mark = delimiter.replace(/[^\w\t ]/, '\\$&');
    const spaces = delimiter === ' ' ? '' : ' *';
    const quoted = `${spaces}"([^"]*(?:""[^"]*)*)"${spaces}`;
    this.field = new RegExp(
      `(?:${quoted}|(?!${spaces}")${skipsSpaces ? ' *(?! )' : ''}([^${mark}\\r\\n]*))(${mark}|\\r\\n?|\\n|$)`,
      'y',
    );
  }

  /** The records that end in this piece of text. */
  push(text: string): CsvRecord[] {
    const records = this.parse(this.rest + text, false);
    if (this.rest.length > LONGEST_ROW) throw this.badQuote();
    return records;
  }

  end(): CsvRecord[] {
    const records = this.parse(this.rest, true);
    if (this.rest !== '') throw this.badQuote();
    return records;
  }

  private parse(text: string, isLast: boolean): CsvRecord[] {
    const records: CsvRecord[] = [];
    let start = 0;
    this.field.lastIndex = 0;
    for (let fields: string[] = []; start < text.length;) {
      const match = this.field.exec(text);
      if (!match) break;
      fields.push(match[1]?.replaceAll('""', '"') ?? match[2] ?? '');
      if (match[3] === this.delimiter) continue;
      // More of this row, or the other half of its \r\n, may be in the next piece.
      if (!isLast && this.field.lastIndex === text.length && !match[3]?.endsWith('\n')) break;
      records.push({ number: ++this.number, fields });
      fields = [];
      start = this.field.lastIndex;
    }
    this.rest = text.slice(start);
    return records;
  }

  private badQuote(): Fault {
    const cause = this.rest.includes('"')
      ? 'has a quote (") that is never closed, or has text after it'
      : 'is over 2 MB long';
    return new Fault(
      `row ${this.number + 1} of ${this.label} ${cause}. Mend that row; a quote inside a quoted value is written "".`,
    );
  }
}

const DELIMITERS = [',', ';', '\t', '|'];

/** The delimiter inside rows that were each saved as one quoted value, as Excel does with a file it did not split. */
export function delimiterInside(lines: string[]): string | undefined {
  return DELIMITERS.find((delimiter) => {
    const widths = lines.map((line) => line.replace(/"[^"]*"/g, '').split(delimiter).length);
    return (
      lines.length > 1 &&
      !lines[0]?.includes(`${delimiter} `) &&
      widths.every((width) => width > 1 && width === widths[0])
    );
  });
}

/** The delimiter that cuts the most rows into one same number of columns. */
export function findDelimiter(head: string, usual: string): string {
  const scores = DELIMITERS.map((delimiter) => {
    const records = new CsvParser(delimiter, '').push(`${head}\n`).filter((record) => !isBlank(record));
    const rowsByWidth = new Map<number, number>();
    for (const { fields } of records) rowsByWidth.set(fields.length, (rowsByWidth.get(fields.length) ?? 0) + 1);
    const [width = 1, rows = 0] = [...rowsByWidth].filter(([size]) => size > 1).sort((a, b) => b[1] - a[1])[0] ?? [];
    const firstCut = records.find(({ fields }) => fields.length > 1);
    // Where only the numbers are cut, as 1,5 is under a header of one word, it is no delimiter.
    const cutsHeader = firstCut === records[0] || firstCut?.fields.some((field) => /\p{L}/u.test(field));
    const isEven = rows * 2 >= records.length || records.slice(-rows).every(({ fields }) => fields.length === width);
    return { delimiter, rows: cutsHeader && (isEven || firstCut === records[0]) ? rows : 0, width };
  });
  // On a tie the comma loses, as it also turns up in names and numbers.
  const rank = ({ delimiter }: { delimiter: string }) => (delimiter === '|' ? 0 : Number(delimiter !== ',') + 1);
  const [best] = scores.sort((a, b) => b.rows - a.rows || rank(b) - rank(a) || b.width - a.width);
  if (best && best.rows > 0) return best.delimiter;
  return /^[^,]*[\r\n](\s*-?[\d.]+(,\d+)?\s*[\r\n])+[^\r\n]*$/.test(head) ? ';' : usual;
}
