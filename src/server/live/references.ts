import { areaText, cellName, contains } from '../../model/address';
import type { Ask, Block, Operation } from '../../model/api/live';
import { cellArea, cellsOf, plainBlock } from '../../model/cells/blocks';
import { Fault } from '../../model/problems';
import { followInCell, movesColumns, replacedCells } from '../../workbook/follow';
import { mentions, tableMeant } from '../../workbook/formula-syntax';
import { checkFormulasAndNames, nowhere, type PlacedFormula } from '../../workbook/lost-columns';
import { type Layout, sameName, type TableEdit, type TableInfo } from '../../workbook/port';
import { readBlocks } from './read';

/** What makes the formulas and names that point at a table follow an edit, and what puts them back. */
export interface References {
  follow: Operation[];
  restore: Operation[];
}

interface LiveFormula extends PlacedFormula {
  numberFormat: string;
  isProtected: boolean;
}

/** They give no value, and Excel looks after them. */
const EXCELS_OWN_NAME = /^(_xlnm\.|_xlfn\.|(Print_Area|Print_Titles|_FilterDatabase)$)/i;
/** Formulas below one another are entered together, up to this many. Even the longest then fit in a request. */
const TALLEST_BLOCK = 200;

/** Those that might point at the table. Its own count only if they stay. */
async function readFormulas(
  ask: Ask,
  edit: TableEdit,
  table: TableInfo,
  layout: Layout,
  signal: AbortSignal,
): Promise<LiveFormula[]> {
  const found: LiveFormula[] = [];
  const staysInTable = Boolean(edit.amendment) || table.hasTotals || edit.origins !== undefined;
  for (const { name: sheet } of layout.sheets) {
    const isInTable = (row: number, column: number) =>
      !staysInTable && sheet === table.sheet && contains(table.area, row, column);
    const { areas, isProtected } = await ask({ kind: 'formulaAreas', sheet }, signal);
    for (const area of areas) {
      if (isInTable(area.top, area.left) && isInTable(area.bottom, area.right)) continue;
      for await (const block of readBlocks(ask, sheet, area, { types: true, formulas: true }, signal)) {
        for (const { row, column, formula: text, code = 'General' } of cellsOf(block)) {
          if (text !== undefined && !isInTable(row, column) && (sheet === table.sheet || /[![]/.test(text)))
            found.push({ sheet, row, column, text, numberFormat: code, isProtected });
        }
      }
    }
  }
  return found.sort((a, b) => a.sheet.localeCompare(b.sheet) || a.column - b.column || a.row - b.row);
}

/** The formulas must be in order, column by column. */
function entering(formulas: LiveFormula[]): Operation[] {
  const operations: { do: 'enter'; sheet: string; block: Block }[] = [];
  for (const { sheet, row, column, text, numberFormat } of formulas) {
    const last = operations.at(-1);
    const goesOn = last?.sheet === sheet && last.block.area.left === column && last.block.area.bottom === row - 1;
    const open = goesOn && last.block.values.length < TALLEST_BLOCK ? last.block : undefined;
    const block = open ?? { ...plainBlock(cellArea(row, column), []), formats: [[]] };
    if (!open) operations.push({ do: 'enter', sheet, block });
    block.area.bottom = row;
    block.formulas[block.values.push(['']) - 1] = text;
    if (block.formats[0]?.at(-1)?.[1] !== numberFormat) block.formats[0]?.push([row, numberFormat]);
  }
  return operations;
}

/** A chart or slicer keeps to its place in the table, and an add-in cannot point it elsewhere. */
async function refuseMovingShown(ask: Ask, edit: TableEdit, table: TableInfo, signal: AbortSignal): Promise<void> {
  const moved = table.columns.filter((_, at) => edit.columns[at]?.was !== table.area.left + at);
  for (const { name, what } of await ask({ kind: 'shownNames' }, signal)) {
    if (moved.some((column) => sameName(column, name)))
      throw new Fault(
        `${what} shows the column "${name}" of ${table.name}, and cannot follow it while the workbook is open. Keep that column in its place, or close the workbook and run the job on its file.`,
      );
  }
}

/**
 * Excel takes a header that is typed over for a column renamed, and so would turn Sales[amount] into whichever column
 * comes to stand there. Such formulas are therefore entered again. Refuses an edit that one cannot follow.
 */
export async function findReferences(
  ask: Ask,
  edit: TableEdit,
  layout: Layout,
  signal: AbortSignal,
): Promise<References> {
  const table = edit.before;
  const isMoving = movesColumns(edit);
  if (!table || (!isMoving && areaText(table.area) === areaText(edit.area))) return { follow: [], restore: [] };
  const formulas = await readFormulas(ask, edit, table, layout, signal);
  const names = layout.names.filter(({ name }) => !EXCELS_OWN_NAME.test(name));
  if (isMoving) {
    checkFormulasAndNames(edit, formulas, { ...layout, names });
    await refuseMovingShown(ask, edit, table, signal);
  }
  const followed = (formula: PlacedFormula) => followInCell(formula, edit);
  const replaces = replacedCells(edit);
  const namesColumn = (formula: PlacedFormula) =>
    mentions(formula.text).some((each) => each.brackets && tableMeant(each, formula, layout)?.name === table.name);
  const isAffected = (formula: PlacedFormula) =>
    followed(formula) !== formula.text || ((isMoving || table.hasTotals) && namesColumn(formula));

  const affected = formulas.filter(
    (each) => !(each.sheet === edit.sheet && replaces(each.row, each.column)) && isAffected(each),
  );
  const locked = affected.find(({ isProtected }) => isProtected);
  if (locked && (isMoving || table.hasTotals))
    throw new Fault(
      `${cellName(locked.sheet, locked.row, locked.column)} must follow the columns of ${table.name}, and its sheet is protected. Unprotect it, or keep the columns in their order.`,
    );
  const cells = affected.filter(({ isProtected }) => !isProtected);
  const setNames = names
    .filter(({ formula }) => isAffected(nowhere(formula)))
    .map((name) => ({ do: 'setName' as const, ...name }));
  return {
    follow: [
      ...entering(cells.map((formula) => ({ ...formula, text: followed(formula) }))),
      ...setNames.map((each) => ({ ...each, formula: followed(nowhere(each.formula)) })),
    ],
    restore: [...entering(cells), ...setNames],
  };
}
