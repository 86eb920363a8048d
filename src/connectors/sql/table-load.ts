import type { Changes } from '../../model/events';
import { count, Fault, listOf } from '../../model/problems';
import type { WriteMode } from '../../model/step-types/shared-settings';
import { SPELLINGS } from '../../model/tokens/server-spellings';
import type { Column, Table } from '../../tables/table';
import { declarationsOf, type Loaded, namesOf, type ServerColumn, type Shape, targetsOf } from './columns';
import { refuseLosses } from './losses';
import { Merge } from './merge';
import type { SqlSession, TableName, Target, Work } from './session';

export function parseTableName(text: string): TableName {
  const written = text.trim().match(/"(?:[^"]|"")*"|`[^`]*`|\[[^\]]*\]|[^.]+/g) ?? [];
  if (written.length === 0 || written.length > 2 || text.includes('\0'))
    throw new Fault('this is not the name of a table. Write orders, or finance.orders.', { setting: 'to' });
  return written.map((part) => {
    const isQuoted = /^(".*"|`.*`|\[.*\])$/s.test(part);
    return { text: isQuoted ? part.slice(1, -1).replaceAll('""', '"') : part.trim(), isQuoted };
  });
}

export interface LoadRequest {
  label: string;
  rows: Table;
  shapes: Map<Column, Shape>;
  mode: WriteMode;
  key: Column[];
  newColumns: 'add' | 'fail' | 'ignore';
}

function namesake(columns: ServerColumn[], { name }: Column): ServerColumn | undefined {
  const alike = columns.filter((column) => column.name.toLowerCase() === name.toLowerCase());
  return alike.find((column) => column.name === name) ?? alike[0];
}

/** One write of a result into a table, inside a transaction that the caller commits. */
export class TableLoad {
  private readonly columns: Loaded[];
  private readonly key: ServerColumn[];
  private readonly added: ServerColumn[];
  private readonly stage: string;
  private readonly merge: Merge;

  constructor(
    private readonly session: SqlSession,
    private readonly target: Target,
    private readonly request: LoadRequest,
    private readonly work: Work,
  ) {
    const { rows, shapes, key } = request;
    const wanted = this.sourcesToLoad();
    this.columns = wanted.map((source) => ({
      source,
      target:
        namesake(target.columns, source) ??
        session.column(source.name, shapes.get(source) as Shape, key.includes(source)),
    }));
    this.key = targetsOf(key.flatMap((column) => this.columns.filter(({ source }) => source === column)));
    this.added = targetsOf(this.columns).filter((column) => !target.columns.includes(column));
    this.stage = SPELLINGS[session.dialect].name('run_workbook_rows');
    this.merge = new Merge(session, this.stage, target, targetsOf(this.columns), this.key);
    if (request.mode === 'replace' && target.isView)
      throw new Fault(
        `${request.label} is a view, which hides what else a replace would delete. Name its table, or use mode: upsert.`,
        { setting: 'mode' },
      );
    if (request.mode === 'replace' && target.dependents.length > 0)
      throw new Fault(
        `deleting the rows of ${request.label} would delete or change those of ${listOf(target.dependents, 'and')} too. Use mode: upsert.`,
        { setting: 'mode' },
      );
    if (this.columns.length === 0 && rows.rowCount > 0)
      throw new Fault(`${request.label} has none of the result's columns. Name them alike in a sql step.`);
  }

  /** What `apply` would do. */
  async count(): Promise<Changes> {
    const { rows, mode } = this.request;
    this.logNewColumns('would get');
    await this.prepare(true);
    await this.session.forbidChanges();
    if (this.isNew || mode === 'append') return { add: rows.rowCount, change: 0, remove: 0 };
    if (rows.rowCount > 0) return mode === 'upsert' ? this.merge.countUpsert() : this.merge.countReplace();
    const [counted] = mode === 'replace' ? await this.session.values(`SELECT count(*) FROM ${this.target.sql}`) : [];
    return { add: 0, change: 0, remove: Number(counted?.[0] ?? 0) };
  }

  async apply(): Promise<Changes> {
    const { session, target, request, work } = this;
    const { rows, mode } = request;
    const isMerged = mode === 'upsert' && !this.isNew;
    // Where a change of shape commits at once, it waits until the server has all the rows.
    const cannotUndo = session.commitsAtOnce !== undefined && this.added.length > 0;
    await this.prepare(isMerged || cannotUndo);
    await this.reshape();
    try {
      if (cannotUndo) await session.begin(true);
      const remove = mode === 'replace' && !this.isNew ? await session.run(`DELETE FROM ${target.sql}`) : 0;
      if (rows.rowCount > 0 && isMerged) return await this.merge.upsert();
      if (rows.rowCount === 0) return { add: 0, change: 0, remove };
      const add = await (cannotUndo ? this.merge.append() : session.load(target.sql, rows, this.columns, work.tables));
      if (add < rows.rowCount)
        work.log('warning', `${request.label} passed over ${count(rows.rowCount - add, 'row')}, by a rule of its own.`);
      return { add, change: 0, remove };
    } catch (error) {
      if (cannotUndo) await this.undoReshaping().catch(() => {});
      throw error;
    }
  }

  logNewColumns(verb: string): void {
    if (this.isNew || this.added.length === 0) return;
    const names = this.added.map(({ name }) => `"${name}"`);
    this.work.log(
      'info',
      `${this.request.label} ${verb} the column${names.length > 1 ? 's' : ''} ${listOf(names, 'and')}.`,
    );
  }

  private get isNew(): boolean {
    return this.target.columns.length === 0;
  }

  private sourcesToLoad(): Column[] {
    const { label, rows, key, newColumns } = this.request;
    const unknown = rows.columns.filter((column) => !namesake(this.target.columns, column));
    if (this.isNew || unknown.length === 0) return rows.columns;
    // A result with no rows may not know its columns.
    if (rows.rowCount === 0) return [];
    const lacked = key.find((column) => unknown.includes(column));
    if (lacked)
      throw new Fault(`${label} has no column "${lacked.name}" to be its key. Name one that it has.`, {
        setting: 'key',
      });
    const names = listOf(
      unknown.map(({ name }) => `"${name}"`),
      'or',
    );
    if (newColumns === 'fail')
      throw new Fault(
        `${label} has no column ${names}. Leave that out in a sql step, or set new_columns to add or ignore.`,
        {
          setting: 'new_columns',
        },
      );
    if (newColumns === 'add') return rows.columns;
    this.work.log('info', `${label} has no column ${names}, so that is left out.`);
    return rows.columns.filter((column) => !unknown.includes(column));
  }

  private async prepare(isStaged: boolean): Promise<void> {
    const { session, request, work } = this;
    if (request.rows.rowCount === 0) return;
    await refuseLosses(work.tables, request.rows, this.columns);
    if (!isStaged) return;
    await session.stage(this.stage, request.rows, this.columns, this.key, work.tables);
    if (request.mode !== 'upsert' || this.isNew) return;
    await this.merge.spellTimesAsTarget();
    await this.merge.refuseKeysTakenAsOne(request.key.some(({ type }) => type === 'VARCHAR'));
  }

  private async reshape(): Promise<void> {
    const { session, target, key } = this;
    const declarations = declarationsOf(this.added, session.dialect);
    const primaryKey = key.length > 0 ? [`PRIMARY KEY (${namesOf(key, session.dialect)})`] : [];
    if (this.isNew) await session.run(`CREATE TABLE ${target.sql} (${[...declarations, ...primaryKey]})`);
    else
      for (const declaration of declarations) await session.run(`ALTER TABLE ${target.sql} ADD COLUMN ${declaration}`);
  }

  private async undoReshaping(): Promise<void> {
    const { session, target } = this;
    const drops = this.added.map((column) => `DROP COLUMN ${namesOf([column], session.dialect)}`);
    await session.run(`ROLLBACK; ${this.isNew ? `DROP TABLE ${target.sql}` : `ALTER TABLE ${target.sql} ${drops}`}`);
  }
}
