import ExcelJS from 'exceljs';
import type { TitledSheet } from '../examples';
import { columnLetters } from '../model/address';
import { type CellLook, LAST_CHOICE_ROW, type SheetTemplate, sheetLook, type TemplateColumn } from '../model/edits';
import { withCharts } from './new-chart';
import { addTitledSheet } from './new-titled-sheet';

const opaque = (color: string) => ({ argb: `FF${color}` });

function styleOf({ isText, font, fill, rule, alignment }: CellLook): Partial<ExcelJS.Style> {
  const { horizontal, vertical, wraps } = alignment;
  return {
    numFmt: isText ? '@' : 'General',
    font: { ...font, color: opaque(font.color) },
    fill: fill ? { type: 'pattern', pattern: 'solid', fgColor: opaque(fill) } : undefined,
    border: rule ? { top: { style: 'thin', color: opaque(rule) } } : undefined,
    alignment: { horizontal, vertical: vertical === 'center' ? 'middle' : vertical, wrapText: wraps },
  };
}

function addGuidance(sheet: ExcelJS.Worksheet, column: number, { header, hint, choices }: TemplateColumn): void {
  // ExcelJS's typings leave out the one way to validate a whole range.
  const { dataValidations } = sheet as unknown as { dataValidations: { add(range: string, rule: object): void } };
  const letters = columnLetters(column);
  if (hint)
    dataValidations.add(`${letters}1`, {
      type: 'any',
      allowBlank: true,
      showInputMessage: true,
      promptTitle: header,
      prompt: hint,
    });
  if (choices)
    dataValidations.add(`${letters}2:${letters}${LAST_CHOICE_ROW}`, {
      type: 'list',
      allowBlank: true,
      formulae: [`"${choices.join(',')}"`],
    });
}

function addSheet(workbook: ExcelJS.Workbook, template: SheetTemplate): void {
  const { tabColor, columns, rows } = sheetLook(template);
  const sheet = workbook.addWorksheet(template.name, {
    properties: tabColor ? { tabColor: opaque(tabColor) } : {},
    views: [{ state: 'frozen', xSplit: template.frozenColumns, ySplit: 1 }],
    pageSetup: { orientation: 'landscape', fitToPage: true, fitToHeight: 0 },
  });
  sheet.columns = columns.map((look, at) => ({ width: template.columns[at]?.width, style: styleOf(look) }));
  for (const { height, cells } of rows) {
    const row = sheet.addRow(cells.map(({ value }) => value));
    if (height) row.height = height;
    for (const [at, { look }] of cells.entries()) row.getCell(at + 1).style = styleOf(look);
  }
  for (const [at, column] of template.columns.entries()) addGuidance(sheet, at + 1, column);
}

/** The bytes of a workbook that has just these sheets, the titled ones first. */
export async function newWorkbook(sheets: SheetTemplate[], titledSheets: TitledSheet[] = []): Promise<Uint8Array> {
  const workbook = new ExcelJS.Workbook();
  workbook.creator = 'run-workbook';
  for (const sheet of titledSheets) addTitledSheet(workbook, sheet);
  for (const sheet of sheets) addSheet(workbook, sheet);
  return withCharts(Buffer.from(await workbook.xlsx.writeBuffer()), titledSheets);
}
