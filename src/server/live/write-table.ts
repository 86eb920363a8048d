import { areaText, cellName } from '../../model/address';
import { type Ask, type Expectation, type LiveValue, type Operation, pack } from '../../model/api/live';
import { plainBlock } from '../../model/cells/blocks';
import type { DateSystem } from '../../model/cells/serial-dates';
import { Fault, messageOf } from '../../model/problems';
import type { Table } from '../../tables/table';
import type { Tables } from '../../tables/tables';
import { receiptEntry, UNFINISHED, writtenFormula, writtenName } from '../../workbook/written-columns';
import { inBatches } from './batches';
import { chooseLooks, dress, type LiveColumn } from './looks';
import { findReferences } from './references';
import { fillUsersColumns, findWrittenName, firstRowBlock, noticeRow, placeTable } from './reshape';
import { type PlannedWrite, restore } from './restore';
import { rowChunks } from './row-chunks';
import { beyond } from './table-areas';

/** The step's columns that stand side by side, and where in a row of the step's values they start. */
interface Stretch {
  columns: LiveColumn[];
  start: number;
}

function stretchesOf(columns: LiveColumn[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const [start, column] of columns.filter(({ values }) => values).entries()) {
    const last = stretches.at(-1);
    if (last?.columns.at(-1)?.number === column.number - 1) last.columns.push(column);
    else stretches.push({ columns: [column], start });
  }
  return stretches;
}

const partOf = (line: LiveValue[], { columns, start }: Stretch): LiveValue[] =>
  line.slice(start, start + columns.length);

/** One edit on its way into Excel. */
class Write {
  /** Whether Excel may have changed anything yet. */
  hasBegun = false;
  readonly receipt = Date.now();
  private done = 0;
  private readonly stretches: Stretch[];

  constructor(
    private readonly ask: Ask,
    private readonly planned: PlannedWrite,
    private readonly columns: LiveColumn[],
    private readonly rows: Table,
    private readonly tables: Tables,
  ) {
    this.stretches = stretchesOf(columns);
  }

  async run(references: Operation[], dates: DateSystem): Promise<void> {
    const { edit, layout } = this.planned;
    const written = this.columns.flatMap(({ values }) => values ?? []);
    const name = writtenName(edit.name);
    const setsName = findWrittenName(layout, edit.name) ? 'setName' : 'addHiddenName';
    const marking: Operation = { do: setsName, name, formula: writtenFormula([UNFINISHED, ...written]) };
    // Formulas go with the first request as far as they fit: only this write knows what they were.
    const [formulas = [], ...moreFormulas] = inBatches([...fillUsersColumns(edit, this.columns), ...references]);
    await this.send([
      ...(edit.before ? [marking, ...placeTable(edit)] : [...placeTable(edit), marking]),
      ...this.stretches.map(({ columns }): Operation => ({ do: 'enter', block: noticeRow(columns, edit.area) })),
      ...formulas,
    ]);
    for (const operations of moreFormulas) await this.send(operations);
    let first: LiveValue[] | undefined;
    for await (const lines of rowChunks(written, dates, this.rows, this.tables)) {
      first ??= lines.shift();
      await this.sendRows(lines);
    }
    await this.sendFirstRow(first ?? written.map(() => ''));
    // Looks come after all the values, as they cannot be put back.
    this.tables.signal.throwIfAborted();
    for (const operations of inBatches(dress(edit, this.columns))) await this.put(operations);
    await this.put([{ do: 'setName', name, formula: writtenFormula([receiptEntry(this.receipt), ...written]) }], true);
  }

  private async sendRows(lines: LiveValue[][]): Promise<void> {
    if (lines.length === 0) return;
    const top = this.planned.edit.area.top + 2 + this.done;
    const operations = this.stretches.map((stretch): Operation => {
      const left = stretch.columns[0]?.number ?? 0;
      const area = { top, left, bottom: top + lines.length - 1, right: left + stretch.columns.length - 1 };
      const values = this.stretches.length > 1 ? lines.map((line) => partOf(line, stretch)) : lines;
      return { do: 'enter', block: plainBlock(area, values) };
    });
    await this.send(operations);
    this.done += lines.length;
  }

  private async sendFirstRow(line: LiveValue[]): Promise<void> {
    const { area } = this.planned.edit;
    await this.send(
      this.stretches.map((stretch) => ({
        do: 'enter',
        block: firstRowBlock(stretch.columns, area, partOf(line, stretch)),
      })),
    );
    this.done = this.rows.rowCount;
  }

  /** A request is never abandoned halfway, or nobody would know what there is to take back. */
  private send(operations: Operation[]): Promise<void> {
    this.tables.signal.throwIfAborted();
    return this.put(operations);
  }

  private async put(operations: Operation[], isLast = false): Promise<void> {
    const { sheet, name, area, before, isNewSheet } = this.planned.edit;
    const isFirst = !this.hasBegun;
    const expects: Expectation = isFirst
      ? { isNewSheet, table: before && { name, area: before.area }, vacant: beyond(area, before?.area) }
      : { isNewSheet: false, table: { name, area }, vacant: [] };
    const progress = isLast ? undefined : { done: this.done, total: this.rows.rowCount };
    this.hasBegun = true;
    const unexpected = await this.ask({ kind: 'change', sheet, operations: pack(operations), expects, progress });
    if (unexpected === null) return;
    this.hasBegun = !isFirst;
    throw new Fault(`${unexpected} during the write to ${cellName(sheet, area.top, area.left)}. Run again.`);
  }
}

/** Fills the table in Excel. If that fails or is cancelled, what was there is put back, or the error says that it was not. */
export async function writeTable(ask: Ask, planned: PlannedWrite, rows: Table, tables: Tables): Promise<number> {
  const { edit, layout } = planned;
  const { signal } = tables;
  const references = await findReferences(ask, edit, layout, signal);
  const write = new Write(ask, planned, await chooseLooks(ask, edit, signal), rows, tables);
  const dates = await ask({ kind: 'calculate' }, signal);
  try {
    await write.run(references.follow, dates);
    return write.receipt;
  } catch (error) {
    if (!write.hasBegun) throw error;
    const cause = signal.aborted ? 'the write was stopped.' : messageOf(error);
    await restore(ask, planned, references.restore).catch((failure) => {
      throw new Fault(
        `${cause} The table ${edit.name} at ${edit.sheet}!${areaText(edit.area)} may lack rows, and what was there could not be put back: ` +
          `${messageOf(failure).replace(/\.$/, '')}. To mend it, run the step again, or close the workbook without saving.`,
      );
    });
    throw error instanceof Fault && !signal.aborted
      ? new Fault(`${cause} The workbook's cells are as they were.`, error.place)
      : error;
  }
}
