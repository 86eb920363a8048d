import { type Area, cellName } from '../../model/address';
import { type Ask, type Expectation, type Operation, pack } from '../../model/api/live';
import { Fault } from '../../model/problems';
import type { Table } from '../../tables/table';
import type { Tables } from '../../tables/tables';
import { movedRows } from '../../workbook/moved-cells';
import { withTotals } from '../../workbook/port';
import { writtenAfter, writtenFormula, writtenName } from '../../workbook/written-columns';
import { inBatches } from './batches';
import type { LiveColumn } from './looks';
import { enterMoved } from './moved-cells';
import { findWrittenName } from './reshape';
import type { PlannedWrite } from './restore';
import { beyond } from './table-areas';

/** One edit on its way into Excel: its requests, and what each expects to find. */
export class Write {
  /** Whether Excel may have changed anything yet. */
  hasBegun = false;
  readonly receipt = Date.now();
  /** Rows, for showing progress. */
  done = 0;
  /** Where the table is once the first request has been made. */
  area: Area;
  private hasName: boolean;

  constructor(
    private readonly ask: Ask,
    readonly planned: PlannedWrite,
    readonly columns: LiveColumn[],
    readonly rows: Table,
    readonly tables: Tables,
  ) {
    this.area = planned.edit.area;
    this.hasName = findWrittenName(planned.layout, planned.edit.name) !== undefined;
  }

  /** Sets what the table's hidden name lists. */
  naming(entries: { name: string; format: string }[]): Operation {
    const operation = this.hasName ? 'setName' : 'addHiddenName';
    this.hasName = true;
    return { do: operation, name: writtenName(this.planned.edit.name), formula: writtenFormula(entries) };
  }

  /** A request is never abandoned halfway, or nobody would know what there is to take back. */
  send(operations: Operation[]): Promise<void> {
    this.tables.signal.throwIfAborted();
    return this.put(operations);
  }

  async sendAll(operations: Operation[]): Promise<void> {
    for (const batch of inBatches(operations)) await this.send(batch);
  }

  /** Looks come after all the values, as they cannot be put back. `late` are references that wait for the Total Row. */
  async finish(looks: Operation[], late: Operation[]): Promise<void> {
    const { edit, oldCells } = this.planned;
    const moves = movedRows(edit);
    const totals = edit.before?.hasTotals ? moves.splice(-1) : [];
    const isBlank = (number: number) => !edit.columns[number - edit.area.left]?.formula;
    this.tables.signal.throwIfAborted();
    for (const batch of inBatches([...looks, ...enterMoved(moves, oldCells, isBlank)])) await this.put(batch);
    if (totals.length > 0) {
      await this.put([{ do: 'showTotals', table: edit.name }, ...enterMoved(totals, oldCells, () => false)]);
      this.area = withTotals(this.area, edit);
    }
    for (const batch of inBatches(late)) await this.put(batch);
    await this.put([this.naming(writtenAfter(edit, this.receipt))], true);
  }

  private async put(operations: Operation[], isLast = false): Promise<void> {
    const { edit } = this.planned;
    const { sheet, name, area, isNewSheet } = edit;
    const isFirst = !this.hasBegun;
    const before = edit.before && withTotals(edit.before.area, edit);
    const expects: Expectation = isFirst
      ? { isNewSheet, table: before && { name, area: before }, vacant: beyond(withTotals(area, edit), before) }
      : { isNewSheet: false, table: { name, area: this.area }, vacant: beyond(area, this.area) };
    const progress = isLast ? undefined : { done: this.done, total: this.rows.rowCount };
    this.hasBegun = true;
    const unexpected = await this.ask({ kind: 'change', sheet, operations: pack(operations), expects, progress });
    if (unexpected === null) return;
    this.hasBegun = !isFirst;
    throw new Fault(`${unexpected} during the write to ${cellName(sheet, area.top, area.left)}. Run again.`);
  }
}
