import { Fault } from '../model/problems';
import { sqlName } from '../model/tokens/sql-renderer';
import { asText, type Column, type Table } from './table';
import type { Tables } from './tables';

const isMissing = (column: Column): string =>
  column.type === 'VARCHAR' ? `coalesce(${sqlName(column.name)}, '') = ''` : `${sqlName(column.name)} IS NULL`;

export const keyText = (key: { name: string }[], values: unknown[]): string =>
  key.map(({ name }, index) => `${name}=${values[index]}`).join(', ');

/** A key that is empty, or that two rows share, would leave it to chance which row wins. `whose` names the rows. */
export async function refuseBadKeys(tables: Tables, rows: Table, key: Column[], whose = 'the result'): Promise<void> {
  for (const column of key) {
    const row = await tables.firstRow(rows, isMissing(column));
    if (row !== undefined)
      throw new Fault(
        `row ${row + 1} of ${whose} has no value in the key "${column.name}". Fill it in, or leave the row out.`,
        {
          setting: 'key',
        },
      );
  }
  const names = key.map(({ name }) => sqlName(name));
  const position = sqlName(tables.newName());
  const [first, last, ...values] = await tables.row(`
    SELECT min(${position}), max(${position}), ${key.map(asText)}
    FROM (SELECT ${names}, row_number() OVER () AS ${position} FROM ${rows.sql})
    GROUP BY ${names} HAVING count(*) > 1 ORDER BY 1 LIMIT 1`);
  if (first === undefined) return;
  throw new Fault(
    `rows ${first} and ${last} of ${whose} both have the key ${keyText(key, values)}. Keep one of them, or add a column to the key.`,
    { setting: 'key' },
  );
}
