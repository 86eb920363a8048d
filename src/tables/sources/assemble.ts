import { Fault, unknown } from '../../model/problems';
import type { ColumnType } from '../../model/step-types/shared-settings';
import { sqlName, sqlString } from '../../model/tokens/sql-renderer';
import { asText, scalarType, type Table } from '../table';
import type { Tables } from '../tables';
import { warnOfDayNumbers } from '../typing/doubts';
import { typeColumns } from '../typing/type-columns';
import { strictRows } from './csv-load';
import { matchColumns, nameKey, noteMissingColumns, type Stacked } from './match-columns';
import type { Part, Reading, Source } from './source';
import { tidied } from './tidy';

function valueFrom(source: Source, { parts, hints }: Stacked, mark: string): string {
  const { column, hints: own } = parts.get(source) ?? {};
  if (!column || own?.isEmpty) return 'NULL';
  if (!hints) return sqlName(column.name);
  if (own?.isNative && !hints.isNative) return `replace(${sqlName(column.name)}, '.', ${sqlString(mark)})`;
  if (scalarType(column.type) !== 'number') return asText(column);
  return `replace(regexp_replace(${asText(column)}, '\\.0+$|(\\.\\d*[1-9])0+$', '\\1'), '.', ${sqlString(mark)})`;
}

const MOST_FILES_AT_ONCE = 500;

/** Runs of sources that one query can read: small CSV files with the same header. Any other stands alone. */
function inBatches(sources: Source[]): [Source, ...Source[]][] {
  const batches: [Source, ...Source[]][] = [];
  const shapeOf = ({ table }: Source) => table.strictCsv && JSON.stringify(table.columns);
  for (const source of sources) {
    const last = batches.at(-1);
    if (last && last.length < MOST_FILES_AT_ONCE && shapeOf(source) && shapeOf(source) === shapeOf(last[0]))
      last.push(source);
    else batches.push([source]);
  }
  return batches;
}

/** SQL for a batch's rows, and for the label of each. */
function readBatch(batch: [Source, ...Source[]], tables: Tables): { rows: string; label: string } {
  const [{ table, label }] = batch;
  if (!table.strictCsv) return { rows: table.sql, label: sqlString(label) };
  const index = sqlName(tables.newName());
  const [paths, names] = [batch.flatMap((each) => each.table.strictCsv ?? []), table.columns.map(({ name }) => name)];
  return {
    rows: `(${strictRows({ paths, names, keepsBlankRows: true, more: [`file_index::INTEGER AS ${index}`] })})`,
    label: `[${batch.map((each) => sqlString(each.label))}][${index} + 1]`,
  };
}

async function stack(sources: Source[], columns: Stacked[], { tables, settings }: Reading): Promise<Source> {
  const { file_column: fileColumn, decimal = '.' } = settings;
  const all = [...columns, ...(fileColumn ? [{ name: fileColumn, type: 'VARCHAR' }] : [])];
  const empty = await tables.createEmpty(all);
  let rowCount = 0;
  const parts: Part[] = [];
  const starts = new Map<Source, number>();
  for (const batch of inBatches(sources)) {
    const { rows, label } = readBatch(batch, tables);
    const values = [...columns.map((column) => valueFrom(batch[0], column, decimal)), ...(fileColumn ? [label] : [])];
    await tables.run(`INSERT INTO ${empty.sql} SELECT ${values} FROM ${rows}`);
    for (const { table } of batch) await tables.drop(table);
  }
  for (const source of sources) {
    starts.set(source, rowCount);
    if (source.table.rowCount > 0) parts.push({ start: rowCount, dialect: source.dialect });
    rowCount += source.table.rowCount;
  }
  return {
    label: '',
    table: { ...empty, rowCount },
    hints: columns.map(({ hints }) => hints),
    parts,
    locate(row, column) {
      const source = sources.findLast((each) => (starts.get(each) ?? 0) <= row) as Source;
      const own = columns[column]?.parts.get(source)?.column;
      return source.locate(row - (starts.get(source) ?? 0), own ? source.table.columns.indexOf(own) : 0);
    },
  };
}

/** Sources that name no columns are left out. If there are no others, `types` names them. */
async function withColumns(sources: Source[], { tables, settings }: Reading): Promise<Source[]> {
  const shaped = sources.filter((source) => !source.isShapeless);
  if (shaped.length > 0) return shaped;
  const names = [...(settings.types?.keys() ?? [])];
  if (names.length === 0) return sources;
  const table = await tables.createEmpty(names.map((name) => ({ name, type: 'VARCHAR' })));
  return sources.slice(0, 1).map((source) => ({ ...source, table, hints: names.map(() => ({})) }));
}

/** Stacks sources by column name, and gives each column the type that all its values share. */
export async function assemble(all: Source[], reading: Reading): Promise<Table> {
  const { types = new Map<string, ColumnType>(), file_column: fileColumn, fill_down: filled = [] } = reading.settings;
  const shaped = await withColumns(all, reading);
  const keyOf = nameKey(shaped);
  const sources: Source[] = [];
  for (const source of shaped)
    sources.push(await tidied(source, (name) => filled.some((each) => keyOf(each) === keyOf(name)), reading));
  const byKey = matchColumns(sources, keyOf, new Set(types.keys().map(keyOf)));
  const columns = [...byKey.values()];
  const named = (name: string, setting: string): string => {
    const column = byKey.get(keyOf(name));
    if (column) return column.name;
    throw new Fault(
      unknown(
        'column',
        name,
        columns.map((each) => each.name),
      ),
      { setting },
    );
  };
  const forced = new Map(types.entries().map(([name, type]) => [named(name, 'types'), type]));
  for (const name of filled) named(name, 'fill_down');
  if (fileColumn && byKey.has(keyOf(fileColumn)))
    throw new Fault(`there already is a column "${fileColumn}". Choose another name.`, { setting: 'file_column' });
  noteMissingColumns(sources, columns, reading);
  const [first] = sources;
  const isReady =
    sources.length === 1 &&
    !fileColumn &&
    columns.every(({ type }, index) => first?.table.columns[index]?.type === type);
  const source =
    first && isReady ? { ...first, hints: columns.map(({ hints }) => hints) } : await stack(sources, columns, reading);
  const table = await typeColumns(source, forced, reading);
  await warnOfDayNumbers(table, (name) => forced.has(name), reading);
  return table;
}
