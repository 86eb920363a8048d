import { Fault } from '../model/problems';
import type { Table } from '../tables/table';
import type { StepContext } from './context';

/** A script or an API that gives no rows names no columns either, and one only stands in for them. */
export const isShapeless = ({ rowCount, columns }: Table): boolean =>
  rowCount === 0 && columns.length === 1 && columns[0]?.name === 'value';

/** Whether to leave a target as it is. An empty export must not wipe last night's rows unasked. */
export async function sparesTarget(
  rows: Table,
  ifEmpty: 'fail' | 'keep' | 'clear' | undefined,
  target: { label: string; hasRows(): Promise<boolean> | boolean },
  { log, dryRun }: StepContext,
): Promise<boolean> {
  if (rows.rowCount > 0 || ifEmpty === 'clear') return false;
  const hasRows = await target.hasRows();
  if (ifEmpty === 'fail' || (hasRows && ifEmpty === undefined)) {
    throw new Fault(
      `the result is empty, so ${target.label} was left as it is. If no rows are to be expected, set if_empty: keep or if_empty: clear.`,
      { setting: 'from' },
    );
  }
  if (hasRows) log('info', `the result is empty, so ${target.label} keeps its rows.`);
  if (hasRows) dryRun?.wouldChange({ add: 0, change: 0, remove: 0 });
  return hasRows;
}
