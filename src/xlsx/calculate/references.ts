import { parseA1Ref, parseStructRef, type RangeA1, type ReferenceStructXlsx } from '@borgar/fx/xlsx';
import { type Area, enclosing, MAX_COLUMNS, MAX_ROWS, overlaps } from '../../model/address';
import { decodeEscapes } from '../../workbook/escapes';
import { tableMeant } from '../../workbook/formula-syntax';
import { sameName, type TableInfo } from '../../workbook/port';
import { sheetsMeant } from '../formulas/precedents';
import type { Expression, Frame } from './frame';
import { BAD_REFERENCE, BAD_VALUE, CellError, needsExcel, Range, rangeOf, Union, type Value } from './values';

const UNKNOWN_NAME = new CellError('#NAME?');

/** An end that is left open, as in `A:A`, is the sheet's. One that is moved past the edge comes round, as in a name. */
function movedArea(range: RangeA1, { down, across }: Frame): Area {
  const moved = (at: number | null | undefined, isFixed: boolean | null | undefined, by: number, most: number) =>
    at == null ? undefined : ((at + (isFixed ? 0 : by) + most) % most) + 1;
  const top = moved(range.top, range.$top, down, MAX_ROWS) ?? 1;
  const bottom = moved(range.bottom, range.$bottom, down, MAX_ROWS) ?? MAX_ROWS;
  const left = moved(range.left, range.$left, across, MAX_COLUMNS) ?? 1;
  const right = moved(range.right, range.$right, across, MAX_COLUMNS) ?? MAX_COLUMNS;
  return {
    top: Math.min(top, bottom),
    bottom: Math.max(top, bottom),
    left: Math.min(left, right),
    right: Math.max(left, right),
  };
}

function cells(range: RangeA1, written: string | undefined): Expression {
  if (range.trim) return refusing('a range with a dot');
  let sheets: string[] | undefined;
  return (frame) => {
    const { world } = frame;
    const area = movedArea(range, frame);
    if (!written) return new Range(world.sheet(frame.sheet), area);
    sheets ??= sheetsMeant(written, frame.sheet, world.book);
    const ranges = sheets.map((sheet) => new Range(world.sheet(sheet), area));
    return ranges.length > 1 ? new Union(ranges) : (ranges[0] ?? BAD_REFERENCE);
  };
}

function rowsOf({ area, hasHeader, hasTotals }: TableInfo, section: string, row: number): [number, number] {
  const [first, last] = [area.top + Number(hasHeader), area.bottom - Number(hasTotals)];
  if (section === 'all') return [area.top, area.bottom];
  if (section === 'data') return [first, last];
  if (section === 'headers' && hasHeader) return [area.top, area.top];
  if (section === 'totals' && hasTotals) return [area.bottom, area.bottom];
  if (section !== 'this row') return [first, first - 1];
  if (row < first || row > last) throw BAD_VALUE;
  return [row, row];
}

function tableCells(
  { table: name, columns = [], sections = [] }: ReferenceStructXlsx,
  mayBeMissing = false,
): Expression {
  let found: { table: TableInfo; left: number; right: number } | undefined;
  return (frame) => {
    const { world, row } = frame;
    if (!found || !name) {
      const table = tableMeant({ name }, frame, world.book);
      const at = columns.map(
        (wanted) => table?.columns.findIndex((each) => sameName(each, decodeEscapes(wanted))) ?? -1,
      );
      // Excel saves a reference to what is gone as #REF!, so this one is spelled in a way that is not understood here.
      if (table && at.includes(-1) && !mayBeMissing)
        throw needsExcel(`a column that ${table.name} does not have, ${columns[at.indexOf(-1)]}`);
      if (!table || at.includes(-1)) return BAD_REFERENCE;
      const ends = (at.length > 0 ? at : [0, table.columns.length - 1]).map((each) => table.area.left + each);
      found = { table, left: Math.min(...ends), right: Math.max(...ends) };
    }
    const { table, left, right } = found;
    const rows = (sections.length > 0 ? sections : ['data'])
      .map((section) => rowsOf(table, section, row))
      .filter(([top, bottom]) => top <= bottom)
      .flat();
    if (rows.length === 0) return BAD_REFERENCE;
    return new Range(world.sheet(table.sheet), { top: Math.min(...rows), bottom: Math.max(...rows), left, right });
  };
}

/** Undefined if no LET, LAMBDA, defined name or table has the name. */
export function named(name: string, sheet: string | undefined, frame: Frame): { value: Value } | undefined {
  const { world, names } = frame;
  if (!sheet && names?.has(name.toLowerCase())) return { value: names.get(name.toLowerCase()) };
  const alike = world.book.namesCalled(name);
  const defined =
    alike.find((each) => each.sheet && sameName(each.sheet, sheet ?? frame.sheet)) ?? alike.find((each) => !each.sheet);
  if (defined) return { value: world.evaluateName(defined.formula, frame) };
  const isTable = world.book.tables.some((table) => sameName(table.name, name));
  return isTable ? { value: tableCells({ table: name })(frame) } : undefined;
}

export const refusing =
  (what: string): Expression =>
  () => {
    throw needsExcel(what);
  };

/** A range, a table's columns or a name. Undefined if the text is none of them. INDIRECT's may name what is missing. */
export function reference(text: string, mayBeMissing = false): Expression | undefined {
  const parsed = text.endsWith(']') ? parseStructRef(text) : parseA1Ref(text);
  if (!parsed) return undefined;
  if (parsed.workbookName && parsed.workbookName !== '0') return refusing('a link to another workbook');
  const sheet = parsed.sheetName || undefined;
  if ('range' in parsed) return cells(parsed.range, sheet);
  if (!('name' in parsed)) return tableCells(parsed, mayBeMissing);
  return (frame) => (named(parsed.name, sheet, frame) ?? { value: UNKNOWN_NAME }).value;
}

function onOneSheet(left: Value, right: Value, combine: (one: Area, other: Area) => Area): Range {
  if (left instanceof Union || right instanceof Union) throw needsExcel('the overlap of a list of ranges');
  const [one, other] = [rangeOf(left), rangeOf(right)];
  if (one.sheet !== other.sheet) throw BAD_VALUE;
  return new Range(one.sheet, combine(one.area, other.area));
}

function overlap(one: Area, other: Area): Area {
  if (!overlaps(one, other)) throw new CellError('#NULL!');
  return {
    top: Math.max(one.top, other.top),
    left: Math.max(one.left, other.left),
    bottom: Math.min(one.bottom, other.bottom),
    right: Math.min(one.right, other.right),
  };
}

export const RANGE_OPERATORS: Record<string, (left: Value, right: Value) => Value> = {
  ':': (left, right) => onOneSheet(left, right, enclosing),
  ' ': (left, right) => onOneSheet(left, right, overlap),
  ',': (...both) => new Union(both.flatMap((each) => (each instanceof Union ? each.ranges : rangeOf(each)))),
};
