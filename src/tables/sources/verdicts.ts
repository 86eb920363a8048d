import { addUp, isTelling, type Proof, type Suspect } from './adding-up';

type Proofs = Map<Suspect, Proof>;

export interface Verdicts {
  /** They look like totals and add up. */
  totals: Suspect[];
  /** They add up, but may do so by chance. */
  unsettled: Suspect[];
  /** They look like totals, but do not add up. */
  unproven: Suspect[];
  /** The closing Total row, if the rows do not add up to it. */
  missed: Suspect | undefined;
}

const numbersOf = ({ figures }: Suspect): number[] => figures.flatMap(({ own, isKey }) => (isKey ? [] : own));
const hasFigures = (suspect: Suspect): boolean => numbersOf(suspect).some(Boolean);
const hasTellingFigure = (suspect: Suspect): boolean => numbersOf(suspect).some(isTelling);
const isSum = (suspect: Suspect, proofs: Proofs): boolean => (proofs.get(suspect) ?? 'repeated') !== 'repeated';

export const looksLikeTotal = ({ kind, isSparse }: Suspect): boolean =>
  kind === 'named' || (isSparse && (kind === 'worded' || kind === 'starred'));

/** Among many purchases at Total Wine, a few add up by chance. */
function shareAddingUp(alike: Suspect[], proofs: Proofs): number {
  const stated = alike.filter(hasFigures);
  return stated.filter((suspect) => proofs.has(suspect)).length / Math.max(1, stated.length);
}

/** Whether chance is ruled out. One `Total Energies` may well be the sum of the two firms above it. */
function areEvident(alike: Suspect[], proofs: Proofs, lastRow: number): boolean {
  const proven = alike.filter((suspect) => proofs.has(suspect) && hasFigures(suspect));
  const sums = proven.filter((suspect) => isSum(suspect, proofs));
  const closes = (suspect: Suspect) =>
    suspect.row === lastRow &&
    suspect.kind !== 'last' &&
    (suspect.kind === 'starred' || proofs.get(suspect) === 'summed');
  if (proven.length === 1) return sums.some((suspect) => looksLikeTotal(suspect) || closes(suspect));
  if (sums.length > 2 || sums.some((suspect) => looksLikeTotal(suspect) || hasTellingFigure(suspect))) return true;
  return proven.some((suspect) => suspect.isSparse && looksLikeTotal(suspect));
}

/** Rows of one kind are judged together. `dropsDoubtful` is the user's word that those which add up are totals. */
export function judge(suspects: Suspect[], rowCount: number, dropsDoubtful: boolean): Verdicts {
  const closing = suspects.find(({ row }) => row === rowCount);
  const inner = suspects.filter((suspect) => suspect !== closing);
  const atFirst = addUp(inner);
  const [evident, likely] = [new Set<Suspect>(), new Set<Suspect>()];
  for (const alike of Map.groupBy(inner, ({ kind }) => kind).values()) {
    const share = shareAddingUp(alike, atFirst);
    if (share < 0.1) continue;
    const areMost = share > 0.5;
    const isEvident = dropsDoubtful || (areMost && areEvident(alike, atFirst, rowCount - 1));
    for (const suspect of alike)
      if (areMost || (isSum(suspect, atFirst) && hasTellingFigure(suspect)))
        (isEvident ? evident : likely).add(suspect);
  }
  const proofs = addUp(suspects.filter((suspect) => evident.has(suspect) || suspect === closing));
  const open = inner.filter((suspect) => hasFigures(suspect) && !proofs.has(suspect));
  return {
    totals: inner.filter((suspect) => proofs.has(suspect) && (suspect.kind !== 'bare' || hasFigures(suspect))),
    unsettled: open.filter((suspect) => likely.has(suspect) && (isSum(suspect, atFirst) || looksLikeTotal(suspect))),
    // Where every row says Total, that is just a value.
    unproven: open.filter(
      (suspect) => inner.length < rowCount && !likely.has(suspect) && (evident.has(suspect) || looksLikeTotal(suspect)),
    ),
    missed: closing && hasFigures(closing) && !proofs.has(closing) ? closing : undefined,
  };
}
