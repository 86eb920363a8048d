import { type Area, cellName, overlaps } from '../model/address';
import { Fault } from '../model/problems';
import { decodeEscapes, encodeEscapes } from './escapes';
import { type DefinedName, type Layout, sameName } from './port';

/**
 * Which of a table's columns a step wrote is kept in the workbook, so that it holds on any machine: a hidden
 * defined name lists each column's name and number format, as in {"region","@";"total","#,##0.00"}.
 */
export const writtenName = (table: string): string => `_run_workbook.${table}`;

/** Excel's limit on a formula. Columns past it count as the user's, which is the safe side. */
const LONGEST_FORMULA = 8000;
/** And its limit on a text inside one. */
const LONGEST_TEXT = 255;

export function writtenFormula(columns: { name: string; format: string }[]): string {
  const quoted = (text: string) => `"${encodeEscapes(text).replaceAll('"', '""')}"`;
  let length = 0;
  const pairs = columns
    .filter(({ name }) => encodeEscapes(name).length <= LONGEST_TEXT)
    .map(({ name, format }) => `${quoted(name)},${quoted(format)}`);
  const fitting = pairs.filter((pair) => {
    length += pair.length + 1;
    return length < LONGEST_FORMULA;
  });
  return `{${fitting.join(';') || '""'}}`;
}

export function readWritten(names: DefinedName[], table: string): Map<string, string> {
  const formula = names.find(({ name }) => sameName(name, writtenName(table)))?.formula ?? '';
  const unquoted = (text = '') => decodeEscapes(text.replaceAll('""', '"'));
  const pairs = formula.matchAll(/"((?:[^"]|"")*)","((?:[^"]|"")*)"/g);
  return new Map([...pairs].map(([, name, format]) => [unquoted(name).toLowerCase(), unquoted(format)]));
}

/** Listed among the columns while rows are going into Excel. No column is nameless, and any whole write drops it. */
export const UNFINISHED = { name: '', format: 'unfinished' };

export function refuseUnfinished({ tables }: Layout, sheet: string, area: Area): void {
  const table = tables.find(
    (each) =>
      each.sheet === sheet && overlaps(each.area, area) && each.written.get(UNFINISHED.name) === UNFINISHED.format,
  );
  if (table)
    throw new Fault(
      `the table ${table.name} at ${cellName(sheet, table.area.top, table.area.left)} lacks rows, as a write to it was cut short. Run the step that writes it again.`,
    );
}

/** Takes that entry's place once the rows are in, so that it shows later whether the user has saved them. */
export const receiptEntry = (receipt: number) => ({ name: UNFINISHED.name, format: String(receipt) });

/** The table has the write with this receipt, or a later one. */
export const hasReceipt = ({ names }: Layout, { table, receipt }: { table: string; receipt: number }): boolean =>
  Number(readWritten(names, table).get(UNFINISHED.name)) >= receipt;
