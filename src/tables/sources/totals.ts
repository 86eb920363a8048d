import { count } from '../../model/problems';
import { addUp, type Proof, type Suspect } from './adding-up';
import { keepsEveryRow } from './extra-rows';
import { withoutRows } from './leave-out';
import type { Reading, Source } from './source';
import { findSuspects } from './suspects';

const hasFigures = ({ figures }: Suspect): boolean => figures.some(({ own, isKey }) => !isKey && own.some(Boolean));

/** Rows of one kind are totals if most of them add up. Among many purchases at Total Wine, a few do so by chance. */
function mostAddUp(alike: Suspect[], proofs: Map<Suspect, Proof>): boolean {
  const stated = alike.filter(hasFigures);
  return stated.filter((suspect) => proofs.has(suspect)).length * 2 > stated.length;
}

const looksLikeTotal = ({ kind, isSparse }: Suspect): boolean =>
  kind === 'named' || (isSparse && (kind === 'worded' || kind === 'starred'));

/** Whether chance is ruled out. One `Total Energies` amid the rows may well be the sum of the two firms above it. */
function areEvident(alike: Suspect[], proofs: Map<Suspect, Proof>, lastRow: number): boolean {
  const proven = alike.filter((suspect) => proofs.has(suspect) && hasFigures(suspect));
  const summed = proven.filter((suspect) => proofs.get(suspect) !== 'repeated');
  const closes = (suspect: Suspect) =>
    suspect.row === lastRow && suspect.kind !== 'last' && proofs.get(suspect) === 'summed';
  if (proven.length === 1) return summed.some((suspect) => looksLikeTotal(suspect) || closes(suspect));
  return summed.length > 0 || proven.some((suspect) => suspect.isSparse && looksLikeTotal(suspect));
}

async function describe([first, ...others]: Suspect[], source: Source): Promise<string> {
  const more = others.length > 0 ? ` and ${count(others.length, 'more row')}` : '';
  const row = first?.kind === 'bare' ? 'the row with no label' : `"${first?.label}"`;
  return `${row} (${await source.locate(first?.row ?? 0, 0)})${more}`;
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
  const suspects = await findSuspects(tables, table, closing);
  const end = suspects.find(({ row }) => row === table.rowCount);
  const inner = suspects.filter((suspect) => suspect !== end);
  const atFirst = addUp(inner);
  const kinds = [...Map.groupBy(inner, ({ kind }) => kind).values()].filter((alike) => mostAddUp(alike, atFirst));
  const [evident, likely] = [new Set<Suspect>(), new Set<Suspect>()];
  for (const alike of kinds) {
    const isEvident = settings.total_row === 'drop' || areEvident(alike, atFirst, table.rowCount - 1);
    for (const suspect of alike) (isEvident ? evident : likely).add(suspect);
  }
  const unsettled = [...likely].filter(
    (suspect) => (atFirst.get(suspect) ?? 'repeated') !== 'repeated' || looksLikeTotal(suspect),
  );
  if (unsettled.length > 0)
    log(
      'warning',
      `${await describe(unsettled, source)} is read as data, but is the sum of the rows above it. Set total_row: drop if it is a total, or total_row: keep.`,
    );

  const proofs = addUp(suspects.filter((suspect) => evident.has(suspect) || suspect === end));
  const unproven = inner.filter(
    (suspect) =>
      hasFigures(suspect) &&
      !proofs.has(suspect) &&
      !likely.has(suspect) &&
      (evident.has(suspect) || looksLikeTotal(suspect)),
  );
  if (unproven.length > 0 && inner.length < table.rowCount)
    log(
      'warning',
      `${await describe(unproven, source)} is read as data, as the rows above it do not add up to it. If it is a total, filter it out in a sql step; if not, set total_row: keep.`,
    );
  if (end && hasFigures(end) && !proofs.has(end))
    log(
      'warning',
      `${place}: the rows do not add up to the closing "${end.label}" row. Check that none is missing, and that none is itself a total. If that row is data, set total_row: keep.`,
    );

  const totals = inner.filter((suspect) => proofs.has(suspect) && (suspect.kind !== 'bare' || hasFigures(suspect)));
  if (totals.length === 0) return source;
  const verdict = totals.length > 1 ? 'are left out, as sums' : 'is left out, as the sum';
  const isSure = settings.total_row === 'drop' || totals.length > 1 || totals.some(looksLikeTotal);
  const wayOut = `Set total_row: keep to read every row${isSure ? '' : ', or total_row: drop if this is right'}.`;
  log(
    isSure ? 'info' : 'warning',
    `${await describe(totals, source)} ${verdict} of the rows above. ${wayOut}`,
    'subtotals',
  );
  const faulty = totals.filter(({ error }) => error);
  if (faulty.length > 0)
    log('warning', `${await describe(faulty, source)} is left out, and holds ${faulty[0]?.error}.`);
  return withoutRows(
    source,
    totals.map(({ row }) => row),
    tables,
  );
}
