import type { LocalFile } from '../files/find';
import { WHOLE_SHEET } from '../model/address';
import { Fault, listOf } from '../model/problems';
import { findDefinitionSheets } from '../model/sheets/grid';
import type { Cells } from '../tables/cells';
import { readEach } from '../tables/sources/each-file';
import { sheetSource } from '../tables/sources/sheet';
import type { Reading, Source } from '../tables/sources/source';
import { findRegion } from '../workbook/find-cells';
import type { Workbook, Workbooks } from '../workbook/port';
import { about, type RunStep } from './context';
import { filesToRead } from './files-to-read';

async function firstSheetWithData(workbook: Workbook, label: string, { tables, log }: Reading): Promise<Cells> {
  const { sheets } = await workbook.layout();
  const definitions = [...findDefinitionSheets(sheets.map(({ name }) => name)).values()];
  const candidates = sheets.filter(({ name, hasCells }) => hasCells && !definitions.includes(name));
  candidates.sort((a, b) => Number(a.isHidden) - Number(b.isHidden));
  for (const [at, { name }] of candidates.entries()) {
    const cells = await workbook.read(name, WHOLE_SHEET, tables.signal);
    if (cells.rowNumbers.length === 0) continue;
    const later = candidates.slice(at + 1).flatMap((sheet) => (sheet.isHidden ? [] : sheet.name));
    if (later.length > 0)
      log(
        'info',
        `${label}: the sheet ${name} is read, as the first with data. For ${listOf(later, 'or', 4)}, name it in a read_sheet step.`,
        `sheet ${name}`,
      );
    return cells;
  }
  throw new Fault(`${label} has no sheet with data. Check that it is the right file.`);
}

export async function workbookSource(
  workbooks: Workbooks,
  file: LocalFile,
  from: string | undefined,
  reading: Reading,
): Promise<Source> {
  const { signal } = reading.tables;
  const workbook = await about('workbook', () => workbooks.open(file));
  const origin = { file: file.label, isOtherFile: file.path !== workbooks.own.path };
  if (!from) {
    const cells = await firstSheetWithData(workbook, file.label, reading);
    return sheetSource({ ...origin, cells, area: WHOLE_SHEET, startsAtHeader: false }, reading);
  }
  const layout = await workbook.layout();
  try {
    const region = findRegion(layout, from, reading.settings.total_row === 'keep');
    return sheetSource(
      { ...origin, ...region, cells: await workbook.read(region.sheet, region.area, signal) },
      reading,
    );
  } catch (error) {
    const needsFile = error instanceof Fault && origin.isOtherFile && !error.message.includes(file.label);
    throw needsFile ? new Fault(`${file.label}: ${error.message}`) : error;
  }
}

export const readSheet: RunStep<'read_sheet'> = async (settings, context) => {
  const { tables, workbooks, log } = context;
  const { workbook, from } = settings;
  const reading = { tables, settings, log };
  const files =
    workbook === undefined ? [workbooks.own] : await about('workbook', () => filesToRead(workbook, context));
  return readEach(files, reading, (file, log) => workbookSource(workbooks, file, from, { ...reading, log }));
};
