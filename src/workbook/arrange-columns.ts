import type { SheetColumn } from './columns';
import { shifted } from './formula-syntax';
import { type EditColumn, type Run, type Survey, sameName, type TableInfo } from './port';
import { runsIn } from './table-room';

export const fromFirstRow = ({ formula, top }: Run, { area }: TableInfo): Run['formula'] =>
  formula && { ...formula, text: shifted(formula.text, area.top + 1 - top, 0) };

/** A column that no step wrote. The formula of its last row goes on into new ones; anything else belongs to its row. */
function usersColumn(table: TableInfo, name: string, was: number, survey: Survey): EditColumn {
  const { top, bottom, left } = table.area;
  const runs = runsIn(survey, was, top + 1, bottom);
  const [first, last] = [runs[0], runs.at(-1)];
  const isEven = !first || (runs.length === 1 && first.formula !== undefined && first.top === top + 1);
  const goesOn = last && (isEven || (last.bottom >= bottom && last.top < bottom));
  return {
    name,
    was,
    formula: (goesOn && fromFirstRow(last, table)) || table.formulas[was - left],
    isCarried: !isEven,
  };
}

function given(table: TableInfo | undefined, values: SheetColumn): EditColumn {
  const index = table?.columns.findIndex((name) => sameName(name, values.name)) ?? -1;
  return { name: values.name, was: table && index >= 0 ? table.area.left + index : undefined, values };
}

/** The step's columns take the places that its columns had, in the result's order. The user's stay where they are. */
export function arrangeToReplace(table: TableInfo | undefined, result: SheetColumn[], survey: Survey): EditColumn[] {
  const inResult = new Set(result.map(({ name }) => name.toLowerCase()));
  const pending = result.map((values) => given(table, values));
  const placed = (table?.columns ?? []).flatMap((name, index) => {
    const isSteps = table?.written.has(name.toLowerCase()) || inResult.has(name.toLowerCase());
    return isSteps || !table ? pending.splice(0, 1) : [usersColumn(table, name, table.area.left + index, survey)];
  });
  return [...placed, ...pending];
}

/** Every column stays where it is, under its name. New ones come last. */
export function arrangeToAmend(table: TableInfo, result: SheetColumn[], survey: Survey): EditColumn[] {
  const all = result.map((values) => given(table, values));
  const byPlace = new Map(all.map((column) => [column.was, column]));
  const placed = table.columns.map((name, index): EditColumn => {
    const was = table.area.left + index;
    return { ...(byPlace.get(was) ?? usersColumn(table, name, was, survey)), name, isCarried: false };
  });
  return [...placed, ...all.filter(({ was }) => was === undefined)];
}
