import { numberIn, toText } from '../coerce';
import type { Frame } from '../frame';
import { type Matrix, matrixOf, needsExcel, type Value, Values } from '../values';
import { type SheetFunction, takes } from './call';
import { fromLibrary } from './library';

const headings = (table: Matrix): string[] =>
  Array.from({ length: table.columns }, (_, column) => toText(table.at(0, column)).toLowerCase());

/** To Excel, a plain text finds all that begin with it. Under any other heading than a column's, a criterion is a formula. */
function spelledOut(name: string, criteria: Matrix, table: Matrix, { world }: Frame): Matrix {
  const [known, asked] = [headings(table), headings(criteria)];
  return new Values(criteria.rows, criteria.columns, (row, column) => {
    const value = criteria.at(row, column);
    if (row === 0 || value === null) return value;
    if (!known.includes(asked[column] as string)) throw needsExcel(`${name} with a formula as a criterion`);
    const isPlain = typeof value === 'string' && /^[^=<>]/.test(value);
    return isPlain && numberIn(value, world.book.dates) === undefined ? `${value}*` : value;
  });
}

export const DATABASES: Record<string, SheetFunction> = Object.fromEntries(
  'DAVERAGE DCOUNT DCOUNTA DGET DMAX DMIN DPRODUCT DSTDEV DSTDEVP DSUM DVAR DVARP'
    .split(' ')
    .map((name) => [
      name,
      takes('rvr', ([table, field, criteria]: Value[], frame) =>
        fromLibrary(name)([table, field, spelledOut(name, matrixOf(criteria), matrixOf(table), frame)], frame),
      ),
    ]),
);
