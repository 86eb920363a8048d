import type { Area } from '../../model/address';
import type { ColumnLook, LiveAnswers, LiveLayout } from '../../model/api/live';
import { cellArea, widthOf } from '../../model/cells/blocks';
import { areaOf, POINTS_PER_CHARACTER, rangeAt } from './ranges';
import { codeOf } from './session';

const spelling = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** A table does not say that a query fills it, but Excel names it after that query. */
async function queryTableNames(context: Excel.RequestContext): Promise<string[]> {
  const queries = context.workbook.queries.load('items/name,items/loadedTo');
  try {
    await context.sync();
  } catch (error) {
    // An Excel without Power Query has no such tables to refresh.
    if (['ApiNotFound', 'NotImplemented', 'UnsupportedOperation'].includes(codeOf(error) ?? '')) return [];
    throw error;
  }
  return queries.items.flatMap(({ name, loadedTo }) => (loadedTo === 'Table' ? spelling(name) : []));
}

export async function readLayout(context: Excel.RequestContext): Promise<LiveLayout> {
  const { workbook } = context;
  const queries = await queryTableNames(context);
  const sheets = workbook.worksheets.load('items/name,items/visibility');
  const tables = workbook.tables.load('items/name,items/showHeaders,items/showTotals');
  const structure = workbook.protection.load('protected');
  await context.sync();
  const scopes = [
    { sheet: undefined, names: workbook.names.load('items/name,items/formula') },
    ...sheets.items.map(({ name, names }) => ({ sheet: name, names: names.load('items/name,items/formula') })),
  ];
  const parts = tables.items.map((table) => ({
    table,
    sheet: table.worksheet.load('name'),
    range: table.getRange().load('address'),
    columns: table.columns.load('items/name'),
  }));
  await context.sync();
  return {
    sheets: sheets.items.map(({ name, visibility }) => ({ name, isHidden: visibility !== 'Visible' })),
    tables: parts.map(({ table, sheet, range, columns }) => ({
      name: table.name,
      sheet: sheet.name,
      area: areaOf(range),
      columns: columns.items.map(({ name }) => name),
      hasHeader: table.showHeaders,
      hasTotals: table.showTotals,
      isQuery: queries.includes(spelling(table.name)),
    })),
    names: scopes.flatMap(({ sheet, names }) =>
      names.items.map(({ name, formula }) => ({ name, sheet, formula: String(formula).replace(/^=/, '') })),
    ),
    isLocked: structure.protected,
  };
}

export async function readLooks(context: Excel.RequestContext, name: string, area: Area): Promise<ColumnLook[]> {
  const sheet = context.workbook.worksheets.getItem(name);
  const cells = Array.from({ length: widthOf(area) }, (_, across) =>
    rangeAt(sheet, cellArea(area.top, area.left + across)).load(
      'numberFormat,format/columnWidth,format/indentLevel,format/horizontalAlignment',
    ),
  );
  await context.sync();
  return cells.map(({ numberFormat, format }) => ({
    width: format.columnWidth / POINTS_PER_CHARACTER,
    numberFormat: numberFormat[0]?.[0],
    indent: format.indentLevel,
    isAligned: format.horizontalAlignment !== 'General',
  }));
}

export async function readShownNames(context: Excel.RequestContext): Promise<LiveAnswers['shownNames']> {
  const sheets = context.workbook.worksheets.load('items/id');
  const slicers = context.workbook.slicers.load('items/caption');
  await context.sync();
  const charts = sheets.items.map((sheet) => sheet.charts.load('items/id'));
  await context.sync();
  const series = charts.flatMap(({ items }) => items.map((chart) => chart.series.load('items/name')));
  await context.sync();
  return [
    ...series.flatMap(({ items }) => items.map(({ name }) => ({ name, what: 'a chart' }))),
    ...slicers.items.map(({ caption }) => ({ name: caption, what: 'a slicer' })),
  ];
}
