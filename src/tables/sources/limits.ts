import { count, Fault } from '../../model/problems';

export const MOST_COLUMNS = 5000;
/** A table takes room for its empty cells too. Up to this many cells, that does not matter. */
const MOST_SPARSE_CELLS = 20_000_000;
const MOST_CELLS_PER_VALUE = 50;

export function refuseTooWide(columns: number, label: string, wayOut: string): void {
  if (columns > MOST_COLUMNS) throw new Fault(`${label} has over ${count(MOST_COLUMNS, 'column')}. ${wayOut}`);
}

export function refuseTooSparse(rows: number, columns: number, values: number, label: string): void {
  if (rows * columns <= Math.max(MOST_SPARSE_CELLS, values * MOST_CELLS_PER_VALUE)) return;
  throw new Fault(
    `${label} would make ${count(rows, 'row')} or more of ${count(columns, 'column')}, nearly all empty. Remove the stray values or columns, or read only a part.`,
  );
}
