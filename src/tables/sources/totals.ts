import { count, Fault } from '../../model/problems';
import type { Suspect } from './adding-up';
import { keepsEveryRow } from './extra-rows';
import { withoutRows } from './leave-out';
import type { Reading, Source } from './source';
import { findSuspects, MOST_SUSPECTS } from './suspects';
import { judge, looksLikeTotal } from './verdicts';

async function describe([first, ...others]: Suspect[], source: Source): Promise<string> {
  const more = others.length > 0 ? `, like ${count(others.length, 'more row')}` : '';
  const row = first?.kind === 'bare' ? 'the row with no label' : `"${first?.label}"`;
  return `${row} (${await source.locate(first?.row ?? 0, 0)}${more})`;
}

/**
 * Leaves out the rows that both look like totals and are the sum of rows above them, and warns of those that only do one.
 * `closing` is a Total row that was left out for its label alone, and is checked here.
 */
export async function withoutTotals(
  source: Source,
  closing: string[] | undefined,
  place: string,
  reading: Reading,
): Promise<Source> {
  const { table } = source;
  if (keepsEveryRow(reading) || table.columns.length < 2) return source;
  const { tables, settings, log } = reading;
  const isTold = settings.total_row === 'drop';
  const suspects = await findSuspects(tables, table, closing);
  const { totals, unsettled, unproven, missed } = judge(suspects, table.rowCount, isTold);
  if (suspects.length === MOST_SUSPECTS && totals.length > 0)
    throw new Fault(
      `${place} has ${count(MOST_SUSPECTS, 'subtotal')} or more. Set total_row: keep, and filter them out in a sql step.`,
    );
  const warnOf = async (rows: Suspect[], what: string) => {
    if (rows.length > 0) log('warning', `${await describe(rows, source)} ${what}`);
  };
  await warnOf(
    unsettled,
    'is read as data, but is the sum of the rows above it. Set total_row: drop if it is a total, or total_row: keep.',
  );
  await warnOf(
    unproven,
    'is read as data, as the rows above it do not add up to it. If it is a total, filter it out in a sql step; if not, set total_row: keep.',
  );
  if (missed)
    log(
      'warning',
      `${place}: the rows do not add up to the closing "${missed.label}" row. Check that none is missing, and that none is itself a total. If that row is data, set total_row: keep.`,
    );
  if (totals.length === 0) return source;

  const leftOut = 'is left out, as the sum of the rows above. Set total_row: keep to read every row';
  if (isTold || totals.length > 1 || totals.some(looksLikeTotal))
    log('info', `${await describe(totals, source)} ${leftOut}.`, 'subtotals');
  else await warnOf(totals, `${leftOut}, or total_row: drop if this is right.`);
  const faulty = totals.filter(({ error }) => error);
  await warnOf(faulty, `is left out, and holds ${faulty[0]?.error}.`);
  return withoutRows(
    source,
    totals.map(({ row }) => row),
    tables,
  );
}
