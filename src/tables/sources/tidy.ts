import { sqlName, sqlString } from '../../model/tokens/sql-renderer';
import type { Column, Table } from '../table';
import { numbered } from '../tables';
import { COLUMNS_PER_CHECK } from '../typing/fit';
import { SPACES, trimmed } from '../typing/form';
import type { Reading, Source } from './source';

const SAMPLE_ROWS = 10_000;
const INVISIBLE = '[\\x00\\x{200b}\\x{200e}\\x{200f}\\x{feff}]';

/** Without padding, invisible marks, macOS's separate accents, or the `="007"` that keeps Excel from dropping zeros. */
function tidyText(text: string): string {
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

/** `East ` and `East` look the same, yet make two groups and miss each other in a join. */
export async function noteUntidyText({ sql, columns }: Table, { tables, settings, log }: Reading): Promise<void> {
  if (settings.tidy_text !== undefined || settings.header === 'no') return;
  const texts = columns.filter(({ type }) => type === 'VARCHAR').map(({ name }) => name);
  for (let start = 0; start < texts.length; start += COLUMNS_PER_CHECK) {
    const names = texts.slice(start, start + COLUMNS_PER_CHECK);
    const examples = names
      .map(sqlName)
      .map((text) => `min(CASE WHEN ${text} <> ${tidyText(text)} THEN to_json(left(${text}, 40))::VARCHAR END)`);
    const found = await tables.row(`SELECT ${examples} FROM (FROM ${sql} LIMIT ${SAMPLE_ROWS})`);
    const at = found.findIndex((example) => example !== null);
    if (at < 0) continue;
    return log(
      'info',
      `column "${names[at]}" has text such as ${found[at]}, with padding or hidden marks that keep it from matching the same word elsewhere. Set tidy_text: yes to take them off, or no.`,
    );
  }
}

/** A report names each group once, in a merged cell or on its first row. A sum by group would miss the other rows. */
export async function noteGroupLabels({ sql, columns }: Table, { tables, settings, log }: Reading): Promise<void> {
  const [first] = columns;
  if (first?.type !== 'VARCHAR' || columns.length < 2 || settings.fill_down || settings.header === 'no') return;
  const [isLikely] = await tables.row(`
    SELECT first(label) IS NOT NULL AND count(label) * 4 < count(*) * 3 AND count(DISTINCT label) > 1
    FROM (SELECT #1 AS label FROM ${sql} LIMIT ${SAMPLE_ROWS})`);
  if (isLikely)
    log(
      'info',
      `column "${first.name}" is often empty below a value, as under merged cells. If the value above is meant, set fill_down: ${first.name}.`,
    );
}
