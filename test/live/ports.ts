import { onTestFinished } from 'vitest';
import { Sightings } from '../../src/files/sightings';
import { parseRange } from '../../src/model/address';
import type { Ask } from '../../src/model/api/live';
import { LiveWorkbooks } from '../../src/server/live/live-workbooks';
import { readSheet } from '../../src/steps/read-sheet';
import { writeSheet } from '../../src/steps/write-sheet';
import { Database } from '../../src/tables/database';
import { asText } from '../../src/tables/table';
import type { Workbooks } from '../../src/workbook/port';
import { FileWorkbooks } from '../../src/xlsx/file-workbooks';
import { Desk } from '../support/desk';
import { StandInExcel } from '../support/excel';
import { openPane } from './pane';

const POINTS_PER_CHARACTER = 5.25;

/** The two steps that use a port, with SQL for the rows to write and text for the rows read. */
async function stepsOn(workbooks: Workbooks, folder: string) {
  const database = new Database('UTC');
  onTestFinished(() => database.close());
  const logged: string[] = [];
  const context = (signal?: AbortSignal) => ({
    tables: database.tables(signal),
    workbooks,
    folder,
    files: new Sightings(folder, () => []),
    log: (level, message) => logged.push(`${level}: ${message}`),
    wroteSheet() {},
    aboutToLand() {},
    irrevocably: (work) => work(),
  });
  const readTable = (from: string, settings = {}) => readSheet({ from, ...settings }, context());
  return {
    workbooks,
    tables: database.tables(),
    logged,
    readTable,
    async write(to: string, query: string, { signal = undefined as AbortSignal | undefined, ...settings } = {}) {
      const rows = await database.tables().create(query);
      await writeSheet({ from: 'rows', to, ...settings }, { ...context(signal), result: () => rows });
    },
    async read(from: string, settings = {}) {
      const { columns, sql } = await readTable(from, settings);
      const rows = await database.tables().rows(`SELECT ${columns.map(asText)} FROM ${sql}`);
      return [columns.map(({ name }) => name), ...rows];
    },
    layout: async () => (await workbooks.open(workbooks.own)).layout(),
  };
}

async function savedBook(sheets, adjust) {
  const desk = new Desk();
  await desk.book(sheets, { adjust });
  const safeguards = { keepPrevious: async () => {}, exclusively: (work) => work(), hasPane: () => false };
  return { desk, files: new FileWorkbooks({ path: desk.path(), label: 'book.xlsx' }, safeguards) };
}

export async function filePort(sheets, adjust?) {
  const { desk, files } = await savedBook(sheets, adjust);
  return {
    ...(await stepsOn(files, desk.folder)),
    desk,
    async cell(name: string) {
      const { sheet, area } = parseRange(name);
      const worksheet = (await desk.open()).getWorksheet(sheet);
      const { formula, numFmt = 'General', alignment, font } = worksheet.getCell(area.top, area.left);
      const { width } = worksheet.getColumn(area.left);
      return { formula, format: numFmt, horizontal: alignment?.horizontal, isBold: Boolean(font?.bold), width };
    },
  };
}

/** `through` stands between the companion and the pane. */
export async function livePort(sheets, adjust?, through = (ask: Ask): Ask => ask) {
  const { desk, files } = await savedBook(sheets, adjust);
  const excel = await StandInExcel.fromFile(desk.path());
  const pane = await openPane(excel);
  return {
    ...(await stepsOn(new LiveWorkbooks(through(pane.ask), files), desk.folder)),
    ...pane,
    desk,
    excel,
    async cell(name: string) {
      const { sheet, area } = parseRange(name);
      const { formula, format, horizontalAlignment, fontBold } = excel.cell(name);
      const width = excel.sheet(sheet).widths[area.left] / POINTS_PER_CHARACTER;
      return { formula, format, horizontal: horizontalAlignment?.toLowerCase(), isBold: Boolean(fontBold), width };
    },
  };
}

/** For `adjust`: a table that the user has made on the sheet Report, from A1. */
export const salesTable = (workbook, names: string[], rows: unknown[][]) =>
  workbook
    .getWorksheet('Report')
    .addTable({ name: 'Sales', ref: 'A1', columns: names.map((name) => ({ name })), rows });
