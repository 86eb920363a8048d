/** A row that may be a total, by what it looks like. Only its sums can tell. */
export interface Suspect {
  row: number;
  label: string;
  /**
   * `named` says nothing but "total", `worded` says more, `starred` is SAP's, and `bare` has only numbers.
   * `last` is whatever else ends the table.
   */
  kind: 'named' | 'worded' | 'starred' | 'bare' | 'last';
  /** It leaves a cell empty that the rows of data fill. */
  isSparse: boolean;
  /** An error value in it, such as `#REF!`. */
  error: string | undefined;
  /** By column of numbers. */
  figures: Figure[];
}

export interface Figure {
  /** As read with a decimal point, and with a comma, since the column has no type yet. Zeros if there is none. */
  own: number[];
  /** The sums of all rows above, read in the same two ways, and then how many of their numbers are not zero. */
  above: number[];
  /** It stands before the label, as an id does. */
  isKey: boolean;
}

/** How a suspect came out: `summed` from three numbers or more, `paired` from two, `repeated` from fewer. */
export type Proof = 'summed' | 'paired' | 'repeated';

/** Totals within totals reach back over this many groups, or to the top. */
const MOST_GROUPS = 300;

/** An export rounds each row on its own, so they may miss their total by a few of the last digit. */
function isSum(total: number, sum: number, terms: number, scale: number): boolean {
  const rounding = (Number.isInteger(total) ? 1 : 0.01) * Math.sqrt(Math.max(0, terms - 1));
  return Math.abs(total - sum) <= Math.min(rounding, Math.abs(total) / 1000) + Math.abs(scale) * 1e-12 + 1e-9;
}

const minus = (from: number[], taken: number[] = []): number[] => from.map((value, at) => value - (taken[at] ?? 0));

/** Small whole numbers are sums of others by chance. */
export const isTelling = (value: number): boolean => Math.abs(value) >= 100 || !Number.isInteger(value);

function proofOf({ kind, isSparse, figures }: Suspect, here: number[][], start: number[][]): Proof | undefined {
  const columns = figures.flatMap(({ own, above, isKey }, at) => {
    const [point = 0, comma = 0, terms = 0] = minus(here[at] ?? [], start[at]);
    const matches = [point, comma].some((sum, mark) => isSum(own[mark] ?? 0, sum, terms, above[mark] ?? 0));
    return isKey ? [] : [{ matches, terms, isZero: own.every((value) => value === 0), isTelling: own.some(isTelling) }];
  });
  const stated = columns.filter(({ isZero }) => !isZero);
  if (stated.length === 0)
    return columns.length > 0 && columns.every(({ matches }) => matches) ? 'repeated' : undefined;
  const matched = stated.filter(({ matches }) => matches);
  const summed = matched.filter(({ terms }) => terms >= (kind === 'last' ? 3 : 2));
  const sum = summed.some(({ terms }) => terms > 2) ? 'summed' : 'paired';
  const isWhole = matched.length === stated.length;
  const isMarked = kind === 'named' || kind === 'starred';
  if (summed.some((column) => column.isTelling) && (isSparse || isWhole || isMarked)) return sum;
  if (kind === 'last') return undefined;
  if (summed.length > 0 && (isWhole || isMarked)) return sum;
  return matched.length > 0 && (isWhole || isSparse || isMarked) ? 'repeated' : undefined;
}

/** The suspects that are the sum of the rows since an earlier one, or since the top. Totals among those rows do not count. */
export function addUp(suspects: Suspect[]): Map<Suspect, Proof> {
  const proofs = new Map<Suspect, Proof>();
  let ofTotals: number[][] = [];
  const starts: number[][][] = [];
  // Of those that did not add up, only the latest may start a group. A column may say Total in every row.
  let unproven: number[][][] = [];
  const withOwn = ({ own }: Figure, sums: number[] = []) =>
    [...own, Number(own.some(Boolean))].map((value, at) => value + (sums[at] ?? 0));
  for (const suspect of suspects) {
    const here = suspect.figures.map(({ above }, at) => minus(above, ofTotals[at]));
    const earlier = [...unproven, ...starts.slice(-MOST_GROUPS).reverse(), []];
    const start = earlier.find((each) => proofOf(suspect, here, each));
    const proof = start && proofOf(suspect, here, start);
    if (proof) {
      proofs.set(suspect, proof);
      ofTotals = suspect.figures.map((figure, at) => withOwn(figure, ofTotals[at]));
      if (unproven.includes(start)) starts.push(start);
      else starts.length = starts.lastIndexOf(start) + 1;
      starts.push(here);
    }
    unproven = proof ? [] : [suspect.figures.map((figure, at) => withOwn(figure, here[at]))];
  }
  return proofs;
}
