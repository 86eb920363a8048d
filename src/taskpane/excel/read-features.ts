import type { Area } from '../../model/address';
import type { SheetFeatures } from '../../model/api/live';
import { cellArea, heightOf, widthOf } from '../../model/cells/blocks';
import { areaOf, rangeAt } from './ranges';

/** Links can only be asked for cell by cell, which is slow, so only so many of a table's cells are looked at. */
const CELLS_SEARCHED_FOR_LINKS = 10_000;

/** Excel's search fails in a range that has more. */
const MOST_MERGED_AREAS = 512;

async function findLinks(context: Excel.RequestContext, sheet: Excel.Worksheet, table: Area): Promise<Area[]> {
  const bottom = Math.min(table.bottom, table.top + Math.ceil(CELLS_SEARCHED_FOR_LINKS / widthOf(table)));
  const cells = rangeAt(sheet, { ...table, bottom }).getCellProperties({ hyperlink: true });
  await context.sync();
  return cells.value.flatMap((line, down) =>
    line.flatMap(({ hyperlink }, across) =>
      hyperlink?.address || hyperlink?.documentReference ? cellArea(table.top + down, table.left + across) : [],
    ),
  );
}

function halves(area: Area): [Area, Area] {
  const [first, last] = heightOf(area) > widthOf(area) ? (['top', 'bottom'] as const) : (['left', 'right'] as const);
  const middle = (area[first] + area[last]) >> 1;
  return [
    { ...area, [last]: middle },
    { ...area, [first]: middle + 1 },
  ];
}

async function findMerged(context: Excel.RequestContext, sheet: Excel.Worksheet, within: Area): Promise<Area[]> {
  const merged = rangeAt(sheet, within).getMergedAreasOrNullObject().load('areaCount');
  try {
    await context.sync();
  } catch (error) {
    // No code is documented for too many. Any other failure comes again in a range too small to have them.
    if (heightOf(within) * widthOf(within) <= MOST_MERGED_AREAS) throw error;
    const [one, other] = halves(within);
    return [...(await findMerged(context, sheet, one)), ...(await findMerged(context, sheet, other))];
  }
  if (merged.isNullObject) return [];
  const areas = merged.areas.load('items/address');
  await context.sync();
  return areas.items.map(areaOf);
}

export async function readFeatures(context: Excel.RequestContext, name: string): Promise<SheetFeatures> {
  const sheet = context.workbook.worksheets.getItem(name);
  const protection = sheet.protection.load('protected');
  const used = sheet.getUsedRange().load('address');
  const filter = sheet.autoFilter.getRangeOrNullObject().load('address');
  const pivots = sheet.pivotTables.load('items/id');
  const comments = sheet.comments.load('items/id');
  // `comments` are only the threaded ones.
  const showsNotes = Office.context.requirements.isSetSupported('ExcelApi', '1.18');
  const notes = showsNotes ? sheet.notes.load('items/authorName') : undefined;
  const tables = sheet.tables.load('items/id');
  await context.sync();
  const pivotRanges = pivots.items.map(({ layout }) => layout.getRange().load('address'));
  const noteRanges = [...comments.items, ...(notes?.items ?? [])].map((each) => each.getLocation().load('address'));
  const tableRanges = tables.items.map((table) => table.getRange().load('address'));
  await context.sync();
  const merged = await findMerged(context, sheet, areaOf(used));
  const links: Area[] = [];
  for (const range of tableRanges) links.push(...(await findLinks(context, sheet, areaOf(range))));
  const called = (what: string, areas: Area[]) => areas.map((area) => ({ area, what }));
  return {
    obstacles: [
      ...called('merged cells', merged),
      ...called('a filtered range', filter.isNullObject ? [] : [areaOf(filter)]),
      ...called('a pivot table', pivotRanges.map(areaOf)),
    ],
    attachments: [...called('a note', noteRanges.map(areaOf)), ...called('a link', links)],
    isProtected: protection.protected,
  };
}
