import { sqlName } from '../../model/tokens/sql-renderer';
import type { Reading } from '../sources/source';
import { scalarType, type Table } from '../table';

const DATE_NAME = /(^|[^a-z])([Dd]ate|DATE|[Ff]echa)($|[^a-z])|[a-z]Date|[Dd]atum|_(at|on)$|日付/;
/** From 1954 to 2064. */
const LIKELY_DAY_NUMBERS = 'BETWEEN 20000 AND 60000';

/** A date that lost its format in Excel is a plain number, which only the column's name gives away. */
export async function warnOfDayNumbers(
  table: Table,
  isForced: (name: string) => boolean,
  { tables, log }: Reading,
): Promise<void> {
  for (const { name, type } of table.columns) {
    if (scalarType(type) !== 'number' || !DATE_NAME.test(name) || isForced(name)) continue;
    const column = sqlName(name);
    const [areLikely, areWhole] = await tables.row(
      `SELECT bool_and(${column} ${LIKELY_DAY_NUMBERS}), bool_and(${column} % 1 = 0) FROM ${table.sql}`,
    );
    if (!areLikely) continue;
    log(
      'warning',
      `column "${name}" is read as numbers, which look like Excel's day numbers. If they are, set types: ${name} ${areWhole ? 'date' : 'datetime'}.`,
    );
  }
}

/** Excel saves a number of twelve digits or more to CSV as it shows it, with only the first six. */
export const isCutByExcel = (text: string): boolean => /^[1-9][.,]\d{4,5}E\+(1[1-9]|2\d)$/.test(text);

/** What Excel shows for a failed formula, in any of its languages, or in a column that is too narrow. */
export const isErrorValue = (text: string): boolean =>
  /^#(#{2,}|N\/?[ABDV]|N\.A\.|I\/T|Н\/Д|[¡¿]?[\p{Lu}/0_]{3,14}[!?])$/u.test(text.trim());

/** A sum of money with its cents, whatever stands round it. */
export const isAmount = (text: string): boolean =>
  text.length < 60 &&
  /^[\s(+-]*(\p{Sc}|[A-Z]{3} )?[\s-]*([1-9]\d{0,2}([.,' ]?\d{3}){0,5}|0)[.,]\d\d[)-]? ?(\p{Sc}|[A-Z]{3}|[CD]R|[SH])?\s*$/u.test(
    text,
  );

/** How exports and people say that there is no value. */
export const isPlaceholder = (text: string): boolean =>
  /^(-+|—|\?|\.|n\/?a|nan|null|none|\\N|tbd|-?inf(inity)?|00[./]00[./]0000|0000-00-00)$/i.test(text.trim());
