import { type Area, address, areaText, contains, MAX_COLUMNS } from '../../model/address';
import { encodeEscapes } from '../../workbook/escapes';
import type { CellValue } from '../calculate/protocol';
import type { Formula } from '../formulas/collect';
import { encodeXml } from '../package/xml';
import { Cursor } from '../read/cursor';
import type { Sections } from '../read/sections';
import { overlayRows } from './overlay-rows';

/** The values of the cells that a formula fills, row by row. */
export interface Result {
  values: CellValue[];
  spill?: Area;
}

export const NO_RESULT: Result = { values: [] };

export interface FormulaChange {
  formula: Formula;
  /** Its own text, where it can no longer keep or share the one it had. */
  text?: string;
  /** In place of what it has stored. */
  result?: Result;
}

/** By address. */
export type SheetChanges = Map<string, FormulaChange>;

function typed(value: CellValue): [type: string, text: string] {
  if (typeof value === 'number') return ['', String(value)];
  if (typeof value === 'boolean') return [' t="b"', String(Number(value))];
  return typeof value === 'string' ? [' t="str"', encodeXml(encodeEscapes(value))] : [' t="e"', encodeXml(value.code)];
}

function cellXml(opening: string, formula: string, value: CellValue | undefined, prefix: string): string {
  const [type, text] = value === undefined ? [''] : typed(value);
  const tag = opening.replace(/\s(t|vm)=("[^"]*"|'[^']*')|\/?>$/g, '');
  return `${tag}${type}>${formula}${text === undefined ? '' : `<${prefix}v>${text}</${prefix}v>`}</${prefix}c>`;
}

function changedCell(cursor: Cursor, { text, result }: FormulaChange, prefix: string): string {
  const opening = cursor.text(cursor.cellStart, cursor.cellTagEnd);
  let formula = cursor.text(cursor.formulaStart, cursor.formulaEnd);
  if (text !== undefined) {
    const tag = formula.slice(0, formula.indexOf('>')).replace(/\/$/, '');
    formula = `${/["']shared["']/.test(tag) ? `<${prefix}f` : tag}>${encodeXml(text)}</${prefix}f>`;
  }
  if (result?.spill) formula = formula.replace(/\sref=("[^"]*"|'[^']*')/, ` ref="${areaText(result.spill)}"`);
  if (!result) return opening + formula + cursor.text(cursor.formulaEnd, cursor.tags.end);
  return cellXml(opening, formula, result.values[0], prefix);
}

/** Changes the formulas' own cells, and empties the others that they had filled. */
async function* inPlace(sections: Sections, changes: SheetChanges): AsyncGenerator<Buffer> {
  const ahead = [...changes.values()]
    .flatMap(({ formula, result }) => (result && (formula.pivot?.figures ?? formula.spill)) ?? [])
    .sort((a, b) => b.top - a.top);
  let emptied: Area[] = [];
  const cursor = new Cursor();
  for await (const rows of sections.items()) {
    const pieces: string[] = [];
    let copied = 0;
    for (cursor.tags.reset(rows); cursor.nextRow();) {
      const { row } = cursor;
      while ((ahead.at(-1)?.top ?? row + 1) <= row) emptied.push(ahead.pop() as Area);
      emptied = emptied.filter(({ bottom }) => bottom >= row);
      while (cursor.nextCell()) {
        const change = cursor.formulaStart >= 0 && changes.get(address(row, cursor.column));
        if (!change && !emptied.some((area) => contains(area, row, cursor.column))) continue;
        const xml = change
          ? changedCell(cursor, change, sections.prefix)
          : cellXml(cursor.text(cursor.cellStart, cursor.cellTagEnd), '', undefined, sections.prefix);
        pieces.push(cursor.text(copied, cursor.cellStart), xml);
        copied = cursor.tags.end;
      }
    }
    yield Buffer.concat([Buffer.from(pieces.join('')), rows.subarray(copied)]);
  }
}

/** By column, the `s` attribute for a new cell. Without it, the cell would lose the format that it showed while empty. */
function columnStyles(head: string): string[] {
  const styles: string[] = [];
  for (const [tag] of head.matchAll(/<(?:\w+:)?col\s[^>]*>/g)) {
    const number = (name: string) => Number(new RegExp(`\\s${name}=["'](\\d+)`).exec(tag)?.[1] ?? 0);
    const [style, last] = [number('style'), Math.min(number('max'), MAX_COLUMNS)];
    for (let column = number('min'); style > 0 && column <= last; column++) styles[column] = ` s="${style}"`;
  }
  return styles;
}

/** A line for each row that the results spill into. */
function* spilledRows(spills: Required<Result>[], { prefix, head }: Sections): Generator<string> {
  const styles = columnStyles(head);
  const rows = new Map<number, string[]>();
  for (const { values, spill } of spills.toSorted((a, b) => a.spill.left - b.spill.left)) {
    const width = spill.right - spill.left + 1;
    for (let at = 1; at < values.length; at++) {
      const [row, column] = [spill.top + Math.floor(at / width), spill.left + (at % width)];
      const opening = `<${prefix}c r="${address(row, column)}"${styles[column] ?? ''}>`;
      rows.getOrInsertComputed(row, () => []).push(cellXml(opening, '', values[at], prefix));
    }
  }
  for (const [row, cells] of [...rows].sort(([a], [b]) => a - b))
    yield `<${prefix}row r="${row}">${cells.join('')}</${prefix}row>\n`;
}

/** A sheet's rows with these changes, in buffers of whole rows. */
export async function* changeFormulas(sections: Sections, changes: SheetChanges): AsyncGenerator<Buffer> {
  const rows = inPlace(sections, changes);
  const spills = [...changes.values()].flatMap(({ result: { values, spill } = NO_RESULT }) =>
    spill && values.length > 1 ? { values, spill } : [],
  );
  if (spills.length === 0) return yield* rows;
  // The prefix is known once the first rows have been read.
  const first = await rows.next();
  async function* all(): AsyncGenerator<Buffer> {
    if (!first.done) yield first.value;
    yield* rows;
  }
  const overlay = { prefix: sections.prefix, style: (_: number, __: number, old: number) => old };
  for await (const piece of overlayRows(all(), spilledRows(spills, sections), overlay)) yield Buffer.from(piece);
}
