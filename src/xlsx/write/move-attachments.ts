import { address, parseArea } from '../../model/address';
import { destinations, type Place } from '../../workbook/attachments';
import type { TableEdit } from '../../workbook/port';
import type { Draft, Package } from '../package/package';
import { attribute, child, children, descendants, type Element } from '../package/xml';

type Move = (cell: Place) => Place | undefined;

function moveAll(elements: Element[], move: Move): void {
  for (const element of elements) {
    const area = parseArea(attribute(element, 'ref'));
    const to = area && move({ row: area.top, column: area.left });
    if (to && (to.row !== area.top || to.column !== area.left)) element.setAttribute('ref', address(to.row, to.column));
  }
}

const NOTE_BOX = /ObjectType=["']Note["'].*?(?:ClientData>|$)/gs;
const field = (name: string) => new RegExp(`(<(?:\\w+:)?${name}>)([^<]*)`);
const [ROW, COLUMN, ANCHOR] = [field('Row'), field('Column'), field('Anchor')];

/** A note's box is drawn in VML, which counts from 0 and need not be well-formed XML. */
function moveBox(box: string, move: Move): string {
  const from = { row: Number(ROW.exec(box)?.[2]) + 1, column: Number(COLUMN.exec(box)?.[2]) + 1 };
  const to = move(from);
  if (!to || (to.row === from.row && to.column === from.column)) return box;
  // Each of two corners is a column, an offset, a row and an offset.
  const shifts = [to.column - from.column, 0, to.row - from.row, 0];
  const corners = (numbers: string) =>
    numbers.split(',').map((number, at) => Math.max(0, Number(number) + (shifts[at % 4] ?? 0)));
  return box
    .replace(ROW, (_, tag) => tag + (to.row - 1))
    .replace(COLUMN, (_, tag) => tag + (to.column - 1))
    .replace(ANCHOR, (_, tag, numbers) => tag + corners(numbers).join(', '));
}

/** Takes a sheet's links, notes and threaded comments to where the edit puts their cells. */
export function moveAttachments(draft: Draft, files: Package, part: string, frame: Element, edit: TableEdit): void {
  const move = destinations(edit);
  moveAll(children(child(frame, 'hyperlinks')), move);
  for (const { kind, target } of files.relationships(part).filter((link) => files.has(link.target))) {
    if (kind === 'comments') moveAll(descendants(draft.xml(target), 'comment'), move);
    if (kind === 'threadedComment') moveAll(children(draft.xml(target), kind), move);
    if (kind !== 'vmlDrawing') continue;
    const before = files.bytes(target).toString('latin1');
    const after = before.replace(NOTE_BOX, (box) => moveBox(box, move));
    if (after !== before) draft.set(target, [Buffer.from(after, 'latin1')]);
  }
}
