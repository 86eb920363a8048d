import { toNumber } from '../coerce';
import type { Frame } from '../frame';
import { cellKey } from '../protocol';
import {
  BAD_VALUE,
  CellError,
  firstOf,
  type Matrix,
  matrixOf,
  needsExcel,
  paired,
  pairedAt,
  Range,
  type Value,
  Values,
} from '../values';
import { type SheetFunction, takes } from './call';
import { fromLibrary } from './library';
import { RANKS } from './ranks';
import { runningTally, separately, TALLIED } from './tally';
import { TOTALS } from './totals';

/** As SUBTOTAL and AGGREGATE number them. From LARGE on, they take a second argument. */
const NUMBERED = `AVERAGE COUNT COUNTA MAX MIN PRODUCT STDEV.S STDEV.P SUM VAR.S VAR.P MEDIAN MODE.SNGL
  LARGE SMALL PERCENTILE.INC QUARTILE.INC PERCENTILE.EXC QUARTILE.EXC`.split(/\s+/);

interface Skipped {
  hidden: boolean;
  filtered: boolean;
  subtotals: boolean;
  errors: boolean;
}

/** Reads an array as if what is skipped were blank. */
function skipping(array: Matrix, skipped: Skipped, { world }: Frame): Matrix['at'] {
  const [sheet, area] = array instanceof Range ? [world.sheet(array.sheet.name), array.area] : [];
  const isSkipped = (row: number, column: number) => {
    if (sheet?.hiddenRows.has(row) && (skipped.hidden || sheet.isFiltered)) {
      if (skipped.hidden || skipped.filtered) return true;
      throw needsExcel('AGGREGATE over filtered rows that it is not told to ignore');
    }
    return (
      skipped.subtotals && /(SUBTOTAL|AGGREGATE)\(/i.test(sheet?.formulas.get(cellKey({ row, column }))?.text ?? '')
    );
  };
  return (row, column) => {
    const value = area && isSkipped(area.top + row, area.left + column) ? null : array.at(row, column);
    return skipped.errors && value instanceof CellError ? null : value;
  };
}

function remaining(given: Value, skipped: Skipped, frame: Frame): Matrix {
  const array = matrixOf(given);
  return new Values(
    array instanceof Range ? array.distinctRows : array.rows,
    array.columns,
    skipping(array, skipped, frame),
  );
}

function numbered(number: number, given: Value[], skipped: Skipped, frame: Frame): Value {
  const name = NUMBERED[Math.trunc(number) - 1];
  if (!name) return BAD_VALUE;
  const tallied = TALLIED.find((each) => each === name);
  const running =
    tallied &&
    runningTally(given, frame, { name: JSON.stringify(skipped), of: (range) => skipping(range, skipped, frame) });
  if (running) return running.total(tallied);
  const call = (TOTALS[name] ?? RANKS[name])?.call ?? fromLibrary(name);
  if (number < 14)
    return call(
      separately(given).map((each) => remaining(each, skipped, frame)),
      frame,
    );
  const [list, places] = [remaining(given[0], skipped, frame), given[1]];
  return paired([places], (row, column) =>
    firstOf(call([list, toNumber(pairedAt(places, row, column), frame.world.book.dates)], frame)),
  );
}

export const SUBTOTALS: Record<string, SheetFunction> = {
  SUBTOTAL: takes('nr', ([number, ...given]: [number, ...Value[]], frame) =>
    number % 100 > 11
      ? BAD_VALUE
      : numbered(number % 100, given, { hidden: number > 100, filtered: true, subtotals: true, errors: false }, frame),
  ),
  AGGREGATE: takes('nna', ([number, options = 0, ...given]: [number, number?, ...Value[]], frame) =>
    options < 0 || options >= 8
      ? BAD_VALUE
      : numbered(
          number,
          given,
          { hidden: options % 2 === 1, filtered: false, subtotals: options < 4, errors: options % 4 > 1 },
          frame,
        ),
  ),
};
