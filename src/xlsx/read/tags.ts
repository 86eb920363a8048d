import type { TextPool } from '../../tables/cells';
import { decodeEscapes } from '../../workbook/escapes';
import { decodeXml } from '../package/xml';
import { Damaged } from '../package/zip';

const [SPACE, BANG, QUOTE, AMPERSAND, APOSTROPHE, SLASH, COLON, LESS, GREATER, QUESTION] = [
  32, 33, 34, 38, 39, 47, 58, 60, 62, 63,
] as const;
const [CARRIAGE_RETURN, EQUALS, UNDERSCORE] = [13, 61, 95] as const;

/** A short name as a number, so that no string is made for a tag. Names over four letters all give -1. */
export const code = (name: string): number => [...name].reduce((sum, letter) => (sum << 7) | letter.charCodeAt(0), 0);

const [T, RPH, R, S] = [code('t'), code('rPh'), code('r'), code('s')];

/** Steps through the tags of a buffer of XML. */
export class Tags {
  bytes: Buffer = Buffer.alloc(0);
  /** Where the current tag starts, and just after it ends. */
  start = 0;
  end = 0;
  /** Without its namespace prefix. */
  name = 0;
  isClosing = false;
  isEmpty = false;
  /** Where the values of the attributes `r`, `s` and `t` start; 0 if absent. They are all that a cell needs. */
  r = 0;
  s = 0;
  t = 0;

  reset(bytes: Buffer): void {
    this.bytes = bytes;
    this.end = 0;
  }

  next(): boolean {
    const { bytes } = this;
    const { length } = bytes;
    let at = this.end;
    while (at < length && bytes[at] !== LESS) at++;
    if (at + 1 >= length) return false;
    this.start = at;
    let byte = bytes[++at] as number;
    if (byte === BANG || byte === QUESTION) return this.skipSpecial();
    this.isClosing = byte === SLASH;
    if (this.isClosing) at++;
    let name = 0;
    for (; at < length; at++) {
      byte = bytes[at] as number;
      if (byte <= SPACE || byte === GREATER || byte === SLASH) break;
      if (byte === COLON) name = 0;
      else name = name >= 1 << 21 || name < 0 ? -1 : (name << 7) | byte;
    }
    this.name = name;
    this.r = this.s = this.t = 0;
    for (let key = 0; at < length; at++) {
      byte = bytes[at] as number;
      if (byte === GREATER) {
        this.isEmpty = bytes[at - 1] === SLASH;
        this.end = at + 1;
        return true;
      }
      if (byte === QUOTE || byte === APOSTROPHE) {
        at++;
        if (key === R) this.r = at;
        else if (key === S) this.s = at;
        else if (key === T) this.t = at;
        while (at < length && bytes[at] !== byte) at++;
        key = 0;
      } else if (byte > SPACE && byte !== EQUALS) key = key === 0 ? byte : -1;
    }
    throw new Damaged('a tag in a sheet is never closed');
  }

  /** Comments, instructions and CDATA are no tags. */
  private skipSpecial(): boolean {
    while (this.bytes[this.start + 1] === BANG || this.bytes[this.start + 1] === QUESTION) {
      const closer = { 45: '-->', 91: ']]>' }[this.bytes[this.start + 2] as number] ?? '>';
      const end = this.bytes.indexOf(closer, this.start);
      if (end < 0) throw new Damaged('a comment in a sheet is never closed');
      this.start = this.bytes.indexOf(LESS, end);
      if (this.start < 0) return false;
    }
    this.end = this.start;
    return this.next();
  }

  /** Moves on, inside an element that must still be closed. */
  advance(): void {
    if (!this.next()) throw new Damaged('an element in a sheet is never closed');
  }

  /** From an opening tag to its closing one, for an element that holds only text. Gives where the text starts. */
  passText(): number {
    const start = this.end;
    if (this.isEmpty) this.start = start;
    else this.advance();
    return start;
  }

  integerAt(start: number): number {
    let number = 0;
    for (
      let at = start, digit = (this.bytes[at] as number) - 48;
      digit >= 0 && digit <= 9;
      digit = (this.bytes[++at] as number) - 48
    ) {
      number = number * 10 + digit;
    }
    return number;
  }

  appendText(start: number, end: number, pool: TextPool): void {
    const { bytes } = this;
    for (let at = start; at < end; at++) {
      const byte = bytes[at];
      if (
        byte === AMPERSAND ||
        byte === CARRIAGE_RETURN ||
        byte === LESS ||
        (byte === UNDERSCORE && bytes[at + 1] === 120)
      ) {
        pool.appendText(decodeEscapes(decodeXml(bytes.toString('utf8', start, end))));
        return;
      }
    }
    pool.append(bytes, start, end);
  }

  /** From the opening tag of a rich string to its closing one. Its phonetic readings are not part of the text. */
  passRichText(pool: TextPool | undefined): void {
    if (this.isEmpty) return;
    const outer = this.name;
    let isPhonetic = false;
    for (this.advance(); this.name !== outer; this.advance()) {
      if (this.name === RPH) isPhonetic = !this.isClosing && !this.isEmpty;
      else if (this.name === T && !this.isClosing) {
        const start = this.passText();
        if (pool && !isPhonetic) this.appendText(start, this.start, pool);
      }
    }
  }
}
