import { type Area, address, areaText, enclosing, parseArea } from '../../model/address';
import { freezesHeader } from '../../workbook/column-looks';
import { isRefresh } from '../../workbook/follow';
import { type Layout, type TableEdit, withTotals } from '../../workbook/port';
import { append, attribute, child, type Element, ensure, recount, serialize } from '../package/xml';
import { fitColumns } from './column-widths';
import { followRules } from './follow-rules';
import { followSparklines } from './follow-sparklines';
import type { StyledColumn } from './styled-columns';

/** The characters that fit across an upright page. */
const PORTRAIT_WIDTH = 90;

/** An empty sheet that prints one page wide. So many of its first rows and columns stay in view. */
export function blankSheet(
  namespace: string,
  area: Area,
  frozen: { rows: number; columns: number },
  orientation: 'landscape' | 'portrait',
): string {
  const [split, active] = frozen.columns > 0 ? [` xSplit="${frozen.columns}"`, 'bottomRight'] : ['', 'bottomLeft'];
  const pane = `<pane${split} ySplit="${frozen.rows}" topLeftCell="${address(frozen.rows + 1, frozen.columns + 1)}" activePane="${active}" state="frozen"/>`;
  return (
    `<worksheet xmlns="${namespace}"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr><dimension ref="${areaText(area)}"/>` +
    `<sheetViews><sheetView workbookViewId="0">${frozen.rows > 0 ? pane : ''}</sheetView></sheetViews><sheetFormatPr defaultRowHeight="15"/><sheetData/>` +
    `<pageMargins left="0.7" right="0.7" top="0.75" bottom="0.75" header="0.3" footer="0.3"/><pageSetup fitToHeight="0" orientation="${orientation}"/></worksheet>`
  );
}

export function newSheet(namespace: string, { area, columns }: TableEdit): string {
  const width = columns.reduce((sum, { name, values }) => sum + Math.max(name.length, values?.width ?? 0), 0);
  const frozen = { rows: freezesHeader(area.top) ? area.top : 0, columns: 0 };
  return blankSheet(namespace, area, frozen, width > PORTRAIT_WIDTH ? 'landscape' : 'portrait');
}

/** What the sheet lays over the table's cells keeps to them. */
export function followRanges(root: Element, edit: TableEdit, layout: Layout): void {
  if (!isRefresh(edit)) return;
  followRules(root, edit, layout);
  followSparklines(root, edit, layout);
}

export function updateFrame(root: Element, edit: TableEdit & { columns: StyledColumn[] }, lastRow: number): void {
  const dimension = child(root, 'dimension');
  const area = withTotals(edit.area, edit);
  const used = enclosing(parseArea(attribute(dimension, 'ref')) ?? area, area);
  const bottom = lastRow > (edit.before?.area.bottom ?? 0) ? Math.max(lastRow, area.bottom) : used.bottom;
  dimension?.setAttribute('ref', areaText({ ...used, bottom }));
  fitColumns(root, edit.area.left, edit.columns);
}

export function linkTable(root: Element, linkNamespace: string, id: string): void {
  const list = ensure(root, 'tableParts', ['extLst']);
  append(list, 'tablePart').setAttributeNS(linkNamespace, 'r:id', id);
  recount(list);
}

/** The sheet's XML before and after its rows. */
export function aroundRows(root: Element): [head: string, tail: string] {
  const name = child(root, 'sheetData')?.tagName;
  const [head, tail] = serialize(root).split(`<${name}/>`);
  return [`${head}<${name}>`, `</${name}>${tail}`];
}
