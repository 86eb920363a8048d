import { Fault } from '../../model/problems';

const MEGA = 2 ** 20;
const DEEPEST = 100;
const LONGEST_TEXT = 16 * MEGA;
const LONGEST_LINE = 64 * MEGA;
const LARGEST_DOCUMENT = 256 * MEGA;
export const LONG_ARRAY = 4 * MEGA;

const [LINE_FEED, QUOTE, BRACKET, BACKSLASH] = [0x0a, 0x22, 0x5b, 0x5c];
const [MINUS, POINT, ZERO, LETTERS, EXPONENT] = [0x2d, 0x2e, 0x30, 0x41, 0x65];
/** A square bracket differs from its brace in one bit, as a capital does from its letter. */
const [AS_BRACE, OPENING, CLOSING] = [0x20, 0x7b, 0x7d];

/** Measures JSON as it passes, and refuses what is beyond the limits before a parser takes memory for it. */
export class JsonGauge {
  size = 0;
  longestLine = 0;
  /** Of those that lie in no other array: where it starts, and where its last byte is. */
  longestArray = { start: 0, end: 0 };
  private openArrays = 0;
  private arrayStart = 0;
  private line = 1;
  private lineStart = 0;
  private depth = 0;
  /** Where the open string starts, or -1. */
  private textStart = -1;
  private isEscaped = false;
  /** Whether all so far lies in one array. Undefined before the first bracket. */
  private isOneArray: boolean | undefined;

  constructor(
    private readonly label: string,
    private readonly isLines: boolean,
  ) {}

  get isLongArray(): boolean {
    return this.isOneArray === true && this.size > LONG_ARRAY;
  }

  get fitsInMemory(): boolean {
    return this.size <= LARGEST_DOCUMENT;
  }

  /** Gives a place within each number that is no plain integer. */
  pass(bytes: Uint8Array): number[] {
    const fractions: number[] = [];
    const { size } = this;
    let { depth, textStart } = this;
    let at = Number(this.isEscaped);
    for (; at < bytes.length; at++) {
      const byte = bytes[at] as number;
      if (byte === LINE_FEED) {
        this.measureLine(size + at);
        this.lineStart = size + at + 1;
        this.line++;
        textStart = -1;
        if (this.isLines) depth = 0;
      } else if (textStart >= 0) {
        if (byte === BACKSLASH) at++;
        else if (byte === QUOTE) {
          this.measureText(size + at - textStart);
          textStart = -1;
        }
      } else if (byte === QUOTE) textStart = size + at;
      else if (byte === POINT || (byte === MINUS && bytes[at + 1] === ZERO)) fractions.push(at);
      else if ((byte | AS_BRACE) === EXPONENT && (bytes[at - 1] as number) < LETTERS) fractions.push(at);
      else if ((byte | AS_BRACE) === CLOSING) {
        depth--;
        if (byte !== CLOSING && --this.openArrays === 0) this.measureArray(size + at);
      } else if ((byte | AS_BRACE) === OPENING) {
        if (byte === BRACKET && this.openArrays++ === 0) this.arrayStart = size + at;
        if (depth === 0) this.isOneArray = this.isOneArray === undefined && byte === BRACKET;
        if (++depth > DEEPEST) throw this.fault(`is nested over ${DEEPEST} levels deep. Export it flatter.`);
      }
    }
    Object.assign(this, { depth, textStart, isEscaped: at > bytes.length, size: size + bytes.length });
    if (textStart >= 0) this.measureText(this.size - textStart);
    this.measureLine(this.size);
    return fractions;
  }

  refuseLargeDocument(): void {
    if (!this.isLines && !this.isOneArray && !this.fitsInMemory)
      throw new Fault(
        `${this.label} is over ${LARGEST_DOCUMENT / MEGA} MB. Save it as one array or as JSON Lines, which have no such limit.`,
      );
  }

  /** DuckDB would take a long array that ends after a comma for complete. */
  end(): void {
    if (this.isLongArray && !this.isLines && this.depth !== 0)
      throw new Fault(`${this.label} is cut short: its array is never closed. Export it again.`);
  }

  private measureArray(end: number): void {
    const { longestArray: longest, arrayStart: start } = this;
    if (end - start > longest.end - longest.start) this.longestArray = { start, end };
  }

  private measureText(length: number): void {
    if (length > LONGEST_TEXT)
      throw this.fault(
        `has a text of over ${LONGEST_TEXT / MEGA} MB, or a quote that is never closed. Mend or shorten it.`,
      );
  }

  private measureLine(end: number): void {
    this.longestLine = Math.max(this.longestLine, end - this.lineStart);
    if (this.isLines && this.longestLine > LONGEST_LINE)
      throw this.fault(`is over ${LONGEST_LINE / MEGA} MB long. If the file is one document, set format: json.`);
  }

  private fault(what: string): Fault {
    return new Fault(`line ${this.line} of ${this.label} ${what}`);
  }
}
