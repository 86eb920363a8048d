import { count } from '../../model/problems';
import { addUp, type Proof, type Suspect } from './adding-up';
import { keepsEveryRow } from './extra-rows';
import { withoutRows } from './leave-out';
import type { Reading, Source } from './source';
import { findSuspects } from './suspects';

const hasFigures = ({ figures }: Suspect): boolean => figures.some(({ own, isKey }) => !isKey && own.some(Boolean));

/** Rows of one kind are totals if most of them add up. Among many purchases at Total Wine, a few do so by chance. */
function areTotals(alike: Suspect[], proofs: Map<Suspect, Proof>): boolean {
  const stated = alike.filter(hasFigures);
  const proven = stated.filter((suspect) => proofs.has(suspect));
  const isEvident = (suspect: Suspect) =>
    proofs.get(suspect) === 'summed' || suspect.kind === 'named' || (suspect.kind !== 'bare' && suspect.isSparse);
  return proven.length * 2 > stated.length && proven.some(isEvident);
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
  const isTold = settings.total_row === 'drop';
  const atFirst = addUp(inner);
  const kinds = Map.groupBy(inner, ({ kind }) => kind);
  const accepted = new Set(
    kinds
      .entries()
      .flatMap(([kind, alike]) => (areTotals(alike, atFirst) && (kind !== 'last' || isTold) ? [kind] : [])),
  );
  const proofs = addUp(suspects.filter((suspect) => accepted.has(suspect.kind) || suspect === end));
  const totals = inner.filter((suspect) => proofs.has(suspect) && (suspect.kind !== 'bare' || hasFigures(suspect)));

  const isDoubtful = (suspect: Suspect) => {
    const { kind, isSparse } = suspect;
    if (proofs.has(suspect) || !hasFigures(suspect)) return false;
    if (kind === 'bare')
      return accepted.has(kind) || (atFirst.get(suspect) === 'summed' && suspect.row === table.rowCount - 1);
    return kind === 'last'
      ? atFirst.has(suspect)
      : kind === 'named' || accepted.has(kind) || (isSparse && kind === 'worded');
  };
  const doubtful = inner.filter(isDoubtful);
  if (doubtful.length > 0) {
    const reason = doubtful.every(({ kind }) => kind === 'last')
      ? 'is the sum of the rows above it. If it is a total, set total_row: drop'
      : 'may be a total, though the rows above do not add up to it. If it is one, filter it out in a sql step';
    log('warning', `${await describe(doubtful, source)} is read as data, but ${reason}; if not, set total_row: keep.`);
  }
  if (end && hasFigures(end) && !proofs.has(end))
    log(
      'warning',
      `${place}: the rows do not add up to the closing "${end.label}" row. Check that none is missing, and that none is itself a total. If that row is data, set total_row: keep.`,
    );
  if (totals.length === 0) return source;
  const isPlain = ({ kind, isSparse }: Suspect) => kind === 'named' || (isSparse && kind !== 'bare');
  const [first] = totals;
  const isSure = isTold || totals.length > 1 || (first && isPlain(first));
  log(
    isSure ? 'info' : 'warning',
    `${await describe(totals, source)} ${totals.length > 1 ? 'are left out, as sums' : 'is left out, as the sum'} of the rows above. Set total_row: keep to read every row${isSure ? '' : ', or total_row: drop if this is right'}.`,
    'subtotals',
  );
  return withoutRows(
    source,
    totals.map(({ row }) => row),
    tables,
  );
}
