import { refuseBadKeys } from '../tables/keys';
import type { Column, Table } from '../tables/table';
import type { Tables } from '../tables/tables';
import { findColumn } from '../tables/values';
import { about } from './context';
import { isShapeless } from './if-empty';

/** The columns that a write's `key` names, once their values have been found to tell the rows apart. */
export function keyOf(rows: Table, names: string[] | undefined, tables: Tables): Promise<Column[]> {
  return about('key', async () => {
    const key = isShapeless(rows) ? [] : (names ?? []).map((name) => findColumn(rows, name));
    if (key.length > 0) await refuseBadKeys(tables, rows, key);
    return key;
  });
}
