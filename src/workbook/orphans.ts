import { cellName } from '../model/address';
import { Fault } from '../model/problems';
import { fromFirstRow } from './arrange-columns';
import { mentions, RELATIVE_ROW } from './formula-syntax';
import type { EditColumn, Survey, TableInfo } from './port';
import { runsIn } from './table-room';

/** Of a formula as the first row would have it. */
const usesRowAbove = (formula: string, { area: { top } }: TableInfo): boolean =>
  mentions(formula).some(({ area, sheet }) => !sheet && area?.match(RELATIVE_ROW)?.includes(String(top)));

/** What is typed in a column of the user's must have a row to go to. */
export function refuseOrphans(
  table: TableInfo,
  { name, was = 0, formula }: EditColumn,
  origins: Int32Array | undefined,
  survey: Survey,
): void {
  const { top, bottom } = table.area;
  const going = new Set(origins);
  const runs = runsIn(survey, was, top + 1, bottom);
  for (const run of runs.filter((each) => !formula || fromFirstRow(each, table)?.text !== formula.text)) {
    if (run.top === top + 1 && origins && origins[0] !== run.top && formula && usesRowAbove(formula.text, table))
      throw new Fault(
        `${cellName(table.sheet, run.top, was)} starts the running formula of the column "${name}", and its row would no longer be the first. Give all rows one formula, such as =SUM(B$2:B2), or use mode: upsert, which moves no row.`,
      );
    for (let row = Math.max(run.top, top + 1); row <= Math.min(run.bottom, bottom); row++) {
      if (going.has(row)) continue;
      const holds = `${cellName(table.sheet, row, was)} holds ${run.formula ? 'a formula of its own' : 'a value'} in the column "${name}"`;
      throw new Fault(
        origins
          ? `${holds}, and the result no longer has that row's key. Clear the cell to let the row go, or use mode: upsert, which keeps it.`
          : `${holds}, which is not in the result. New rows would part it from its row: set key to the columns that tell the rows apart, and it will follow.`,
      );
    }
  }
}
