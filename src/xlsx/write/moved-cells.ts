import { address } from '../../model/address';
import { movedRows } from '../../workbook/moved-cells';
import type { TableEdit } from '../../workbook/port';
import type { FormulaIndex } from '../formulas/collect';
import { encodeXml } from '../package/xml';
import { Cursor } from '../read/cursor';

/** A line break is part of a text inside `<t>` and `<v>`, and only spacing anywhere else. */
const onOneLine = (xml: string): string =>
  xml
    .replace(/(?<=<(?:\w+:)?[tv](?:\s[^>]*)?>)[^<]+/g, (text) => text.replace(/\r\n?|\n/g, '&#10;'))
    .replace(/[\r\n]/g, ' ');

/** By address: each cell's style, and its XML after the address. */
async function readOldCells({ book }: FormulaIndex, sheet: string, wanted: Map<number, Set<number>>) {
  const found = new Map<string, { rest: string; style: number }>();
  const cursor = new Cursor();
  for await (const rows of book.sectionsOf(sheet).items()) {
    for (cursor.tags.reset(rows); cursor.nextRow();) {
      const columns = wanted.get(cursor.row);
      while (columns && cursor.nextCell()) {
        if (!columns.has(cursor.column)) continue;
        const tag = cursor.text(cursor.cellStart, cursor.cellTagEnd).replace(/^<[^\s/>]+|\sr=("[^"]*"|'[^']*')/g, '');
        found.set(address(cursor.row, cursor.column), {
          rest: onOneLine(tag + cursor.text(cursor.cellTagEnd, cursor.tags.end)),
          style: cursor.style,
        });
      }
    }
  }
  return found;
}

/** The cells that the edit moves, as rows, one on each line. A formula loses its stored value. */
export async function renderMovedCells(index: FormulaIndex, edit: TableEdit, prefix: string): Promise<string[]> {
  const moves = movedRows(edit);
  if (moves.length === 0) return [];
  const sets = new Map(
    [...new Set(moves.map(({ columns }) => columns))].map((columns) => [
      columns,
      new Set(columns.map(({ was }) => was)),
    ]),
  );
  const cells = await readOldCells(
    index,
    edit.sheet,
    new Map(moves.map(({ from, columns }) => [from, sets.get(columns) as Set<number>])),
  );
  const formulas = new Map(
    (await index.of(edit.sheet)).map((formula) => [address(formula.row, formula.column), formula]),
  );
  return moves.map(({ from, to, columns, follow }) => {
    const moved = columns.map(({ was, number }) => {
      const [at, cell, formula] = [
        address(to, number),
        cells.get(address(from, was)),
        formulas.get(address(from, was)),
      ];
      if (!formula) return `<${prefix}c r="${at}"${cell?.rest ?? '/>'}`;
      const opening = `<${prefix}c r="${at}" s="${cell?.style ?? 0}"><${prefix}f${formula.spill ? ` t="array" ref="${at}"` : ''}>`;
      return `${opening}${encodeXml(follow(formula.text))}</${prefix}f></${prefix}c>`;
    });
    return `<${prefix}row r="${to}">${moved.join('')}</${prefix}row>\n`;
  });
}
