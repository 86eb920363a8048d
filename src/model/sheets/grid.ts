import { keyword } from '../keywords';
import type { Scalar } from '../value';

export interface FromFormula {
  formula?: string;
  /** Its value hangs on TODAY() or NOW(), in it or in another cell. Only a file tells. */
  usesClock?: boolean;
}

/** A cell that is not blank. An `error` holds `#N/A` or the like; a `stale` one says why its value cannot be used. */
export type Cell = (Scalar | { type: 'error' | 'stale'; text: string }) & FromFormula;

/** A worksheet's cells, from a file or from Excel: by row number, then by column number, both in order. */
export interface Grid {
  name: string;
  rows: Map<number, Map<number, Cell>>;
}

export const SHEET_KINDS = ['Jobs', 'Steps', 'Variables', 'Schedules'] as const;
export type SheetKind = (typeof SHEET_KINDS)[number];

/** Which of a workbook's sheets hold its definitions. */
export function findDefinitionSheets(names: string[]): Map<SheetKind, string> {
  const find = (wanted: string) => names.find((name) => keyword(name) === keyword(wanted));
  const prefix = find('etl_Steps') ? 'etl_' : '';
  if (!find(`${prefix}Steps`)) return new Map();
  return new Map(
    SHEET_KINDS.flatMap((kind) => {
      const name = find(prefix + kind);
      return name ? [[kind, name] as const] : [];
    }),
  );
}

export const inOrder = <Item>(items: Map<number, Item>): [number, Item][] => [...items].sort(([a], [b]) => a - b);

/** All that a sheet has from one row to another. */
export interface GridRows extends Grid {
  top: number;
  bottom: number;
}

export function withRows(grids: Grid[], { name, top, bottom, rows }: GridRows): Grid[] {
  return grids.map((grid) => {
    if (grid.name !== name) return grid;
    const others = [...grid.rows].filter(([row]) => row < top || row > bottom);
    return { name, rows: new Map(inOrder(new Map([...others, ...rows]))) };
  });
}

/** A formula is the same if its text is, or else its value, as Excel and a file spell some functions differently. */
function isSameCell(one: Cell, other: Cell | undefined): boolean {
  const hasSameFormula = one.formula !== undefined && one.formula === other?.formula;
  return hasSameFormula || one.text.replaceAll('\r', '').trim() === (other?.text.replaceAll('\r', '').trim() ?? '');
}

export function haveSameCells(some: Grid[], others: Grid[]): boolean {
  const isWithin = (grids: Grid[], outer: Grid[]) =>
    grids.every(({ name, rows }) => {
      const counterpart = outer.find((grid) => grid.name === name)?.rows;
      return [...rows].every(([row, cells]) =>
        [...cells].every(([column, cell]) => isSameCell(cell, counterpart?.get(row)?.get(column))),
      );
    });
  return isWithin(some, others) && isWithin(others, some);
}

export const cellsIn = (grids: Grid[]): Cell[] =>
  grids.flatMap(({ rows }) => [...rows.values()].flatMap((cells) => [...cells.values()]));

/** What stays of a formula when rows are inserted, and whether Excel or a file spells it. */
export const formulaEssence = (formula: string): string =>
  formula.replace(/("[^"]*")|\$?\b[A-Z]{1,3}\$?\d+\b(?![(!])|_xl[a-z]{2}\./g, '$1');

/** `pick` is given each cell with a formula, and the cell in its place in `others` if that has the same one. */
export function withValuesFrom(grids: Grid[], others: Grid[], pick: (own: Cell, other?: Cell) => Cell): Grid[] {
  return grids.map(({ name, rows }) => {
    const counterpart = others.find((grid) => grid.name === name)?.rows;
    const picked = (own: Cell, other: Cell | undefined) =>
      own.formula === undefined
        ? own
        : pick(own, formulaEssence(own.formula) === formulaEssence(other?.formula ?? ' ') ? other : undefined);
    const withPicks = (row: number, cells: Map<number, Cell>) =>
      new Map([...cells].map(([column, cell]) => [column, picked(cell, counterpart?.get(row)?.get(column))]));
    return { name, rows: new Map([...rows].map(([row, cells]) => [row, withPicks(row, cells)])) };
  });
}
