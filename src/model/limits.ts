import { cellName } from './address';
import { count, Fault } from './problems';
import type { Grid } from './sheets/grid';
import { isScalar, type Value } from './value';

/** Far above real use. They keep a slip, or a sheet of data taken for definitions, from using up time or memory. */
export const MOST = {
  rows: 25_000,
  /** Excel's own. */
  cellLength: 32_767,
  jobs: 1000,
  /** Each step that reads a file or a service is compared with each that writes one. */
  stepsInJob: 3000,
  blockDepth: 50,
  variableDepth: 100,
  expansion: 10_000_000,
};

/** `rows` are the numbers of a definition sheet's filled rows. */
export function refuseLongSheet(sheet: string, rows: ArrayLike<number>): void {
  const excess = rows[MOST.rows];
  if (excess !== undefined)
    throw new Fault(
      `a definition sheet may have ${count(MOST.rows, 'row')}. Split the workbook, or if this sheet is your own data, name the definition sheets etl_Steps, etl_Variables and so on.`,
      { cell: cellName(sheet, excess, 1) },
    );
}

export function refuseLargeGrid({ name, rows }: Grid): void {
  refuseLongSheet(name, [...rows.keys()]);
  for (const [row, cells] of rows) {
    for (const [column, { text }] of cells) {
      if (text.length > MOST.cellLength)
        throw new Fault(
          `the cell has more than the ${count(MOST.cellLength, 'character')} that Excel allows. Shorten it.`,
          {
            cell: cellName(name, row, column),
          },
        );
    }
  }
}

/** A block's key takes far more memory than its characters do. */
const KEY_SIZE = 100;

function sizeOf(value: Value): number {
  if (value === null || isScalar(value)) return value?.text.length ?? 0;
  const [items, each] = value.type === 'list' ? [value.items, 1] : [[...value.entries.values()], KEY_SIZE];
  return items.reduce((size, item) => size + each + sizeOf(item), 0);
}

/** Adds up what variables expand to, since each can double the last. */
export class Expansion {
  private size = 0;

  add(value: Value): Value {
    const size = this.size + sizeOf(value);
    if (size > MOST.expansion)
      throw new Fault(
        `the variables here expand to more than ${count(MOST.expansion, 'character')}. Repeat them less, or pass so much as a step's result.`,
      );
    this.size = size;
    return value;
  }
}
