import { localFile } from '../files/find';
import { areaText } from '../model/address';
import { count } from '../model/problems';
import type { Table } from '../tables/table';
import type { Tables } from '../tables/tables';
import { describeColumns } from '../workbook/columns';
import { findTarget } from '../workbook/find-target';
import { hasRows, planWrite } from '../workbook/plan-write';
import type { Survey, TableEdit, Workbook } from '../workbook/port';
import { about, type RunStep, type StepContext } from './context';
import { reportDryWrite, type Types } from './dry-write';
import { sparesTarget } from './if-empty';
import { readSheet } from './read-sheet';

const BLANK_SHEET: Survey = { runs: new Map(), obstacles: [], attachments: [], isProtected: false };

export async function planSheetWrite(
  workbook: Workbook,
  to: string,
  rows: Table,
  tables: Tables,
): Promise<{ edit: TableEdit; survey: Survey }> {
  const layout = await workbook.layout();
  const target = findTarget(layout, to);
  const [columns, survey] = await Promise.all([
    describeColumns(tables, rows),
    target.isNewSheet ? BLANK_SHEET : workbook.survey(target.sheet, tables.signal),
  ]);
  return { edit: planWrite(target, layout, survey, columns, rows.rowCount), survey };
}

export const writeSheet: RunStep<'write_sheet'> = async ({ from, to, workbook: path, if_empty }, context) => {
  const { tables, workbooks, folder, log } = context;
  const rows = await context.result(from);
  const file = path === undefined ? workbooks.own : await about('workbook', () => localFile(path, folder));
  await workbooks.change(file, async (workbook) => {
    const { edit, survey } = await planSheetWrite(workbook, to, rows, tables);
    const target = {
      label: `the table ${edit.name}`,
      hasRows: () => edit.before !== undefined && hasRows(edit.before, survey),
    };
    if (await sparesTarget(rows, if_empty, target, context)) return;
    if (context.dryRun) {
      const read = (quiet: StepContext, types: Types) =>
        readSheet({ workbook: path, from: edit.name, types, total_row: 'keep' }, quiet);
      return reportDryWrite(
        target.label,
        rows,
        target.hasRows() ? { read, isSheet: true, keepsOtherColumns: true } : undefined,
        context,
      );
    }
    const receipt = await workbook.apply(edit, rows, tables);
    await context.wroteSheet({ file, table: edit.name, to, rows, receipt });
    log('info', `wrote ${count(rows.rowCount, 'row')} to ${edit.sheet}!${areaText(edit.area)} in ${file.label}.`);
  });
  context.files.wrote(file);
  return rows;
};
