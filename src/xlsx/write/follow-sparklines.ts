import { type Area, address, cellName, contains, parseArea } from '../../model/address';
import { followFormula, movedColumn, type Refresh } from '../../workbook/follow';
import { shifted } from '../../workbook/formula-syntax';
import { checkFormula, lostColumnsFault, nowhere } from '../../workbook/lost-columns';
import { type Layout, withTotals } from '../../workbook/port';
import { child, children, descendants, type Element, remove } from '../package/xml';
import { sparklineUse } from './follow-in-xml';

const placeOf = (line: Element): Area | undefined => parseArea(child(line, 'sqref')?.textContent ?? '');

const sourceOf = (line: Element): string => child(line, 'f')?.textContent ?? '';

function redraw(line: Element, source: string, place: string | undefined): Element {
  const [formula, cell] = [child(line, 'f'), child(line, 'sqref')];
  if (formula) formula.textContent = source;
  if (cell && place) cell.textContent = place;
  return line;
}

function followLine(line: Element, edit: Refresh, layout: Layout): void {
  const { area, columns } = edit.before;
  const [source, { top: row = 0, left: column = 0 } = {}] = [sourceOf(line), placeOf(line)];
  const user = `the sparkline in ${cellName(edit.sheet, row, column)}`;
  const isInTable = contains(withTotals(area, edit), row, column);
  const now = isInTable ? movedColumn(column, edit) : column;
  if (now === undefined) throw lostColumnsFault(user, [columns[column - area.left] ?? ''], edit);
  checkFormula(user, { ...nowhere(source), sheet: edit.sheet }, edit, layout);
  redraw(
    line,
    followFormula(source, edit.sheet, edit, contains(area, row, column) ? 'filled' : sparklineUse(source)),
    isInTable ? address(row > area.bottom ? edit.area.bottom + 1 : row, now) : undefined,
  );
}

/** A column that has one in each of the table's rows keeps having that. */
function fillDown(list: Element, lines: Element[], { before, area }: Refresh): void {
  const last = lines.at(-1) as Element;
  const { top = 0, left = 0 } = placeOf(last) ?? {};
  if (lines.length !== before.area.bottom - before.area.top) return;
  for (const line of lines.slice(area.bottom - area.top)) remove(line);
  for (let row = top + 1; row <= area.bottom; row++)
    list.appendChild(
      redraw(last.cloneNode(true) as Element, shifted(sourceOf(last), row - top, 0), address(row, left)),
    );
}

/** A sheet's sparklines keep to their cells and their values. */
export function followSparklines(sheet: Element, edit: Refresh, layout: Layout): void {
  const body = { ...edit.before.area, top: edit.before.area.top + 1 };
  for (const list of descendants(sheet, 'sparklines')) {
    const lines = children(list, 'sparkline');
    const inBody = lines
      .flatMap((line) => {
        const { top = 0, left = 0 } = placeOf(line) ?? {};
        return contains(body, top, left) ? { line, top, left } : [];
      })
      .sort((a, b) => a.top - b.top);
    for (const line of lines) followLine(line, edit, layout);
    for (const column of Map.groupBy(inBody, ({ left }) => left).values())
      fillDown(
        list,
        column.map(({ line }) => line),
        edit,
      );
  }
}
