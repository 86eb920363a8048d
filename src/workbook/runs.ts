import { shifted } from './formula-syntax';
import type { Run } from './port';

function continues(run: Run, row: number, formula: Run['formula']): boolean {
  if (run.bottom !== row - 1) return false;
  if (!run.formula || !formula) return !run.formula && !formula;
  return shifted(run.formula.text, row - run.top, 0) === formula.text;
}

/** Gathers a sheet's filled cells, given from the top, into runs. */
export class Runs {
  readonly byColumn = new Map<number, Run[]>();
  private readonly latest: Run[] = [];

  add(row: number, column: number, formula: Run['formula']): void {
    const run = this.latest[column];
    if (run && continues(run, row, formula)) {
      run.bottom = row;
      return;
    }
    this.latest[column] = { top: row, bottom: row, formula };
    this.byColumn.getOrInsertComputed(column, () => []).push(this.latest[column]);
  }
}
