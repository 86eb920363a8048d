import { hasFailed, isOver, type RunReport } from '../model/events';
import type { Problem } from '../model/problems';
import { problemLine } from './terminal/lines';

export const EXIT = { success: 0, failed: 1, invalid: 2, waiting: 3 } as const;

/** How a command ended. With --json, all but the exit code is printed as one document. */
export interface Outcome {
  exit: (typeof EXIT)[keyof typeof EXIT];
  problems?: Problem[];
  runs?: object[];
  [more: string]: unknown;
}

export function exitAfter(runs: RunReport[]): Outcome['exit'] {
  if (runs.some(hasFailed)) return EXIT.failed;
  return runs.every(isOver) ? EXIT.success : EXIT.waiting;
}

/** Prints each problem once, though several jobs may share it. */
export function printProblems(problems: Problem[]): void {
  for (const line of new Set(problems.map(problemLine))) console.error(line);
}

export function printJson({ exit: _, problems = [], runs = [], ...more }: Outcome): void {
  const distinct = new Map(
    problems.map(({ cell, severity, message }) => [`${cell} ${message}`, { cell, severity, message }]),
  );
  console.log(JSON.stringify({ problems: [...distinct.values()], runs, ...more }, null, 2));
}
