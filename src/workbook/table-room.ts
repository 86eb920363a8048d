import { type Area, areaText, cellName, contains, MAX_COLUMNS, MAX_ROWS, overlaps } from '../model/address';
import { count, Fault } from '../model/problems';
import type { SheetColumn } from './columns';
import { refuseHiddenHeader } from './find-cells';
import type { Target } from './find-target';
import {
  type EditColumn,
  type Layout,
  type Run,
  type Survey,
  sameName,
  type TableEdit,
  type TableInfo,
  withTotals,
} from './port';

export const runsIn = (survey: Survey, column: number, top: number, bottom: number): Run[] =>
  (survey.runs.get(column) ?? []).filter((run) => run.bottom >= top && run.top <= bottom);

/** The table without its Total Row. */
export const bodyOf = (table: TableInfo): TableInfo => ({
  ...table,
  area: { ...table.area, bottom: table.area.bottom - Number(table.hasTotals) },
});

const isIn = (result: SheetColumn[], name: string): boolean => result.some((column) => sameName(column.name, name));

/** The last row that holds anything but the formulas that fill the user's columns, or else the header's. */
export function lastFilledRow({ area, columns }: TableInfo, result: SheetColumn[], survey: Survey): number {
  return columns.reduce((last, name, at) => {
    const runs = runsIn(survey, area.left + at, area.top + 1, area.bottom);
    const isFilling = ({ formula, top, bottom }: Run) => formula && (top <= area.top + 1 || top < bottom);
    const run = isIn(result, name) ? runs.at(-1) : runs.findLast((each) => !isFilling(each));
    return Math.max(last, Math.min(run?.bottom ?? 0, area.bottom));
  }, area.top);
}

/** A table that is read and written back brings the values of its own formulas along. */
export function refuseCalculated(table: TableInfo, result: SheetColumn[], survey: Survey): void {
  const { sheet, area, columns, formulas, written } = table;
  for (const [at, name] of columns.entries()) {
    if (written.has(name.toLowerCase())) continue;
    const run = runsIn(survey, area.left + at, area.top + 1, area.bottom).find(
      ({ formula, top, bottom }) => formula && (formulas[at] || top < Math.min(bottom, area.bottom)),
    );
    if (run && isIn(result, name))
      throw new Fault(
        `${cellName(sheet, run.top, area.left + at)} holds the formula of your column "${name}", which the result has too. Leave that column out of the result, or clear its formulas.`,
      );
  }
}

function firstInTheWay(
  area: Area,
  before: Area | undefined,
  survey: Survey,
): { row: number; column: number } | undefined {
  const found = [...survey.runs.keys()]
    .filter((column) => column >= area.left && column <= area.right)
    .flatMap((column) => {
      const top = before && contains(before, area.top, column) ? before.bottom + 1 : area.top;
      const [run] = top <= area.bottom ? runsIn(survey, column, top, area.bottom) : [];
      return run ? [{ row: Math.max(run.top, top), column }] : [];
    });
  return found.sort((a, b) => a.row - b.row || a.column - b.column)[0];
}

function checkRoom({ sheet, table }: Target, area: Area, layout: Layout, survey: Survey): void {
  const needs = `The table needs ${areaText(area)}`;
  const tables = layout.tables.filter((other) => other.sheet === sheet && other.name !== table?.name);
  const obstacles = [
    ...tables.map((other) => ({ area: other.area, what: `the table ${other.name}` })),
    ...survey.obstacles,
  ];
  const obstacle = obstacles.find(
    (other) => overlaps(other.area, area) && !(table && overlaps(other.area, table.area)),
  );
  if (obstacle) {
    throw new Fault(
      `${cellName(sheet, obstacle.area.top, obstacle.area.left)} (${obstacle.what}) is in the way. ${needs}: move one of them.`,
    );
  }
  const cell = firstInTheWay(area, table?.area, survey);
  if (cell) {
    const orAdopt = table ? '' : ' To have these very cells refreshed, make them a table first (Ctrl+T).';
    throw new Fault(
      `${cellName(sheet, cell.row, cell.column)} is not empty, and would be overwritten. ${needs}: clear that, or write elsewhere.${orAdopt}`,
    );
  }
}

export function refuseUnwritable({ sheet, table }: Target, survey: Survey): void {
  if (survey.isProtected) throw new Fault(`the sheet ${sheet} is protected. Unprotect it, or write to another.`);
  if (table?.isQuery)
    throw new Fault(
      `Power Query or a connection fills the table ${table.name}. Write to a new sheet, or unlink the table first.`,
    );
  if (table) refuseHiddenHeader(table);
}

/** The edit that gives the table these columns and so many rows, unless something is in its way. */
export function sizedEdit(
  target: Target,
  layout: Layout,
  survey: Survey,
  columns: EditColumn[],
  rowCount: number,
): TableEdit {
  const { sheet, table, top, left } = target;
  const area = { top, left, bottom: top + Math.max(rowCount, 1), right: left + columns.length - 1 };
  const edit = {
    sheet,
    isNewSheet: target.isNewSheet,
    name: target.name,
    before: table && bodyOf(table),
    area,
    columns,
  };
  if (withTotals(area, edit).bottom > MAX_ROWS || area.right > MAX_COLUMNS) {
    const size = `${count(rowCount, 'row')} of ${count(columns.length, 'column')}`;
    throw new Fault(
      `${size} do not fit on the sheet from ${cellName(sheet, top, left)}. Start further up and left, or write a file.`,
    );
  }
  checkRoom(target, withTotals(area, edit), layout, survey);
  return edit;
}
