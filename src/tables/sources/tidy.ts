import { sqlName, sqlString } from '../../model/tokens/sql-renderer';
import type { Column } from '../table';
import { numbered } from '../tables';
import { SPACES, trimmed } from '../typing/form';
import type { Reading, Source } from './source';

const INVISIBLE = '[\\x00\\x{200b}\\x{200e}\\x{200f}\\x{feff}]';

/** Without padding, invisible marks, macOS's separate accents, or the `="007"` that keeps Excel from dropping zeros. */
export function tidyText(text: string): string {
  const visible = `trim(regexp_replace(${text}, '${INVISIBLE}', '', 'g'), ${sqlString(`${SPACES}\r\n\u3000`)})`;
  return `nullif(nfc_normalize(regexp_replace(${visible}, '^="([^"]*)"$', '\\1')), '')`;
}

/** The source with `tidy_text`, `empty_values` and `fill_down` applied. */
export async function tidied(
  source: Source,
  isFilledDown: (name: string) => boolean,
  reading: Reading,
): Promise<Source> {
  const { tables, settings } = reading;
  const { tidy_text: tidies, empty_values: empty = [] } = settings;
  const { columns } = source.table;
  if (!tidies && empty.length === 0 && !columns.some(({ name }) => isFilledDown(name))) return source;
  const tidy = ({ name, type }: Column, at: number) => {
    let value = `c${at}`;
    if (type === 'VARCHAR' && tidies) value = tidyText(value);
    const blanks = [...empty, ...(isFilledDown(name) ? [''] : [])].map((text) => sqlString(text.toLowerCase()));
    if (type === 'VARCHAR' && blanks.length > 0)
      value = `CASE WHEN lower(${trimmed(value)}) NOT IN (${blanks}) THEN ${value} END`;
    if (isFilledDown(name))
      value = `last_value(${value} IGNORE NULLS) OVER (ORDER BY numbered.position ROWS UNBOUNDED PRECEDING)`;
    return `${value} AS ${sqlName(name)}`;
  };
  const table = await tables.create(
    `SELECT ${columns.map(tidy)} FROM ${numbered(source.table)} AS numbered ORDER BY numbered.position`,
  );
  await tables.drop(source.table);
  return { ...source, table };
}
