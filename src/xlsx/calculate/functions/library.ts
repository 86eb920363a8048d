import { DateSystem, LocaleType, type Nullable } from '@univerjs/core';
import {
  ALL_IMPLEMENTED_FUNCTIONS,
  ArrayValueObject,
  type BaseFunction,
  type BaseValueObject,
  BooleanValueObject,
  type ErrorType,
  ErrorValueObject,
  NullValueObject,
  NumberValueObject,
  StringValueObject,
} from '@univerjs/engine-formula';
import { MAX_COLUMNS, MAX_ROWS } from '../../../model/address';
import { FROM_1904 } from '../../../model/cells/serial-dates';
import type { Frame } from '../frame';
import { isLong } from '../range-cache';
import {
  CellError,
  finite,
  firstOf,
  Matrix,
  needsExcel,
  refuseExcess,
  type Single,
  Union,
  type Value,
  Values,
} from '../values';
import type { SheetFunction } from './call';
import { defaultsOf, LEFT_OUT, parametersOf } from './parameters';

// Univer's functions, without its interpreter, which takes one cell of a range where Excel takes all, as in SUM(ABS(IF(x, A1:A9))).

function singleObject(value: Single): BaseValueObject {
  if (typeof value === 'number') return new NumberValueObject(value);
  if (typeof value === 'string') return new StringValueObject(value);
  if (typeof value === 'boolean') return BooleanValueObject.create(value);
  return value ? ErrorValueObject.create(value.code as ErrorType) : NullValueObject.create();
}

function rowsOf(matrix: Matrix): BaseValueObject[][] {
  refuseExcess(matrix.rows, matrix.columns);
  const rows = Array.from({ length: matrix.distinctRows }, (_, row) =>
    Array.from({ length: matrix.columns }, (_, column) => singleObject(matrix.at(row, column))),
  );
  while (rows.length < matrix.rows) rows.push(rows.at(-1) as BaseValueObject[]);
  return rows;
}

function objectOf(value: Value, name: string, { world }: Frame): BaseValueObject {
  if (value instanceof Union) throw needsExcel(`${name} over several ranges as one`);
  if (!(value instanceof Matrix)) return singleObject(firstOf(value));
  const make = () => rowsOf(value);
  const rows = isLong(value) ? world.cache.of(`objects ${value.key}`, make, () => value.rows * value.columns) : make();
  return ArrayValueObject.create({
    calculateValueList: [...rows],
    rowCount: value.rows,
    columnCount: value.columns,
    unitId: '',
    sheetId: '',
    row: -1,
    column: -1,
  });
}

function singleOf(object: Nullable<BaseValueObject>): Single {
  if (!object || object.isNull()) return null;
  if (object.isArray()) return singleOf((object as ArrayValueObject).get(0, 0));
  const value = object.getValue();
  if (object.isError()) return new CellError(String(value));
  return typeof value === 'number' ? finite(value) : value;
}

function resultOf(object: BaseValueObject): Value {
  if (!(object instanceof ArrayValueObject)) return singleOf(object);
  const [rows, columns] = [object.getRowCount(), object.getColumnCount()];
  if (rows * columns === 0) return new CellError('#CALC!');
  if (rows * columns === 1) return singleOf(object);
  return new Values(rows, columns, (row, column) => singleOf(object.get(row, column)));
}

function adapted(name: string, make: () => BaseFunction): SheetFunction {
  const defaults = defaultsOf(name);
  let executor: BaseFunction | undefined;
  return {
    parameters: parametersOf(name),
    call(given, frame) {
      executor ??= make();
      const { minParams, maxParams } = executor;
      if (given.length < minParams || (maxParams >= 0 && given.length > maxParams))
        throw needsExcel(`${name} with ${given.length} arguments`);
      const dates = frame.world.book.dates === FROM_1904 ? DateSystem.Date1904 : DateSystem.Date1900;
      const objects = given.map((value, at) =>
        objectOf(value === undefined ? defaults[at] : value, name, frame).withDateSystem(dates),
      );
      executor.setDateSystem(dates);
      executor.setLocale(LocaleType.EN_US);
      executor.setRefInfo('', '', 0, 0, 1, 1);
      executor.setSheetRowColumnCount(MAX_ROWS, MAX_COLUMNS);
      return resultOf(executor.calculate(...objects) as BaseValueObject);
    },
  };
}

export const LIBRARY = new Map(
  ALL_IMPLEMENTED_FUNCTIONS.flatMap(([Executor, name]) =>
    LEFT_OUT.has(String(name)) ? [] : [[String(name), adapted(String(name), () => new Executor(name))] as const],
  ),
);

export const fromLibrary = (name: string): SheetFunction['call'] => (LIBRARY.get(name) as SheetFunction).call;
