import type { Changes } from '../model/events';
import { count, Fault } from '../model/problems';
import type { ReadingSettings } from '../model/step-types/shared-settings';
import { sqlName } from '../model/tokens/sql-renderer';
import { countChanges } from '../tables/stack';
import { scalarType, type Table } from '../tables/table';
import type { Tables } from '../tables/tables';
import type { StepContext } from './context';

export type Types = ReadingSettings['types'];

/** The rows that a write would take the place of. */
interface Replaced {
  read(quiet: StepContext, types: Types): Promise<Table>;
  /** Columns that the new rows lack stay, and so make no row differ. */
  keepsOtherColumns?: boolean;
  isSheet: boolean;
}

/** Text is read back as text: typed afresh, 1.50 would differ from itself. That fails where a column is new. */
async function readAsWritten({ read }: Replaced, rows: Table, context: StepContext): Promise<Table> {
  const quiet = { ...context, log() {} };
  const textAmong = ({ columns }: Table): Types =>
    new Map(
      rows.columns
        .filter(({ name, type }) => type === 'VARCHAR' && columns.some((column) => column.name === name))
        .map(({ name }) => [name, 'text']),
    );
  try {
    return await read(quiet, textAmong(rows));
  } catch (error) {
    if (!(error instanceof Fault && error.place.setting === 'types')) throw error;
    return read(quiet, textAmong(await read(quiet, undefined)));
  }
}

/** A sheet holds local times, to the millisecond. */
function asInSheet(tables: Tables, { sql, columns }: Table): Promise<Table> {
  const values = columns.map(({ name, type }) => {
    const [column, kind] = [sqlName(name), scalarType(type)];
    if (kind === 'time') return `date_trunc('millisecond', DATE '1970-01-01' + ${column})::TIME AS ${column}`;
    return kind === 'datetime' || kind === 'instant'
      ? `date_trunc('millisecond', ${column}::TIMESTAMP) AS ${column}`
      : column;
  });
  return tables.create(`SELECT ${values} FROM ${sql}`);
}

/** Says what a write would do. */
export async function reportDryWrite(
  label: string,
  rows: Table,
  replaced: Replaced | undefined,
  context: StepContext,
): Promise<void> {
  const { tables, log } = context;
  const before =
    replaced &&
    (await readAsWritten(replaced, rows, context).catch((error) => {
      if (!(error instanceof Fault)) throw error;
      log('warning', `what ${label} holds now would be replaced, and cannot be counted: ${error.message}`);
    }));
  const changes = before
    ? await countChanges(
        tables,
        before,
        replaced?.isSheet ? await asInSheet(tables, rows) : rows,
        replaced?.keepsOtherColumns,
      )
    : { add: rows.rowCount, change: 0, remove: 0 };
  reportChanges(label, changes, context);
}

export function reportChanges(label: string, changes: Changes, { dryRun, log }: StepContext): void {
  dryRun?.wouldChange(changes);
  log(
    'info',
    `${label}: would add ${count(changes.add, 'row')}, change ${changes.change} and remove ${changes.remove}.`,
  );
}
