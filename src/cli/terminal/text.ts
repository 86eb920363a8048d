import { styleText } from 'node:util';

export type Style = 'green' | 'red' | 'yellow' | 'cyan' | 'dim' | 'bold';

export const isTerminal = (stream: NodeJS.WriteStream): boolean => Boolean(stream.isTTY) && process.env.TERM !== 'dumb';

export const paint = (style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string =>
  isTerminal(stream) && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;

/** Control characters in a user's text are shown, not obeyed. */
export const harmless = (text: string): string =>
  text.replace(/(?![\n\t])\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`);

/** The library takes 20 ms to load, so plain text does without it. */
const stringWidth = (text: string): number =>
  /^[ -~]*$/.test(text) ? text.length : (require('string-width') as typeof import('string-width')).default(text);

export function pad(text: string, width: number, isRightAligned = false): string {
  const spaces = ' '.repeat(Math.max(0, width - stringWidth(text)));
  return isRightAligned ? spaces + text : text + spaces;
}

export const widest = (texts: string[]): number => texts.reduce((most, text) => Math.max(most, stringWidth(text)), 0);

export function table(header: string[], rows: string[][], isRightAligned: (column: number) => boolean): string {
  const widths = header.map((name, column) => widest([name, ...rows.map((row) => row[column] ?? '')]));
  const line = (cells: string[]) =>
    cells
      .slice(0, header.length)
      .map((cell, column) => pad(cell, widths[column] ?? 0, isRightAligned(column)))
      .join('  ')
      .trimEnd();
  return [
    paint('bold', line(header)),
    paint('dim', line(widths.map((width) => '─'.repeat(width)))),
    ...rows.map(line),
  ].join('\n');
}
