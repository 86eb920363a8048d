import { asShown } from './coerce';
import { CellError, type Single } from './values';

type Plain = number | string | boolean;

const collator = new Intl.Collator('en', { sensitivity: 'accent' });
const RANKS: Record<string, number> = { number: 0, string: 1, boolean: 2 };

const blankLike = (other: Single): Plain => (typeof other === 'string' ? '' : typeof other === 'boolean' ? false : 0);

/** Excel sorts text as if it had no hyphens and apostrophes, unless nothing else differs. */
function compareTexts(one: string, other: string): number {
  const [a, b] = [one.toLowerCase(), other.toLowerCase()];
  if (a === b) return 0;
  return collator.compare(a.replace(/['-]/g, ''), b.replace(/['-]/g, '')) || a.length - b.length || (a < b ? -1 : 1);
}

/** Numbers come before text, and that before TRUE and FALSE. Capitals do not count. */
export function compare(one: Single, other: Single): number {
  if (one instanceof CellError) throw one;
  if (other instanceof CellError) throw other;
  const [a, b] = [one ?? blankLike(other), other ?? blankLike(one)];
  if (typeof a !== typeof b) return (RANKS[typeof a] as number) - (RANKS[typeof b] as number);
  if (typeof a === 'string') return compareTexts(a, b as string);
  const difference = Number(a) - Number(b);
  const isClose = difference !== 0 && Math.abs(difference) < Math.abs(Number(a)) * 1e-13;
  return isClose ? asShown(Number(a)) - asShown(Number(b)) : difference;
}

export function isEqual(one: Single, other: Single): boolean {
  return typeof one === 'string' && typeof other === 'string'
    ? one === other || one.toLowerCase() === other.toLowerCase()
    : compare(one, other) === 0;
}

export const COMPARISONS: Record<string, (one: Single, other: Single) => boolean> = {
  '=': isEqual,
  '<>': (one, other) => !isEqual(one, other),
  '<': (one, other) => compare(one, other) < 0,
  '>': (one, other) => compare(one, other) > 0,
  '<=': (one, other) => compare(one, other) <= 0,
  '>=': (one, other) => compare(one, other) >= 0,
};

/** Undefined for a text without `*`, `?` or `~`. Each piece between stars is sought once, so no text makes it slow. */
export function wildcardTest(pattern: string): ((value: Single) => boolean) | undefined {
  if (!/[*?~]/.test(pattern)) return undefined;
  const pieces = [''];
  for (const [token] of pattern.matchAll(/~[*?~]|./gsu)) {
    if (token === '*') pieces.push('');
    else pieces[pieces.length - 1] += token === '?' ? '.' : RegExp.escape(token.replace(/^~(?=.)/, ''));
  }
  const searches = pieces.map(
    (piece, at) => new RegExp(`${at === 0 ? '^' : ''}${piece}${at === pieces.length - 1 ? '$' : ''}`, 'gisu'),
  );
  return (value) => {
    let from = 0;
    return (
      typeof value === 'string' &&
      searches.every((search) => {
        search.lastIndex = from;
        const isFound = search.test(value);
        from = search.lastIndex;
        return isFound;
      })
    );
  };
}
