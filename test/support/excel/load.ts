import { readFile } from 'node:fs/promises';
import ExcelJS from 'exceljs';
import { type Area, parseArea } from '../../../src/model/address';
import { FileWorkbook } from '../../../src/xlsx/file-workbook';
import { Book } from './book';
import { serialOf } from './entry';
import { type Cell, cellArea, type Sheet } from './sheet';

const POINTS_PER_CHARACTER = 5.25;

/** A value in any of ExcelJS's forms. Text stays text, as it does when a file is opened. */
function cellOf(value, is1904: boolean): Cell {
  if (value instanceof Date) return { value: serialOf(value.getTime(), is1904), format: 'm/d/yyyy' };
  if (value === null || typeof value !== 'object') return { value: value ?? '' };
  if (value.error) return { value: value.error, isError: true };
  if (value.richText) return { value: value.richText.map(({ text }) => text).join('') };
  if (value.hyperlink) return { ...cellOf(value.text, is1904), link: value.hyperlink };
  return {
    ...(value.result === undefined ? { value: undefined } : cellOf(value.result, is1904)),
    formula: value.formula,
  };
}

function copySheet(source: ExcelJS.Worksheet, sheet: Sheet, is1904: boolean): void {
  source.eachRow({ includeEmpty: true }, (line, row) => {
    line.eachCell({ includeEmpty: true }, (cell, column) => {
      const value = cell.formula ? { formula: cell.formula, result: cell.result } : cell.value;
      Object.assign(sheet.cell(row, column), cellOf(cell.master === cell ? value : null, is1904));
      if (cell.numFmt) sheet.cell(row, column).format = cell.numFmt;
      if (cell.font?.bold) sheet.style(cellArea(row, column), { fontBold: true });
      if (cell.note) sheet.notes.push(cellArea(row, column));
    });
  });
  for (const { number, width, numFmt } of source.columns ?? []) {
    if (width) sheet.widths[number] = width * POINTS_PER_CHARACTER;
    if (numFmt) sheet.columnFormats[number] = numFmt;
  }
  sheet.merged.push(...source.model.merges.map((range) => parseArea(range) as Area));
  sheet.filter = typeof source.autoFilter === 'string' ? parseArea(source.autoFilter) : undefined;
  sheet.isHidden = source.state !== 'visible';
}

export async function bookFromFile(path: string): Promise<Book> {
  const bytes = await readFile(path);
  const source = await new ExcelJS.Workbook().xlsx.load(bytes);
  const book = new Book();
  book.is1904 = Boolean(source.properties.date1904);
  for (const sheet of source.worksheets) copySheet(sheet, book.addSheet(sheet.name), book.is1904);
  // ExcelJS drops names that are not ranges, and the workbook's protection.
  const { tables, names, isLocked } = await (await FileWorkbook.open(bytes, path, false)).layout();
  for (const { name, sheet, area, hasHeader, hasTotals, isQuery } of tables) {
    book.tables.push({ id: `{${name}}`, name, sheet: book.findSheet(sheet) as Sheet, area, hasHeader, hasTotals });
    if (isQuery) book.queries.push(name);
  }
  for (const { name, sheet, formula } of names)
    book.names.push({ name, formula, sheet: sheet ? book.findSheet(sheet) : undefined });
  for (const [at, sheet] of source.worksheets.entries())
    book.sheets[at].isProtected = Boolean(sheet.sheetProtection?.sheet);
  book.isLocked = isLocked;
  return book;
}

/** Rows are arrays of cells, or objects whose keys become the header. */
export function bookFromSheets(sheets: Record<string, object[]>): Book {
  const book = new Book();
  for (const [name, rows] of Object.entries(sheets)) {
    const sheet = book.addSheet(name);
    const header = [...new Set(rows.flatMap(Object.keys))];
    const lines = rows.every(Array.isArray) ? rows : [header, ...rows.map((row) => header.map((key) => row[key]))];
    for (const [down, line] of lines.entries())
      for (const [across, value] of line.entries())
        Object.assign(sheet.cell(down + 1, across + 1), cellOf(value, false));
  }
  return book;
}
