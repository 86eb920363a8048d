import { type Area, areaText, overlaps, parseArea } from '../model/address';
import { followArea, movesColumns, type Refresh } from './follow';
import { withTotals } from './port';

function without(area: Area, hole: Area): Area[] {
  if (!overlaps(area, hole)) return [area];
  const beside = { top: Math.max(area.top, hole.top), bottom: Math.min(area.bottom, hole.bottom) };
  return [
    { ...area, bottom: hole.top - 1 },
    { ...area, ...beside, right: hole.left - 1 },
    { ...area, ...beside, left: hole.right + 1 },
    { ...area, top: hole.bottom + 1 },
  ].filter(({ top, left, bottom, right }) => top <= bottom && left <= right);
}

/** The stretches of columns where those of an area inside the table end up. */
function movedStretches({ left, right }: Area, { before, area, columns }: Refresh): { left: number; right: number }[] {
  if (left === before.area.left && right === before.area.right && left < right)
    return [{ left: area.left, right: area.right }];
  const stretches: { left: number; right: number }[] = [];
  for (const [position, { was = 0 }] of columns.entries()) {
    if (was < left || was > right) continue;
    const [last, column] = [stretches.at(-1), area.left + position];
    if (last?.right === column - 1) last.right = column;
    else stretches.push({ left: column, right: column });
  }
  return stretches;
}

function followRange(range: Area, hasOthers: boolean, edit: Refresh): Area[] {
  const table = edit.before.area;
  if (!overlaps(range, withTotals(table, edit))) return [range];
  const inside = { ...range, left: Math.max(range.left, table.left), right: Math.min(range.right, table.right) };
  const followed = parseArea(followArea(areaText(inside), edit, 'range')) ?? inside;
  // Sorting and pasting cut a rule into pieces, so the one on the last row goes on. A rule for one cell does not.
  const goesOn = range.top <= table.bottom && range.bottom >= table.bottom && (hasOthers || range.top < range.bottom);
  const end = range.bottom > table.bottom ? withTotals(edit.area, edit).bottom : edit.area.bottom;
  const rows = { top: followed.top, bottom: goesOn ? Math.max(followed.bottom, end) : followed.bottom };
  const moved = movedStretches(inside, edit).map((stretch) => ({ ...stretch, ...rows }));
  const beside = without(range, inside);
  const isAcross = inside.left === table.left && inside.right === table.right;
  const staysWhole = beside.length > 0 && (isAcross || !movesColumns(edit));
  return staysWhole ? [range, ...moved.flatMap((area) => without(area, range))] : [...beside, ...moved];
}

/** The cells of a conditional format or a validation after the edit. It does not grow into those that are `taken`. */
export function followRuleRanges(ranges: Area[], taken: Area[], edit: Refresh): Area[] {
  const table = withTotals(edit.before.area, edit);
  return ranges.flatMap((range) => {
    const followed = followRange(range, ranges.length > 1, edit);
    if (followed.every(({ bottom }) => bottom <= range.bottom)) return followed;
    const below = taken.filter(({ top }) => top > Math.max(table.bottom, range.bottom));
    return below.reduce((left, hole) => left.flatMap((area) => without(area, hole)), followed);
  });
}
