import { Unanswered } from '../../connectors/faults';
import { areaText } from '../../model/address';
import type { Ask } from '../../model/api/live';
import { Fault, messageOf } from '../../model/problems';
import type { Table } from '../../tables/table';
import type { Tables } from '../../tables/tables';
import { amendRows } from './amend-rows';
import { chooseLooks } from './looks';
import { findReferences } from './references';
import { replaceRows } from './replace-rows';
import { type PlannedWrite, restore } from './restore';
import { Write } from './write';

/** Fills the table in Excel. If that fails or is cancelled, what was there is put back, or the error says that it was not. */
export async function writeTable(ask: Ask, planned: PlannedWrite, rows: Table, tables: Tables): Promise<number> {
  const { edit, layout } = planned;
  const { signal } = tables;
  const references = await findReferences(ask, edit, layout, signal);
  const write = new Write(ask, planned, await chooseLooks(ask, edit, signal), rows, tables);
  const dates = await ask({ kind: 'calculate' }, signal);
  try {
    // Excel would take a reference to where the Total Row is to be, and shift it when that comes back.
    const [early, late] = edit.before?.hasTotals ? [[], references.follow] : [references.follow, []];
    await write.finish(await (edit.amendment ? amendRows : replaceRows)(write, early, dates), late);
    return write.receipt;
  } catch (error) {
    if (!write.hasBegun) throw error;
    const cause = signal.aborted ? 'the write was stopped.' : messageOf(error);
    await restore(ask, planned, references.restore).catch((failure) => {
      throw new Unanswered(
        `${cause} The table ${edit.name} at ${edit.sheet}!${areaText(edit.area)} may lack rows, and what was there could not be put back: ` +
          `${messageOf(failure).replace(/\.$/, '')}. To mend it, run the step again, or close the workbook without saving.`,
      );
    });
    throw error instanceof Fault && !signal.aborted
      ? new Fault(`${cause} The workbook's cells are as they were.`, error.place)
      : error;
  }
}
