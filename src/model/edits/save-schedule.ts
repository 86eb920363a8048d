import { Fault } from '../problems';
import { COLUMNS } from '../sheets/columns';
import type { Grid } from '../sheets/grid';
import { VARIABLE_PREFIX } from '../step-types';
import { editing } from './editor';
import type { SheetEdit } from './sheet-edit';

/** Sets the given columns of a schedule's row, or of a new one. It refuses to bring an error into the row. */
export const saveSchedule = (
  grids: Grid[],
  was: { row: number; name: string } | undefined,
  columns: Record<string, string>,
): SheetEdit =>
  editing(grids, (editor) => {
    const scheduleIn = (number: number | undefined) => editor.definitions().schedules.find(({ row }) => row === number);
    const before = scheduleIn(was?.row);
    if (was && before?.name !== was.name)
      throw new Fault(
        `the schedule "${was.name}" is no longer in row ${was.row}, so nothing was saved. Open it again.`,
      );
    const sheet = editor.ensure('Schedules');
    const row = was?.row ?? sheet.nextRow();
    for (const [column, text] of Object.entries(columns)) {
      if (!column.startsWith(VARIABLE_PREFIX) && !Object.hasOwn(COLUMNS.Schedules, column))
        throw new Fault(
          `Schedules has no column "${column}". For a variable's value, write ${VARIABLE_PREFIX}${column}.`,
        );
      sheet.set(row, column, text);
    }
    sheet.refuseComment(row);
    const error = scheduleIn(row)?.error;
    if (error && error !== before?.error) throw new Fault(error.slice(error.indexOf(': ') + 2));
  });
