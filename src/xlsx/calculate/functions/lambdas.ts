import type { Node } from '../expression';
import {
  BAD_VALUE,
  CellError,
  firstOf,
  isMany,
  type Lambda,
  type Matrix,
  matrixOf,
  pairedAt,
  pairedShape,
  Range,
  type Single,
  type Value,
  Values,
} from '../values';
import { type Form, type SheetFunction, takes } from './call';

/** A parameter that may be left out is declared as `_xlop.x` and used as `_xlpm.x`. */
const nameOf = (node: Node): string =>
  node?.type === 'ReferenceIdentifier' ? node.value.toLowerCase().replace(/^_xlop\./, '_xlpm.') : '';

export const NAMING: Record<string, Form> = {
  LET(given, _, compile) {
    const body = compile(given.at(-1), 'all');
    const bindings = given.flatMap((node, at) =>
      at % 2 === 1 ? { name: nameOf(given[at - 1]), value: compile(node, 'all') } : [],
    );
    return (outer) => {
      const frame = { ...outer, names: new Map(outer.names) };
      for (const { name, value } of bindings) frame.names.set(name, value(frame));
      return body(frame);
    };
  },
  LAMBDA(given, _, compile) {
    const [parameters, body] = [given.slice(0, -1).map(nameOf), compile(given.at(-1), 'all')];
    return (frame) =>
      (...values: Value[]) => {
        const names = new Map(frame.names);
        for (const [at, name] of parameters.entries()) names.set(name, values[at]);
        return values.length > parameters.length ? BAD_VALUE : body({ ...frame, names });
      };
  },
};

function lambdaOf(value: Value): Lambda {
  if (typeof value !== 'function') throw BAD_VALUE;
  return value;
}

/** An array cannot hold arrays. */
const element = (value: Value): Single => (isMany(value) ? new CellError('#CALC!') : firstOf(value));

/** A range's cells are handed over as references. */
const itemAt = (matrix: Matrix, row: number, column: number): Value =>
  matrix instanceof Range ? matrix.part(row, column, 1, 1) : pairedAt(matrix, row, column);

export const WITH_LAMBDAS: Record<string, SheetFunction> = {
  ISOMITTED: takes('a', ([value]: Value[]) => value === undefined),
  MAP: takes('a', (given: Value[]) => {
    const [arrays, lambda] = [given.slice(0, -1).map(matrixOf), lambdaOf(given.at(-1))];
    const { rows, columns } = pairedShape(arrays);
    return new Values(rows, columns, (row, column) =>
      element(lambda(...arrays.map((array) => itemAt(array, row, column)))),
    );
  }),
  BYROW: takes('a', ([given, lambda]: Value[]) => {
    const array = matrixOf(given);
    return new Values(array.rows, 1, (row) => element(lambdaOf(lambda)(array.part(row, 0, 1, array.columns))));
  }),
  BYCOL: takes('a', ([given, lambda]: Value[]) => {
    const array = matrixOf(given);
    return new Values(1, array.columns, (_, column) => element(lambdaOf(lambda)(array.part(0, column, array.rows, 1))));
  }),
  MAKEARRAY: takes('nna', ([rows, columns, lambda]: [number, number, Value]) => {
    if (!(rows >= 1 && columns >= 1)) return BAD_VALUE;
    return new Values(Math.trunc(rows), Math.trunc(columns), (row, column) =>
      element(lambdaOf(lambda)(row + 1, column + 1)),
    );
  }),
  SCAN: takes('a', ([start, given, lambda]: Value[]) => {
    const array = matrixOf(given);
    let total = start;
    return new Values(array.rows, array.columns, (row, column) => {
      total = lambdaOf(lambda)(total ?? null, itemAt(array, row, column));
      return element(total);
    });
  }),
  REDUCE: takes('a', ([start, given, lambda]: Value[]) => {
    const array = matrixOf(given);
    let total = start;
    for (let row = 0; row < array.rows; row++)
      for (let column = 0; column < array.columns; column++) {
        const item = itemAt(array, row, column);
        total = total === undefined ? item : lambdaOf(lambda)(total, item);
      }
    return total;
  }),
};
