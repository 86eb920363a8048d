import { all, kids, letters, position } from './parts';

/** Undefined unless it is a cell or a range of cells, from its top left. */
export function areaOf(ref) {
  const [, start, end = start] = /^([A-Z]{1,3}[1-9]\d*)(?::([A-Z]{1,3}[1-9]\d*))?$/.exec(ref) ?? [];
  if (!start) return undefined;
  const [{ row: top, column: left }, { row: bottom, column: right }] = [position(start), position(end)];
  return top <= bottom && left <= right && bottom <= 2 ** 20 ? { top, left, bottom, right } : undefined;
}

const meet = (a, b) => a && b && a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;

/** Each thing is a list of ranges. */
function* overlapping(what, things) {
  const areas = things.map((refs) => refs.map(areaOf));
  for (const [at, own] of areas.entries())
    if (areas.slice(0, at).some((others) => others.some((other) => own.some((area) => meet(area, other)))))
      yield `${what} overlap at ${things[at].join(' ')}`;
}

/** Of a conditional format, a validation or a sparkline, in the older form or the newer. */
export const sqrefOf = (element) => kids(element, 'sqref')[0]?.textContent ?? element.getAttribute('sqref') ?? '';

const refsOf = (elements) => elements.map((element) => element.getAttribute('ref'));

/** The cells of the boxes that a VML drawing has for notes. */
export const noteBoxes = (vml) =>
  [...vml.matchAll(/ObjectType="Note".*?Row>(\d+).*?Column>(\d+)/gs)].map(
    ([, row, column]) => letters(Number(column) + 1) + (Number(row) + 1),
  );

function* noteFaults(parts, { name, part }) {
  const inParts = (kind, element) => parts.linked(part, kind).flatMap((each) => all(parts.xml(each), element));
  const notes = refsOf(inParts('comments', 'comment'));
  const drawings = parts.linked(part, 'vmlDrawing');
  const boxes = drawings.flatMap((each) => noteBoxes(parts.text(each)));
  if (new Set(notes).size < notes.length) yield `a cell of ${name} has two notes`;
  if (drawings.length > 0 && String(boxes.toSorted()) !== String(notes.toSorted()))
    yield `the notes of ${name} are not where their boxes are`;
  if (refsOf(inParts('threadedComment', 'threadedComment')).some((ref) => !notes.includes(ref)))
    yield `a threaded comment of ${name} is not where its note is`;
}

/** What is wrong with the things that a sheet lays over its cells. */
export function* overlayFaults(parts, sheet) {
  const root = parts.xml(sheet.part);
  const rangesOf = (name) => all(root, name).map((element) => sqrefOf(element).trim().split(/\s+/));
  const ranges = ['conditionalFormatting', 'dataValidation', 'sparkline'].flatMap(rangesOf).flat();
  if (!ranges.every(areaOf)) yield `a rule of ${sheet.name} has no proper range`;
  if (all(root, 'sparklines').some((list) => kids(list).length === 0))
    yield `a group of sparklines of ${sheet.name} is empty`;
  yield* overlapping(`validations of ${sheet.name}`, rangesOf('dataValidation'));
  yield* overlapping(`sparklines of ${sheet.name}`, rangesOf('sparkline'));
  const tables = parts.linked(sheet.part, 'table').map((part) => parts.xml(part));
  yield* overlapping(
    `tables, merged cells or filters of ${sheet.name}`,
    refsOf([...tables, ...all(root, 'mergeCell'), ...kids(root, 'autoFilter')]).map((ref) => [ref]),
  );
  yield* noteFaults(parts, sheet);
}
