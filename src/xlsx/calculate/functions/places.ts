import { translateFormulaToA1 } from '@borgar/fx/xlsx';
import { address } from '../../../model/address';
import { cellArea } from '../../../model/cells/blocks';
import { toBoolean } from '../coerce';
import { type Frame, inLineWith } from '../frame';
import { cellKey } from '../protocol';
import { reference } from '../references';
import {
  BAD_REFERENCE,
  BAD_VALUE,
  firstOf,
  isMany,
  matrixOf,
  paired,
  Range,
  rangeOf,
  type Single,
  Union,
  type Value,
  Values,
} from '../values';
import { type Form, type SheetFunction, takes } from './call';
import { fromLibrary } from './library';

const corner = ({ sheet, area }: Range) => ({ sheet: sheet.name, row: area.top, column: area.left });

/** An array formula of a fixed size stands in all its cells. */
function ownCells(frame: Frame): Range {
  const sheet = frame.world.sheet(frame.sheet);
  const { spill, reach } = sheet.formulas.get(cellKey(frame)) ?? {};
  return new Range(sheet, spill && !reach ? spill : cellArea(frame.row, frame.column));
}

/** ROW and COLUMN give all their numbers only where ranges are worked on whole. */
const numbering =
  (isDown: boolean): Form =>
  ([given], mode, compile) => {
    const expression = compile(given, mode);
    return (frame) => {
      const { area, rows, columns } = given ? rangeOf(expression(frame)) : ownCells(frame);
      if (mode === 'one') return isDown ? area.top : area.left;
      return isDown ? new Values(rows, 1, (row) => area.top + row) : new Values(1, columns, (_, at) => area.left + at);
    };
  };

export const NUMBERING: Record<string, Form> = { ROW: numbering(true), COLUMN: numbering(false) };

function index(all: [Value, number?, number?, number?]): Value {
  const [given, first = 0, second, area = 1] = all;
  const array = matrixOf(
    (given instanceof Union ? given.ranges : [matrixOf(given)])[Math.trunc(area) - 1] ?? BAD_REFERENCE,
  );
  if (all.length === 2 && array instanceof Range && array.rows > 1 && array.columns > 1) return BAD_REFERENCE;
  const isAcross = all.length === 2 && array.rows === 1;
  const [row, column] = (isAcross ? [0, first] : [first, second ?? 0]).map(Math.trunc) as [number, number];
  if (row < 0 || column < 0) return BAD_VALUE;
  if (row > array.rows || column > array.columns) return BAD_REFERENCE;
  return array.part(row ? row - 1 : 0, column ? column - 1 : 0, row ? 1 : array.rows, column ? 1 : array.columns);
}

/** A negative size reaches up or to the left. */
function offset([given, down = 0, across = 0, height, width]: [Value, number?, number?, number?, number?]): Value {
  const range = rangeOf(given);
  const [rows, columns] = [Math.trunc(height ?? range.rows), Math.trunc(width ?? range.columns)];
  if (rows === 0 || columns === 0) return BAD_REFERENCE;
  const [top, left] = [Math.trunc(down) + Math.min(0, rows + 1), Math.trunc(across) + Math.min(0, columns + 1)];
  return range.part(top, left, Math.abs(rows), Math.abs(columns));
}

function indirect(given: [string, Single?], frame: Frame): Value {
  const [written, isA1 = given.length < 2] = given;
  const text = toBoolean(isA1) ? written : translateFormulaToA1(written, address(frame.row, frame.column));
  const value = reference(text.trim(), true)?.({ ...frame, down: 0, across: 0, names: undefined });
  return value instanceof Range ? value : BAD_REFERENCE;
}

/** Of a range, N and T take the first cell alone, even in an array formula. */
const ofFirstCell = (name: string): SheetFunction =>
  takes('r', ([given]: Value[], frame) => {
    const convert = (value: Single) => firstOf(fromLibrary(name)([value], frame));
    return given instanceof Values
      ? paired([given], (row, column) => convert(given.at(row, column)))
      : convert(firstOf(given));
  });

/** The functions that care where cells are. */
export const PLACES: Record<string, SheetFunction> = {
  ROWS: takes('a', ([array]: Value[]) => matrixOf(array).rows),
  COLUMNS: takes('a', ([array]: Value[]) => matrixOf(array).columns),
  AREAS: takes('a', ([given]: Value[]) => (given instanceof Union ? given.ranges : [rangeOf(given)]).length),
  ISREF: takes('a', ([given]: Value[]) => given instanceof Range || given instanceof Union),
  ISFORMULA: takes('a', ([given]: Value[], { world }) => {
    const range = rangeOf(given);
    const { formulas } = world.sheet(range.sheet.name);
    return new Values(range.rows, range.columns, (row, column) =>
      formulas.has(cellKey(corner(range.part(row, column, 1, 1)))),
    );
  }),
  TYPE: takes('a', ([given]: Value[], frame) => (isMany(given) ? 64 : fromLibrary('TYPE')([firstOf(given)], frame))),
  N: ofFirstCell('N'),
  T: ofFirstCell('T'),
  INDEX: takes('an', index),
  OFFSET: { ...takes('rn', offset), givesRange: true },
  INDIRECT: { ...takes('tv', indirect), givesRange: true },
  SINGLE: takes('a', ([given]: Value[], frame) => (given instanceof Range ? inLineWith(given, frame) : firstOf(given))),
  ANCHORARRAY: takes('a', ([given]: Value[], { world }) => {
    const anchor = rangeOf(given);
    const spill = world.spillOf(corner(anchor));
    return spill ? new Range(anchor.sheet, spill) : BAD_REFERENCE;
  }),
};
