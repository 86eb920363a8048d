import { existsSync } from 'node:fs';
import { decisive } from '../connectors/faults';
import { withSql } from '../connectors/sql';
import { shapesOf } from '../connectors/sql/columns';
import { parseTableName, TableLoad } from '../connectors/sql/table-load';
import { localFile } from '../files/find';
import { count } from '../model/problems';
import type { RunStep } from './context';
import { reportChanges } from './dry-write';
import { isShapeless, sparesTarget } from './if-empty';
import { keyOf } from './key';

export const writeTable: RunStep<'write_table'> = async (settings, context) => {
  const { to, connection, mode, if_empty: ifEmpty, new_columns: newColumns = 'add' } = settings;
  const { connections, tables, folder, dryRun, irrevocably, log } = context;
  const rows = await context.result(settings.from);
  const [name, label] = [parseTableName(to), `the table ${to}`];
  const key = await keyOf(rows, settings.key, tables);
  if (dryRun && connection.type === 'sqlite' && !existsSync(localFile(connection.database ?? '', folder).path)) {
    reportChanges(label, { add: rows.rowCount, change: 0, remove: 0 }, context);
    return rows;
  }
  const shapes = await shapesOf(tables, rows, connection.type);
  await withSql(connections, connection, { signal: tables.signal, mayCreate: !dryRun }, async (session) => {
    await session.begin(!dryRun);
    const target = await session.target(name);
    const hasRows = async () =>
      target.columns.length > 0 && (await session.values(`SELECT 1 FROM ${target.sql} LIMIT 1`)).length > 0;
    const isSpared =
      (mode === 'replace' || ifEmpty === 'fail') && (await sparesTarget(rows, ifEmpty, { label, hasRows }, context));
    if (isSpared || (isShapeless(rows) && target.columns.length === 0)) return session.commit();
    const load = new TableLoad(session, target, { label, rows, shapes, mode, key, newColumns }, context);
    if (dryRun) {
      reportChanges(label, await load.count(), context);
      return session.commit();
    }
    const { add, change, remove } = await load.apply();
    await irrevocably(() => decisive(session.commit()));
    load.logNewColumns('got');
    const more = {
      append: '',
      upsert: `, and changed ${change}`,
      replace: remove > 0 ? `, in place of ${remove}` : '',
    };
    log('info', `added ${count(add, 'row')} to ${label}${more[mode]}.`);
  });
  return rows;
};
