import { type Area, cellName } from '../../model/address';
import { type CellRun, type Cells, cellRun, Kind } from '../cells';
import { decimalType, MOST_EXACT_DECIMALS } from '../table';
import { loadCells } from './append';
import { EDGE_ROWS, findClosing, keepsEveryRow, logRepeatedHeaders, openingRows } from './extra-rows';
import { chosenRows, columnNames, emptySource, findHeader, HEADER_SEARCH_ROWS, type TopRow } from './header';
import { refuseTooSparse } from './limits';
import { warnOfErrorCells, warnOfMergedCells, warnOfSwappedDates } from './sheet-doubts';
import type { Reading, Source, TextHints } from './source';
import { withoutTotals } from './totals';

export interface SheetCells {
  cells: Cells;
  area: Area;
  /** The area is a table or a range, so its first row is the header whatever it looks like. */
  startsAtHeader: boolean;
  file: string;
  /** Messages name the file too, as it is not the workbook that is being run. */
  isOtherFile: boolean;
}

/** The narrowest type that gives back every number exactly as the sheet holds it. */
function numberType(values: Float64Array): string {
  let scale = 0;
  let factor = 1;
  let largest = 0;
  for (let at = 0; at < values.length; at++) {
    const value = values[at] as number;
    largest = Math.max(largest, Math.abs(value));
    for (; Math.round(value * factor) / factor !== value; factor *= 10) {
      if (++scale > MOST_EXACT_DECIMALS) return 'DOUBLE';
    }
  }
  if (scale === 0) return Number.isSafeInteger(largest) ? 'BIGINT' : 'DOUBLE';
  return largest * factor < 1e15 ? decimalType(scale) : 'DOUBLE';
}

function typeColumn({ kinds, values }: CellRun): { type: string; hints?: TextHints } {
  const has = (kind: Kind) => kinds.includes(kind);
  const present = Object.values(Kind).filter((kind) => kind !== Kind.blank && has(kind));
  const only = (...allowed: Kind[]) => present.length > 0 && present.every((kind) => allowed.includes(kind));
  if (only(Kind.number)) return { type: numberType(values) };
  if (only(Kind.boolean)) return { type: 'BOOLEAN' };
  if (only(Kind.date)) return { type: 'DATE' };
  if (only(Kind.date, Kind.datetime)) return { type: 'TIMESTAMP' };
  if (only(Kind.time)) return { type: 'TIME' };
  const hasFractions =
    has(Kind.number) && values.some((value, at) => kinds[at] === Kind.number && String(value).includes('.'));
  const isLiteral = has(Kind.literal) && only(Kind.literal, Kind.text);
  return {
    type: 'VARCHAR',
    hints: {
      notNumbers: isLiteral,
      notDates: isLiteral,
      isFormattedAsText: isLiteral,
      hasFractions,
      isEmpty: present.length === 0,
    },
  };
}

function range(first: number, last: number): number[] {
  const numbers = new Array<number>(Math.max(0, last - first + 1));
  for (let at = 0; at < numbers.length; at++) numbers[at] = first + at;
  return numbers;
}

/** Filters in place, as each copy of a full sheet's row indexes takes tens of megabytes while it grows. */
function keep(rows: number[], isKept: (index: number, at: number) => boolean): number[] {
  let kept = 0;
  for (const [at, index] of rows.entries()) if (isKept(index, at)) rows[kept++] = index;
  rows.length = kept;
  return rows;
}

/** A text cell's first byte, which settles most questions without the cost of a string. Undefined for other cells. */
function firstByte(cells: Cells, index: number, column: number): number | undefined {
  const own = cells.columns[column];
  if (!own || own.kind(index) < Kind.text) return undefined;
  const reference = own.value(index);
  const { bytes, offsets } = reference < 0 ? cells.own : cells.shared;
  return bytes[offsets[reference < 0 ? ~reference : reference] as number];
}

/** Of the rows below a header, those that are data, and the index of a closing Total row. */
function dataRows(
  cells: Cells,
  below: number[],
  header: TopRow,
  label: string,
  reading: Reading,
): { rows: number[]; total?: number } {
  if (keepsEveryRow(reading)) return { rows: below };
  const headings = [...header.cells];
  const [firstColumn = 0, firstHeading = ''] = headings[0] ?? [];
  const [start] = Buffer.from(firstHeading);
  const repeatsHeader = (index: number) =>
    firstByte(cells, index, firstColumn) === start &&
    headings.every(([column, text]) => cells.scalar(index, column)?.text === text);
  const all = below.length;
  const rows = headings.length > 1 ? keep(below, (index) => !repeatsHeader(index)) : below;
  logRepeatedHeaders(all - rows.length, label, reading);
  const columns = cells.columnNumbers();
  const texts = (index: number) => columns.map((column) => cells.scalar(index, column)?.text ?? '');
  const place = (index = 0) => `row ${cells.rowNumbers[index]} of ${label}`;
  const last = rows.slice(-EDGE_ROWS);
  const closing = findClosing(last.map(texts), (at) => place(last[at]), reading);
  const end = rows.length - closing.rows;
  const opening = openingRows(rows.slice(0, Math.min(end, EDGE_ROWS)).map(texts), place(rows[0]), reading);
  const total = closing.total && rows[end];
  return { rows: keep(rows, (_, at) => at >= opening && at < end), total };
}

export async function sheetSource(
  { cells, area, startsAtHeader, file, isOtherFile }: SheetCells,
  reading: Reading,
): Promise<Source> {
  const { settings } = reading;
  const inFile = isOtherFile ? ` in ${file}` : '';
  const label = `the sheet ${cells.sheet}${inFile}`;
  const rowNumber = (index: number) => cells.rowNumbers[index] ?? 0;
  let numbers = cells.columnNumbers();
  const textsOf = (index: number): TopRow => ({
    number: rowNumber(index),
    cells: new Map(
      numbers
        .map((column): [number, string] => [column, cells.scalar(index, column)?.text ?? ''])
        .filter(([, text]) => text.trim()),
    ),
  });

  // People clear a cell with the space bar.
  const isFilled = (index: number, column: number) => {
    const kind = cells.kind(index, column);
    if (kind < Kind.text || settings.header === 'no') return kind !== Kind.blank;
    const byte = firstByte(cells, index, column) ?? 0;
    return (byte > 0x20 && byte < 0x7f) || cells.scalar(index, column)?.text.trim() !== '';
  };

  const refuseSparse = (rows: number) => refuseTooSparse(rows, numbers.length, cells.size, label);
  refuseSparse(cells.rowNumbers.length);
  let rows = keep(range(0, cells.rowNumbers.length - 1), (index) => numbers.some((column) => isFilled(index, column)));
  if (rows.length === 0) throw emptySource(label);
  const chosen = chosenRows(reading);
  const candidates = chosen
    ? rows.filter((index) => rowNumber(index) >= chosen[0] && rowNumber(index) <= chosen[1])
    : rows.slice(0, startsAtHeader ? 1 : HEADER_SEARCH_ROWS);
  const header = findHeader(
    candidates.map(textsOf).filter((row) => row.cells.size > 0),
    label,
    reading,
  );
  let total: number | undefined;
  if (header) {
    const below = keep(rows, (index) => rowNumber(index) > header.number);
    ({ rows, total } = dataRows(cells, below, header, label, reading));
    numbers = numbers.filter((column) => header.cells.has(column) || rows.some((index) => isFilled(index, column)));
  } else {
    const indexes = new Map(rows.map((index) => [rowNumber(index), index]));
    rows = range(area.top, rowNumber(rows.at(-1) ?? 0)).map((number) => indexes.get(number) ?? -1);
    numbers = range(
      area.left,
      numbers.findLast((column) => rows.some((index) => cells.kind(index, column) !== Kind.blank)) ?? 0,
    );
  }

  refuseSparse(rows.length);

  const locate = (row: number, column: number) =>
    cellName(cells.sheet, rowNumber(rows[row] ?? 0), numbers[column] ?? 1) + inFile;
  const names = columnNames(numbers.map((number) => ({ number, header: header?.cells.get(number) })));
  const span = { first: rowNumber(rows[0] ?? 0), last: rowNumber(rows.at(-1) ?? 0) };
  if (header) warnOfMergedCells(cells, new Map(numbers.map((number, at) => [number, names[at] ?? ''])), span, reading);
  const room = cellRun(rows.length);
  const columns = numbers.map((number, position) => {
    const run = cells.gather(number, rows, room);
    const { type, hints } = typeColumn(run);
    if (hints) {
      const column = {
        ...run,
        name: names[position] ?? '',
        text: (at: number) => cells.scalar(rows[at] ?? 0, number)?.text ?? '',
        locate: (at: number) => locate(at, position),
      };
      hints.hasErrorCells = warnOfErrorCells(column, reading);
      warnOfSwappedDates(column, reading);
    }
    for (let at = 0; type === 'VARCHAR' && at < rows.length; at++) {
      const kind = run.kinds[at] as Kind;
      if (kind === Kind.blank || kind >= Kind.text) continue;
      const text = cells.scalar(rows[at] as number, number)?.text ?? '';
      const spelled = kind === Kind.number ? text.replace('.', settings.decimal ?? '.') : text;
      cells.columns[number]?.set(rows[at] as number, Kind.text, ~cells.own.add(spelled));
    }
    return { name: names[position] ?? '', type, hints, number };
  });
  const source = {
    label: file,
    dialect: 'sheet',
    table: await loadCells(reading.tables, cells, columns, rows),
    hints: columns.map(({ hints }) => hints),
    locate,
  };
  const closing = total === undefined ? undefined : numbers.map((number) => cells.scalar(total, number)?.text ?? '');
  cells.own.release();
  return withoutTotals(source, closing, label, reading);
}
