import type { Expectation, Look, Operation } from '../../model/api/live';
import { enter } from './enter';
import { findUnexpected } from './expectation';
import { POINTS_PER_CHARACTER, rangeAt } from './ranges';

function style(range: Excel.Range, { numberFormat, horizontal, indent, wraps, isHeader, width }: Look): void {
  if (numberFormat !== undefined) range.numberFormat = [[numberFormat]];
  if (horizontal) range.format.horizontalAlignment = horizontal;
  if (indent) range.format.indentLevel = indent;
  if (wraps) range.format.wrapText = true;
  if (isHeader) {
    range.format.font.bold = true;
    range.format.borders.getItem('EdgeBottom').style = 'Continuous';
  }
  if (width) range.format.columnWidth = width * POINTS_PER_CHARACTER;
}

/** Gives what is to be checked after the sync, if anything. */
function queue(workbook: Excel.Workbook, usual: string, operation: Operation): (() => void) | undefined {
  const name = ('sheet' in operation && operation.sheet) || usual;
  const sheet = operation.do === 'addSheet' ? workbook.worksheets.add(name) : workbook.worksheets.getItem(name);
  switch (operation.do) {
    case 'enter':
      return enter(sheet, name, operation.block);
    case 'addSheet':
      if (operation.frozenRows > 0) sheet.freezePanes.freezeRows(operation.frozenRows);
      break;
    case 'removeSheet':
      sheet.delete();
      break;
    case 'style':
      style(rangeAt(sheet, operation.area), operation.look);
      break;
    case 'copy':
      rangeAt(sheet, operation.area).copyFrom(rangeAt(sheet, operation.from), operation.what);
      break;
    case 'clear':
      rangeAt(sheet, operation.area).clear(operation.what);
      break;
    case 'addTable':
      sheet.tables.add(rangeAt(sheet, operation.area), true).set({ name: operation.table, style: 'TableStyleMedium2' });
      break;
    case 'resizeTable':
      sheet.tables.getItem(operation.table).resize(rangeAt(sheet, operation.area));
      break;
    case 'unfilterTable':
      sheet.tables.getItem(operation.table).clearFilters();
      sheet.tables.getItem(operation.table).sort.clear();
      break;
    case 'showTotals':
    case 'hideTotals':
      sheet.tables.getItem(operation.table).showTotals = operation.do === 'showTotals';
      break;
    case 'removeTable':
      sheet.tables.getItem(operation.table).convertToRange();
      break;
    case 'setName':
      (operation.sheet ? sheet : workbook).names.getItem(operation.name).formula = `=${operation.formula}`;
      break;
    case 'addHiddenName':
      workbook.names.add(operation.name, `=${operation.formula}`).visible = false;
      break;
    case 'removeName':
      workbook.names.getItem(operation.name).delete();
      break;
  }
  return undefined;
}

export async function changeSheet(
  context: Excel.RequestContext,
  name: string,
  operations: Operation[],
  expects: Expectation | undefined,
): Promise<string | null> {
  if (operations.length === 0) return null;
  const unexpected = expects && (await findUnexpected(context, name, expects));
  if (unexpected) return unexpected;
  context.application.suspendApiCalculationUntilNextSync();
  context.application.suspendScreenUpdatingUntilNextSync();
  const checks = operations.map((operation) => queue(context.workbook, name, operation));
  await context.sync();
  for (const check of checks) check?.();
  return null;
}
