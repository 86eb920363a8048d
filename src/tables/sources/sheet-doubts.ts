import { areaText } from '../../model/address';
import { count } from '../../model/problems';
import { type CellRun, type Cells, Kind } from '../cells';
import type { Reading } from './source';

interface SheetColumn extends CellRun {
  name: string;
  text(row: number): string;
  locate(row: number): string;
}

/** Whether the column has error cells that are not among `empty_values`. */
export function warnOfErrorCells({ name, kinds, text, locate }: SheetColumn, { settings, log }: Reading): boolean {
  const empty = settings.empty_values?.map((value) => value.toUpperCase()) ?? [];
  const errors: number[] = [];
  for (let row = kinds.indexOf(Kind.error); row >= 0; row = kinds.indexOf(Kind.error, row + 1))
    if (!empty.includes(text(row))) errors.push(row);
  const [first] = errors;
  if (first === undefined) return false;
  log(
    'warning',
    `column "${name}" is text, as it has ${count(errors.length, 'error cell')}: ${locate(first)} shows ${text(first)}.`,
  );
  return true;
}

const DAY_ABOVE_TWELVE = /^\s*((1[3-9]|[23]\d)[/.-]\d\d?|\d\d?[/.-](1[3-9]|[23]\d))[/.-]\d\d/;

/** An Excel that expects the month first makes 1 February of 01/02 into 2 January, and leaves 13/02 as text. */
export function warnOfSwappedDates({ name, kinds, values, text, locate }: SheetColumn, { log }: Reading): void {
  let [swappable, typed] = [-1, -1];
  for (const [row, kind] of kinds.entries()) {
    if (kind === Kind.date || kind === Kind.datetime) {
      const date = new Date(values[row] ?? 0);
      if (date.getUTCDate() > 12) return;
      if (swappable < 0 && date.getUTCDate() !== date.getUTCMonth() + 1) swappable = row;
    } else if (kind !== Kind.blank) {
      if (!DAY_ABOVE_TWELVE.test(text(row))) return;
      if (typed < 0) typed = row;
    }
  }
  if (swappable < 0 || typed < 0) return;
  log(
    'warning',
    `in column "${name}", Excel may have swapped the day and month of dates such as ${text(swappable)} (${locate(swappable)}): only those with a day above 12, such as "${text(typed)}", are text. Read the file that they came from instead.`,
  );
}

/** Only the first of merged cells has the value that all of them show, so a sum by it would miss the other rows. */
export function warnOfMergedCells(
  { merged, sheet }: Cells,
  names: Map<number, string>,
  rows: { first: number; last: number },
  { settings, log }: Reading,
): void {
  const told = new Set(settings.fill_down?.map((name) => name.toLowerCase()));
  for (const area of merged) {
    const name = names.get(area.left);
    if (!name || area.top < rows.first || area.top >= Math.min(area.bottom, rows.last)) continue;
    if (told.size === told.add(name.toLowerCase()).size) continue;
    log(
      'warning',
      `column "${name}" is empty below the first row of merged cells, as in ${areaText(area)} of ${sheet}. To give each row the value, set fill_down: ${name}.`,
      `merged ${name}`,
    );
  }
}
