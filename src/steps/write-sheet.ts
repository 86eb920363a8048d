import { localFile } from '../files/find';
import { areaText } from '../model/address';
import { count, messageOf } from '../model/problems';
import { refuseTimesTakenAsOne } from '../tables/keys';
import { WritePlanner } from '../workbook/plan-write';
import { about, type RunStep, type StepContext } from './context';
import { reportChanges, reportDryWrite, type Types } from './dry-write';
import { isShapeless, sparesTarget } from './if-empty';
import { keyOf } from './key';
import { readSheet } from './read-sheet';

export const writeSheet: RunStep<'write_sheet'> = async (settings, context) => {
  const { to, workbook: path, mode = 'replace', if_empty: ifEmpty } = settings;
  const { tables, workbooks, folder, dryRun, log } = context;
  const rows = await context.result(settings.from);
  const key = await keyOf(rows, settings.key, tables);
  await refuseTimesTakenAsOne(tables, rows, key);
  const request = { to, mode, key: key.map(({ name }) => name) };
  const file = path === undefined ? workbooks.own : await about('workbook', () => localFile(path, folder));
  await workbooks.change(file, async (workbook) => {
    const planner = await WritePlanner.of(workbook, request, rows, tables);
    const { table, hasRows } = planner;
    const label = `the table ${planner.target.name}`;
    if (
      (mode === 'replace' || ifEmpty === 'fail') &&
      (await sparesTarget(rows, ifEmpty, { label, hasRows: () => hasRows }, context))
    )
      return;
    const addsNothing = mode !== 'replace' && rows.rowCount === 0 && (table !== undefined || isShapeless(rows));
    const planned = addsNothing ? undefined : await planner.plan();
    const changes = planned ? planned.changes : { add: 0, change: 0, remove: 0 };
    if (dryRun && changes) return reportChanges(label, changes, context);
    if (!planned || (changes?.add === 0 && changes.change === 0))
      return log('info', `${label} has nothing to add or change.`);
    const { edit } = planned;
    if (dryRun) {
      const read = (quiet: StepContext, types: Types) =>
        readSheet({ workbook: path, from: edit.name, types, total_row: table?.hasTotals ? 'drop' : 'keep' }, quiet);
      return reportDryWrite(
        label,
        rows,
        hasRows ? { read, isSheet: true, keepsOtherColumns: true } : undefined,
        context,
      );
    }
    const receipt = await workbook.apply(edit, planned.rows, tables, mode === 'append' ? context : undefined);
    await context.wroteSheet({ file, table: edit.name, request, rows, receipt });
    // The rows are in, so nothing here may fail the step and have them written again.
    if (edit.before)
      await workbook
        .refreshPivots?.(tables.signal)
        .catch((error) =>
          log('warning', `the pivot tables may be out of date, as Excel did not refresh them: ${messageOf(error)}`),
        );
    const what = changes
      ? `added ${count(changes.add, 'row')}${mode === 'upsert' ? ` and changed ${changes.change}` : ''} in`
      : `wrote ${count(rows.rowCount, 'row')} to`;
    log('info', `${what} ${edit.sheet}!${areaText(edit.area)} in ${file.label}.`);
  });
  context.files.wrote(file);
  return rows;
};
