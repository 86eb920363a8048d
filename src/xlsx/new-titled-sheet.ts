import type ExcelJS from 'exceljs';
import type { TitledSheet } from '../examples';
import { type Area, areaText } from '../model/address';

const NAVY = { argb: 'FF1F3864' };
const FONT = { name: 'Calibri', size: 11 };
const NOTE_FONT = { ...FONT, color: { argb: 'FF666666' } };
const CHART_ROWS = 17;

/** The chart stands above the rows, so that they can grow both down and to the right. */
export function areasOf({ titles, chart, columns, rows }: TitledSheet): { chart: Area; body: Area } {
  const across = { left: 1, right: columns.length };
  const top = titles.length + 2;
  const header = chart ? top + CHART_ROWS + 1 : top;
  return {
    chart: { ...across, top, bottom: top + CHART_ROWS - 1 },
    body: { ...across, top: header + 1, bottom: header + rows.length },
  };
}

function addTotal(row: ExcelJS.Row, { total, columns, rows }: TitledSheet, body: Area): void {
  for (const [at, { format }] of columns.entries()) {
    const cell = row.getCell(at + 1);
    const border = { top: { style: 'thin' }, bottom: { style: 'double' } } as const;
    cell.style = { numFmt: format, font: { ...FONT, bold: true }, border };
    if (!format) continue;
    const sum = rows.reduce((sum, cells) => sum + Number(cells[at]), 0);
    const formula = `SUM(${areaText({ ...body, left: at + 1, right: at + 1 })})`;
    cell.value = { formula, result: Number(sum.toPrecision(12)) };
  }
  row.getCell(1).value = total;
}

export function addTitledSheet(workbook: ExcelJS.Workbook, titled: TitledSheet): void {
  const { name, titles, columns, rows, isTable, total, footnote } = titled;
  const { body } = areasOf(titled);
  const sheet = workbook.addWorksheet(name, {
    views: [{ showGridLines: !titled.chart }],
    pageSetup: { fitToPage: true, fitToHeight: 0 },
  });
  sheet.columns = columns.map(({ width }) => ({ width }));
  for (const [at, title] of titles.entries())
    sheet.addRow([title]).getCell(1).font = at === 0 ? { ...FONT, size: 16, bold: true, color: NAVY } : NOTE_FONT;
  if (isTable)
    sheet.addTable({
      name,
      ref: `A${body.top - 1}`,
      style: { theme: 'TableStyleLight1', showRowStripes: true },
      columns: columns.map(({ header }) => ({ name: header, filterButton: true })),
      rows,
    });
  for (const [at, { header, format }] of columns.entries()) {
    // Text would touch the figures before it.
    const alignment = format ? undefined : ({ horizontal: 'left', indent: columns[at - 1]?.format ? 1 : 0 } as const);
    Object.assign(sheet.getCell(body.top - 1, at + 1), {
      value: header,
      font: { ...FONT, bold: true, color: { argb: 'FFFFFFFF' } },
      fill: { type: 'pattern', pattern: 'solid', fgColor: NAVY },
      // The indent keeps the name clear of the filter button.
      alignment: alignment ?? { horizontal: 'right', indent: isTable ? 2 : 0 },
    });
    for (const [index, cells] of rows.entries())
      Object.assign(sheet.getCell(body.top + index, at + 1), { value: cells[at], numFmt: format, alignment });
  }
  if (rows.flat().some((cell) => cell instanceof Object)) workbook.calcProperties.fullCalcOnLoad = true;
  if (total) addTotal(sheet.getRow(body.bottom + 1), titled, body);
  if (footnote) Object.assign(sheet.getCell(sheet.rowCount + 2, 1), { value: footnote, font: NOTE_FONT });
}
