import { Fault } from '../../model/problems';

const MEGA = 2 ** 20;
const DEEPEST = 100;
const LONGEST_TEXT = 16 * MEGA;
const LONGEST_LINE = 64 * MEGA;
const LARGEST_DOCUMENT = 1024 * MEGA;

const [LINE_FEED, QUOTE, BACKSLASH] = [0x0a, 0x22, 0x5c];
/** A square bracket differs from its brace in one bit. */
const [AS_BRACE, OPENING, CLOSING] = [0x20, 0x7b, 0x7d];

/** Measures JSON as it passes, and refuses what is beyond the limits before a parser takes memory for it. */
export class JsonGauge {
  size = 0;
  longestLine = 0;
  private line = 1;
  private lineStart = 0;
  private depth = 0;
  /** Where the open string starts, or -1. */
  private textStart = -1;
  private isEscaped = false;

  constructor(
    private readonly label: string,
    private readonly isLines: boolean,
  ) {}

  pass(bytes: Uint8Array): void {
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
      else if ((byte | AS_BRACE) === CLOSING) depth--;
      else if ((byte | AS_BRACE) === OPENING && ++depth > DEEPEST)
        throw this.fault(`is nested over ${DEEPEST} levels deep. Export it flatter.`);
    }
    Object.assign(this, { depth, textStart, isEscaped: at > bytes.length, size: size + bytes.length });
    if (textStart >= 0) this.measureText(this.size - textStart);
    this.measureLine(this.size);
    if (!this.isLines && this.size > LARGEST_DOCUMENT)
      throw new Fault(`${this.label} is over 1 GB. Save it as JSON Lines, which has no such limit.`);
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
