import { Fault } from '../model/problems';
import { sqlName } from '../model/tokens/sql-renderer';
import { asText, type Column, scalarType, type Table } from './table';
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

/** A sheet keeps a time to the millisecond and without its offset, which can make one key of two. */
export async function refuseTimesTakenAsOne(tables: Tables, rows: Table, key: Column[]): Promise<void> {
  const isTime = ({ type }: Column) => type.startsWith('TIMESTAMP');
  if (!key.some(isTime)) return;
  const names = key.map(({ name }) => sqlName(name));
  const inSheet = key.map((column, at) =>
    isTime(column) ? `date_trunc('millisecond', ${names[at]}::TIMESTAMP)` : names[at],
  );
  const isRepeated = key.flatMap(({ type }, at) =>
    scalarType(type) === 'instant' ? `bool_or(${names[at]}::TIMESTAMP::TIMESTAMPTZ <> ${names[at]})` : [],
  );
  const values = await tables.row(`
    SELECT ${key.map((column) => `first(${asText(column)})`)} FROM ${rows.sql}
    GROUP BY ${inSheet} HAVING ${['count(*) > 1', ...isRepeated].join(' OR ')} LIMIT 1`);
  if (values.length > 0)
    throw new Fault(
      `a sheet keeps a time to the millisecond and without its offset, so it cannot tell the key ${keyText(key, values)} from another. Make that column text in a sql step.`,
      { setting: 'key' },
    );
}
