import { sqlName } from '../../model/tokens/sql-renderer';
import type { Table } from '../table';
import { COLUMNS_PER_CHECK } from '../typing/fit';
import type { Reading } from './source';
import { tidyText } from './tidy';

const SAMPLE_ROWS = 10_000;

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
