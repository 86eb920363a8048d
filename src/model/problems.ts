import { distance } from 'fastest-levenshtein';

export interface Problem {
  /** `Steps!E7`, or null where no cell is to blame. */
  cell: string | null;
  severity: 'error' | 'warning';
  message: string;
  /** The one job that the problem affects; absent if it affects all. */
  job?: string;
}

/** Something the user can mend. Its message is shown as it is, with no stack trace. */
export class Fault extends Error {
  constructor(
    message: string,
    /** The cell to blame, or the step's setting whose cell is; and the line of SQL that a database points at. */
    readonly place: { cell?: string; setting?: string; line?: number } = {},
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const problemOf = ({ place, message }: Fault): Problem => ({
  cell: place.cell ?? null,
  severity: 'error',
  message,
});

/** Gathers problems, so that the user sees them all at once. */
export class Problems {
  constructor(
    private readonly found = new Map<string, Problem>(),
    private readonly job?: string,
  ) {}

  /** Adds to the same list, on behalf of one job. */
  of(job: string | undefined): Problems {
    return new Problems(this.found, job);
  }

  /** A list of its own, which starts with these. */
  copy(): Problems {
    return new Problems(new Map(this.found), this.job);
  }

  error(cell: string | null, message: string): void {
    this.add({ cell, severity: 'error', message, job: this.job });
  }

  warning(cell: string | null, message: string): void {
    this.add({ cell, severity: 'warning', message, job: this.job });
  }

  add(problem: Problem): void {
    this.found.set(JSON.stringify([problem.cell, problem.message, problem.job]), problem);
  }

  /** Runs `read`; a fault that it throws becomes an error at `cell`. */
  attempt<T>(cell: string | null, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      this.error(error.place.cell ?? cell, error.message);
      return undefined;
    }
  }

  /** In reading order: by sheet, then row, then column. */
  list(): Problem[] {
    const order = ({ cell }: Problem) =>
      (cell ?? '').replace(/([A-Z]+)(\d+)$/, (_, column, row) => row.padStart(7, '0') + column.padStart(3, '0'));
    return [...this.found.values()].sort((a, b) => (order(a) < order(b) ? -1 : Number(order(a) > order(b))));
  }
}

export const stops = (problem: Problem, job: string): boolean =>
  problem.severity === 'error' && (problem.job === undefined || problem.job === job);

/** Two neighbouring letters in the wrong order are one slip, though they take two edits. */
function slips(a: string, b: string): number {
  const edits = distance(a, b);
  return edits === 2 && [...a].sort().join('') === [...b].sort().join('') ? 1 : edits;
}

export function nearest(
  word: string,
  candidates: Iterable<string>,
  tolerance = Math.max(1, Math.floor(word.length / 3)),
): string | undefined {
  let best: string | undefined;
  let fewest = tolerance + 1;
  for (const candidate of candidates) {
    if (Math.abs(word.length - candidate.length) > fewest) continue;
    const count = slips(word.toLowerCase(), candidate.toLowerCase());
    if (count < fewest) [best, fewest] = [candidate, count];
  }
  return best;
}

export function listOf(words: readonly string[], joiner: 'and' | 'or', most = 12): string {
  const shown = words.length > most ? [...words.slice(0, most), `${words.length - most} more`] : words;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} ${joiner} ${shown.at(-1)}` : shown.join('');
}

/** `unknown step "x". Did you mean "y"?`, or else the choices, or else `wayOut`. */
export function unknown(kind: string, word: string, candidates: Iterable<string>, wayOut?: string): string {
  const choices = [...new Set(candidates)];
  const guess = nearest(word, choices);
  const fallback = wayOut ?? (choices.length > 0 ? `Use ${listOf(choices, 'or', 20)}.` : 'There are none.');
  return `unknown ${kind} "${word}". ${guess ? `Did you mean "${guess}"?` : fallback}`;
}

export const count = (number: number, noun: string): string =>
  `${String(number).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${number === 1 ? '' : 's'}`;
