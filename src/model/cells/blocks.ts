import { type Area, cellName, contains } from '../address';
import { type Block, CHUNK_BYTES, type LiveValue } from '../api/live';
import { Fault } from '../problems';
import { type FormatKind, kindOfCode } from './format-kinds';

const FIRST_CELLS = 5000;
/** What Excel sends for a cell beside its value: a number format and punctuation. */
const BYTES_BESIDE_VALUE = 20;

export const widthOf = (area: Area): number => area.right - area.left + 1;
export const heightOf = (area: Area): number => area.bottom - area.top + 1;

export const cellArea = (row: number, column: number): Area => ({ top: row, left: column, bottom: row, right: column });

export const plainBlock = (area: Area, values: LiveValue[][]): Block => ({
  area,
  values,
  formats: [],
  errors: [],
  formulas: {},
});

/** The part of a block that lies in an area, which it must overlap. */
export function clipped(block: Block, within: Area): Block {
  const { top, left } = block.area;
  const area = {
    top: Math.max(top, within.top),
    left: Math.max(left, within.left),
    bottom: Math.min(block.area.bottom, within.bottom),
    right: Math.min(block.area.right, within.right),
  };
  const across = <T>(line: T[]): T[] => line.slice(area.left - left, area.right - left + 1);
  const reindexed = (index: number): number[] => {
    const [row, column] = [top + Math.floor(index / widthOf(block.area)), left + (index % widthOf(block.area))];
    return contains(area, row, column) ? [(row - area.top) * widthOf(area) + column - area.left] : [];
  };
  return {
    area,
    values: block.values.slice(area.top - top, area.bottom - top + 1).map(across),
    formats: across(block.formats).map((changes) =>
      changes
        .filter(([row], at) => row <= area.bottom && (changes[at + 1]?.[0] ?? Infinity) > area.top)
        .map(([row, code]) => [Math.max(row, area.top), code]),
    ),
    errors: block.errors.flatMap(reindexed),
    formulas: Object.fromEntries(
      Object.entries(block.formulas).flatMap(([index, text]) => reindexed(Number(index)).map((at) => [at, text])),
    ),
  };
}

/** Reads an area from the top, in blocks that are sized by what the one before weighed. `read` gives null for too much. */
export async function* inBlocks(
  sheet: string,
  area: Area,
  read: (area: Area) => Promise<Block | null>,
): AsyncGenerator<Block> {
  let rows = Math.ceil(FIRST_CELLS / widthOf(area));
  for (let top = area.top; top <= area.bottom;) {
    const part = { ...area, top, bottom: Math.min(area.bottom, top + rows - 1) };
    const height = heightOf(part);
    const block = await read(part);
    if (!block && height === 1)
      throw new Fault(
        `the row at ${cellName(sheet, top, area.left)} holds more than Excel hands over at once. Read fewer columns.`,
      );
    if (!block) {
      rows = Math.ceil(height / 4);
      continue;
    }
    yield block;
    const bytes = JSON.stringify(block).length + BYTES_BESIDE_VALUE * height * widthOf(area);
    rows = Math.ceil((height * CHUNK_BYTES) / bytes);
    top += height;
  }
}

export interface BlockCell {
  row: number;
  column: number;
  value: LiveValue;
  /** The number format's code, and what it makes of the value. */
  code: string | undefined;
  format: FormatKind | undefined;
  isError: boolean;
  formula: string | undefined;
}

/** The cells that hold a value or a formula, row by row. */
export function* cellsOf({ area, values, formats, errors, formulas }: Block): Generator<BlockCell> {
  const changes = formats.map(
    (column) => new Map(column.map(([row, code]) => [row, { code, kind: kindOfCode(code) }])),
  );
  const current: ({ code: string; kind: FormatKind } | undefined)[] = [];
  const failed = new Set(errors);
  let index = 0;
  for (const [down, line] of values.entries()) {
    const row = area.top + down;
    for (let across = 0; across < line.length; across++, index++) {
      const [value = '', formula] = [line[across], formulas[index]];
      const format = changes[across]?.get(row) ?? current[across];
      current[across] = format;
      if (value === '' && formula === undefined) continue;
      const column = area.left + across;
      yield { row, column, value, code: format?.code, format: format?.kind, isError: failed.has(index), formula };
    }
  }
}
