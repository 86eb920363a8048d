import { overlaps } from '../model/address';
import type { Changes } from '../model/events';
import { Fault } from '../model/problems';
import type { WriteMode } from '../model/step-types/shared-settings';
import { pickRows } from '../tables/pick';
import type { Table } from '../tables/table';
import type { Tables } from '../tables/tables';
import { arrangeToAmend, arrangeToReplace } from './arrange-columns';
import { refuseStranded } from './attachments';
import { describeColumns, type SheetColumn } from './columns';
import { findTarget, type Target } from './find-target';
import { matchRows } from './match-rows';
import { refuseOrphans } from './orphans';
import {
  type EditColumn,
  type Layout,
  type Survey,
  sameName,
  type TableEdit,
  type TableInfo,
  type WritableWorkbook,
} from './port';
import { bodyOf, lastFilledRow, refuseCalculated, refuseUnwritable, sizedEdit } from './table-room';

const BLANK_SHEET: Survey = { runs: new Map(), obstacles: [], attachments: [], isProtected: false };

/** What a write_sheet step asks for. */
export interface SheetRequest {
  to: string;
  mode?: WriteMode;
  key?: string[];
}

export interface PlannedEdit {
  edit: TableEdit;
  /** The rows to apply it with. An amendment has only those that it fills, in its order. */
  rows: Table;
  /** Of an amendment. */
  changes?: Changes;
}

/** Turns a write into an edit, or refuses it because something of the user's would be lost. */
export class WritePlanner {
  /** Without its Total Row. */
  readonly table: TableInfo | undefined;

  private constructor(
    private readonly workbook: WritableWorkbook,
    private readonly request: SheetRequest,
    readonly target: Target,
    private readonly found: { layout: Layout; survey: Survey; result: SheetColumn[] },
    private readonly rows: Table,
    private readonly tables: Tables,
  ) {
    this.table = target.table && bodyOf(target.table);
  }

  static async of(
    workbook: WritableWorkbook,
    request: SheetRequest,
    rows: Table,
    tables: Tables,
  ): Promise<WritePlanner> {
    const layout = await workbook.layout();
    const target = findTarget(layout, request.to);
    const [result, survey] = await Promise.all([
      describeColumns(tables, rows),
      target.isNewSheet ? BLANK_SHEET : workbook.survey(target.sheet, tables.signal),
    ]);
    refuseUnwritable(target, survey);
    return new WritePlanner(workbook, request, target, { layout, survey, result }, rows, tables);
  }

  get hasRows(): boolean {
    return (
      this.table !== undefined && lastFilledRow(this.table, this.found.result, this.found.survey) > this.table.area.top
    );
  }

  async plan(): Promise<PlannedEdit> {
    const { table, request, found } = this;
    if (table) refuseCalculated(table, found.result, found.survey);
    const amends = table && request.mode && request.mode !== 'replace';
    const planned = await (amends ? this.amend(table) : this.replace());
    refuseStranded(found.survey.attachments, planned.edit);
    return planned;
  }

  private sized(columns: EditColumn[], rowCount: number): TableEdit {
    return sizedEdit(this.target, this.found.layout, this.found.survey, columns, rowCount);
  }

  private async match(table: TableInfo, columns: EditColumn[], comparesValues: boolean) {
    const { workbook, request, rows, tables } = this;
    const given = columns.filter(({ values }) => values);
    const key = (request.key ?? []).flatMap((name) => given.filter((column) => sameName(column.name, name)));
    const lacked = this.hasRows && key.find(({ was }) => was === undefined);
    if (lacked)
      throw new Fault(`the table ${table.name} has no column "${lacked.name}" to be its key. Name one that it has.`, {
        setting: 'key',
      });
    const cells = await workbook.stored(table.sheet, { ...table.area, top: table.area.top + 1 }, tables.signal);
    return matchRows(cells, key, comparesValues ? given.filter((column) => !key.includes(column)) : [], rows, tables);
  }

  private async amend(table: TableInfo): Promise<PlannedEdit> {
    const { rows, tables, found } = this;
    const columns = arrangeToAmend(table, found.result, found.survey);
    const matches = this.request.mode === 'upsert' ? await this.match(table, columns, true) : undefined;
    const rowOf = (index: number) => matches?.rows[index] ?? 0;
    const all = Array.from({ length: rows.rowCount }, (_, index) => index);
    const changed = all.filter((index) => matches?.differs[index]).sort((a, b) => rowOf(a) - rowOf(b));
    const added = all.filter((index) => rowOf(index) === 0);
    const firstNew = lastFilledRow(table, found.result, found.survey) + 1;
    const amendment = { firstNew, rows: [...changed.map(rowOf), ...added.map((_, index) => firstNew + index)] };
    const bottom = Math.max(table.area.bottom, firstNew + added.length - 1);
    return {
      edit: { ...this.sized(columns, bottom - table.area.top), amendment },
      rows: await pickRows(tables, rows, [...changed, ...added], amendment.rows),
      changes: { add: added.length, change: changed.length, remove: 0 },
    };
  }

  private async replace(): Promise<PlannedEdit> {
    const { table, rows, found } = this;
    const columns = arrangeToReplace(table, found.result, found.survey);
    if (!table) return { edit: this.sized(columns, rows.rowCount), rows };
    const isAttached = found.survey.attachments.some(({ area }) => overlaps(area, table.area));
    const needsOrigins = this.request.key?.length && (isAttached || columns.some(({ isCarried }) => isCarried));
    const origins = needsOrigins ? (await this.match(table, columns, false)).rows : undefined;
    for (const column of columns.filter(({ isCarried }) => isCarried))
      refuseOrphans(table, column, origins, found.survey);
    return { edit: { ...this.sized(columns, rows.rowCount), origins }, rows };
  }
}

export const planWrite = async (...given: Parameters<typeof WritePlanner.of>): Promise<PlannedEdit> =>
  (await WritePlanner.of(...given)).plan();
