import { sqlName, sqlString } from '../../model/tokens/sql-renderer';
import { type Column, scalarType, type Table } from '../table';
import { numbered, type Tables } from '../tables';
import { isErrorValue } from '../typing/doubts';
import { sqlMatches } from '../typing/form';
import { plainDigits } from '../typing/number-forms';
import type { Suspect } from './adding-up';
import { MAY_BE_TOTAL, TOTAL } from './labels';

/** A table with totals has one near its end, so a long table without any is not searched. */
const LAST_ROWS = 5000;
export const MOST_SUSPECTS = 100_000;
/** Labels are looked for, and sums tested, in this many columns. */
const LABEL_COLUMNS = 12;
const FIGURE_COLUMNS = 8;
const MOST_CELLS_GLANCED = 10_000;

/** Without Unicode classes, which DuckDB takes milliseconds to compile. */
const FIGURE = `[ \u00a0$€£¥￥₹(+−▲△-]*([a-z]{1,3}[$. ] ?[-(]?)?\\d[\\d.,'’ \u00a0\u202f]*(e-?\\d{1,2})?[ \u00a0$€£%円)–-]*( [a-zčł]{1,3})?\\s*`;
const FIGURE_IN_SCRIPT = new RegExp(`^(${FIGURE})$`, 'i');
const LABEL_IN_SCRIPT = new RegExp(MAY_BE_TOTAL, 'iu');

const isFigure = (text: string): boolean => text.length < 40 && FIGURE_IN_SCRIPT.test(text);
const isLabel = (text: string): boolean => text.length < 200 && LABEL_IN_SCRIPT.test(text);

/** SQL for a value as a number, with a decimal point and with a comma; zero if it is none. */
function readings(value: string, type: string): string[] {
  return (['.', ','] as const).map((mark) => {
    if (type !== 'VARCHAR') return `coalesce(TRY_CAST(${value} AS DOUBLE), 0)`;
    const number = `TRY_CAST(${plainDigits(value, mark)} AS DOUBLE)`;
    return `coalesce(CASE WHEN ${sqlMatches(value, FIGURE)} THEN ${number} END, 0)`;
  });
}

const isBlank = ({ name }: Column): string => `coalesce(trim(${sqlName(name)}::VARCHAR), '') = ''`;

/** SQL for whether a row has a total's label, or nothing but numbers after an empty first cell. */
function isSuspect(columns: Column[]): string {
  const texts = columns.slice(0, LABEL_COLUMNS).filter(({ type }) => type === 'VARCHAR');
  const labelled = texts.map(({ name }) => `regexp_matches(${sqlName(name)}, ${sqlString(MAY_BE_TOTAL)}, 'i')`);
  const wordless = texts.map((column) => `(${isBlank(column)} OR ${sqlMatches(sqlName(column.name), FIGURE)})`);
  const bare = [...columns.slice(0, 1).map(isBlank), ...wordless].join(' AND ');
  return `(${[...labelled, `(${bare})`].join(' OR ')})`;
}

const textsOf = (row: unknown[]): string[] => row.map((value) => String(value ?? '').trim());

function kindOf(texts: string[], label: string | undefined): Suspect['kind'] {
  if (label === undefined) return texts[0] === '' && texts.every((text) => !text || isFigure(text)) ? 'bare' : 'last';
  if (label.startsWith('*')) return 'starred';
  return TOTAL.test(label) ? 'named' : 'worded';
}

/** Whether a column's last figure could be the sum of the others. In doubt, it could. */
function mayEndInSum(texts: string[]): boolean {
  if (!isFigure(texts.at(-1) ?? '')) return false;
  const figures = texts.filter((text) => /\d/.test(text));
  if (!figures.every((text) => /^-?\d+(\.\d+)?$/.test(text))) return true;
  return [figures, figures.map((text) => text.replace('.', ''))].some((reading) => {
    const [last = 0, ...others] = reading.map(Number).reverse();
    const size = others.reduce((sum, number) => sum + Math.abs(number), 1);
    return Math.abs(others.reduce((rest, number) => rest - number, last)) <= Math.abs(last) / 1000 + size * 1e-9;
  });
}

/** Whether none of these rows could be a total. */
export function haveNoSuspects(all: unknown[][]): boolean {
  const rows = all.map(textsOf);
  return (
    !rows.some((texts) => texts[0] === '' || texts.some((text) => LABEL_IN_SCRIPT.test(text))) &&
    !rows[0]?.some((_, at) => mayEndInSum(rows.map((texts) => texts[at] ?? '')))
  );
}

/** The search takes DuckDB far longer to plan than a short table takes to look through, and most have nothing to find. */
const isPlainlyData = async (tables: Tables, { sql, columns, rowCount }: Table): Promise<boolean> =>
  rowCount * columns.length <= MOST_CELLS_GLANCED &&
  haveNoSuspects(await tables.rows(`SELECT COLUMNS(*)::VARCHAR FROM ${sql}`));

/**
 * The rows that may be totals, with the sums above each. A `closing` row, which the table has lost already, comes last.
 * The last row of a short table is always one, as people label their own totals in any way.
 */
export async function findSuspects(tables: Tables, table: Table, closing: string[] | undefined): Promise<Suspect[]> {
  const { columns, rowCount } = table;
  if (!closing && (await isPlainlyData(tables, table))) return [];
  const isLast = !closing && rowCount > 3 && rowCount <= LAST_ROWS ? `position = ${rowCount - 1}` : 'false';
  const renamed = columns.map((column, at) => ({ ...column, name: `c${at}` }));
  const rows = numbered(table);
  const condition = `(${isSuspect(renamed)} OR ${isLast})`;
  const asTexts = 'COLUMNS(* EXCLUDE position)::VARCHAR';
  const near = await tables.rows(
    `SELECT ${asTexts} FROM ${rows} WHERE position >= ${rowCount - LAST_ROWS} AND ${condition} LIMIT 50`,
  );
  const samples = [...near, ...(closing ? [closing] : [])].map(textsOf);
  const holdsFigures = ({ type }: Column, at: number) =>
    ['number', 'string'].includes(scalarType(type)) && samples.some((texts) => isFigure(texts[at] ?? ''));
  const measured = renamed
    .flatMap((column, at) => (holdsFigures(column, at) ? { ...column, at } : []))
    .slice(-FIGURE_COLUMNS);
  if (measured.length === 0) return [];

  const figuresOf = (value: (column: (typeof measured)[number]) => string[]) =>
    measured.flatMap((column, at) => value(column).map((reading, mark) => `${reading} AS n${at}_${mark}`));
  const own = figuresOf(({ name, type }) => readings(name, type));
  const ofClosing = figuresOf(({ at }) => readings(sqlString(closing?.[at] ?? ''), 'VARCHAR'));
  const sums = measured.flatMap((_, at) => {
    const terms = [`n${at}_0`, `n${at}_1`, `(n${at}_0 <> 0 OR n${at}_1 <> 0)::INTEGER::DOUBLE`];
    return [...terms.slice(0, 2), ...terms.map((term) => `sum(${term}) OVER running - ${term}`)];
  });
  const all = `SELECT position, ${near.length > 0 && condition} AS is_suspect, ${own} FROM ${rows}`;
  const found = await tables.rows(`
    FROM (
      SELECT position, is_suspect, ${sums}
      FROM (${all} ${closing ? `UNION ALL SELECT ${rowCount}, true, ${ofClosing}` : ''})
      WINDOW running AS (ROWS UNBOUNDED PRECEDING))
    WHERE is_suspect LIMIT ${MOST_SUSPECTS}`);
  const cells =
    near.length > 0
      ? await tables.rows(`SELECT ${asTexts} FROM ${rows} WHERE ${condition} LIMIT ${MOST_SUSPECTS}`)
      : [];
  const data = (await tables.rows(`SELECT ${asTexts} FROM ${rows} WHERE ${condition} IS NOT TRUE LIMIT 50`)).map(
    textsOf,
  );
  const usual = columns.flatMap((_, at) => (data.filter((texts) => texts[at]).length * 2 > data.length ? at : []));

  return found.map(([position, , ...numbers], index): Suspect => {
    const texts = textsOf(cells[index] ?? closing ?? []);
    const labelAt = texts.slice(0, LABEL_COLUMNS).findIndex(isLabel);
    const hasFiguresAfter = measured.some(({ at }) => at > labelAt && isFigure(texts[at] ?? ''));
    return {
      row: Number(position),
      label: (texts[labelAt] ?? texts.find(Boolean) ?? '').slice(0, 80),
      kind: index === cells.length ? 'named' : kindOf(texts, texts[labelAt]),
      error: texts.find(isErrorValue),
      isSparse: usual.some((at) => !texts[at]),
      figures: measured.map(({ at }) => {
        const [point = 0, comma = 0, ...above] = numbers.splice(0, 5).map(Number);
        return { own: [point, comma], above, isKey: at < labelAt && hasFiguresAfter };
      }),
    };
  });
}
