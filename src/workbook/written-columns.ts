import { type Area, cellName, overlaps } from '../model/address';
import { Fault } from '../model/problems';
import { decodeEscapes, encodeEscapes } from './escapes';
import { type DefinedName, type Layout, sameName, type TableEdit } from './port';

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

/** So many fit in a text. */
const MOST_RECEIPTS = 15;

const receiptsIn = (written: Map<string, string> | undefined): number[] =>
  (written?.get(UNFINISHED.name)?.match(/\d+/g) ?? []).map(Number);

/**
 * What the table's name is to list after the edit. Receipts take the nameless entry's place, so that it shows later
 * whether the user has saved a write that went into Excel. The first stands for all up to it, as a replace does.
 */
export function writtenAfter(
  { before, columns, amendment }: TableEdit,
  receipt?: number,
): { name: string; format: string }[] {
  const earlier = amendment ? before?.written : undefined;
  const written = columns.flatMap(({ name, values }) => {
    const format = earlier?.get(name.toLowerCase()) ?? values?.format;
    return format === undefined ? [] : { name, format };
  });
  const [floor = 0, ...later] = receiptsIn(earlier);
  const receipts = [...(amendment ? [floor, ...later] : []), ...(receipt ? [receipt] : [])].slice(-MOST_RECEIPTS);
  return receipts.some(Boolean) ? [{ name: UNFINISHED.name, format: receipts.join(' ') }, ...written] : written;
}

/** The table has the write with this receipt, or one that has made it needless. */
export function hasReceipt({ names }: Layout, { table, receipt }: { table: string; receipt: number }): boolean {
  const [floor = 0, ...later] = receiptsIn(readWritten(names, table));
  return receipt <= floor || later.includes(receipt);
}
