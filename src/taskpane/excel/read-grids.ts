import { WHOLE_SHEET } from '../../model/address';
import type { BlockParts } from '../../model/api/live';
import { type BlockCell, cellsOf, inBlocks } from '../../model/cells/blocks';
import { type DateSystem, momentOf, momentText } from '../../model/cells/serial-dates';
import { type Cell, findDefinitionSheets, type Grid, type GridRows } from '../../model/sheets/grid';
import { readBlock, readDateSystem, readUsedArea } from './read-cells';

export const GRID_PARTS: BlockParts = { types: true, formulas: true };

export function gridCell({ value, format, isError }: BlockCell, dates: DateSystem): Cell {
  if (typeof value === 'string') return { type: isError ? 'error' : 'string', text: value };
  if (typeof value === 'boolean') return { type: 'boolean', text: String(value) };
  const moment = momentOf(value, format, dates);
  return moment ? { type: moment.type, text: momentText(moment) } : { type: 'number', text: String(value) };
}

export async function readSheets(context: Excel.RequestContext): Promise<{ id: string; name: string }[]> {
  const sheets = context.workbook.worksheets.load('items/id,items/name');
  await context.sync();
  return sheets.items.map(({ id, name }) => ({ id, name }));
}

async function readGrid(
  context: Excel.RequestContext,
  name: string,
  dates: DateSystem,
  within = WHOLE_SHEET,
): Promise<Grid> {
  const rows: Grid['rows'] = new Map();
  const used = await readUsedArea(context, name, within);
  if (!used) return { name, rows };
  const blocks = inBlocks(name, used, (area) => readBlock(context, name, area, GRID_PARTS));
  for await (const block of blocks) {
    for (const found of cellsOf(block)) {
      const { row, column, value, formula } = found;
      if (value === '' && formula === undefined) continue;
      const cell = { ...gridCell(found, dates), ...(formula === undefined ? {} : { formula }) };
      rows.set(row, (rows.get(row) ?? new Map()).set(column, cell));
    }
  }
  return { name, rows };
}

export async function readGrids(context: Excel.RequestContext): Promise<Grid[]> {
  const sheets = await readSheets(context);
  const dates = await readDateSystem(context);
  const grids: Grid[] = [];
  for (const name of findDefinitionSheets(sheets.map((sheet) => sheet.name)).values())
    grids.push(await readGrid(context, name, dates));
  return grids;
}

export type RowSpan = Omit<GridRows, 'rows'>;

export async function readRows(context: Excel.RequestContext, spans: RowSpan[]): Promise<GridRows[]> {
  const dates = await readDateSystem(context);
  const read: GridRows[] = [];
  for (const { name, top, bottom } of spans)
    read.push({ top, bottom, ...(await readGrid(context, name, dates, { ...WHOLE_SHEET, top, bottom })) });
  return read;
}
