import { cellName, MAX_ROWS } from '../../model/address';
import type { Block, Operation } from '../../model/api/live';
import { type BlockCell, cellArea, cellsOf, plainBlock } from '../../model/cells/blocks';
import { Fault } from '../../model/problems';
import type { MovedRow } from '../../workbook/moved-cells';
import type { Survey, TableEdit } from '../../workbook/port';
import { runsIn } from '../../workbook/table-room';

/** Switching a Total Row off and on shifts the cells below it, and they would no longer be where the write has seen them. */
export function refuseCellsBelowTotals({ sheet, name, before }: TableEdit, survey: Survey): void {
  if (!before?.hasTotals) return;
  const { left, right, bottom } = before.area;
  for (let column = left; column <= right; column++) {
    const [run] = runsIn(survey, column, bottom + 2, MAX_ROWS);
    if (run)
      throw new Fault(
        `${cellName(sheet, Math.max(run.top, bottom + 2), column)} lies below the Total Row of ${name}, which cannot be moved while the workbook is open. Move that cell aside, or close the workbook.`,
      );
  }
}

/** Enters the old cells of these rows in their new places. `isBlank` says that a place holds nothing yet. */
export function enterMoved(moves: MovedRow[], oldCells: Block[], isBlank: (column: number) => boolean): Operation[] {
  const cells = new Map<string, BlockCell>();
  const wanted = new Set(moves.map(({ from }) => from));
  for (const block of moves.length > 0 ? oldCells : [])
    for (const cell of cellsOf(block)) if (wanted.has(cell.row)) cells.set(`${cell.row} ${cell.column}`, cell);
  return moves.flatMap(({ from, to, columns, follow }) =>
    columns.flatMap(({ was, number }): Operation[] => {
      const cell = cells.get(`${from} ${was}`);
      if (!cell) return isBlank(number) ? [] : [{ do: 'clear', what: 'Contents', area: cellArea(to, number) }];
      const block = plainBlock(cellArea(to, number), [[cell.value]]);
      if (cell.formula !== undefined) block.formulas[0] = follow(cell.formula);
      return [
        {
          do: 'enter',
          block: { ...block, errors: cell.isError ? [0] : [], formats: [[[to, cell.code ?? 'General']]] },
        },
      ];
    }),
  );
}
