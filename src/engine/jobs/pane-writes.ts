import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { localFile, realPathOf } from '../../files/find';
import { count, Fault, messageOf } from '../../model/problems';
import type { SheetWrite } from '../../steps/context';
import type { PaneWrite } from '../../store/panes';
import { Result } from '../../tables/result';
import type { Tables } from '../../tables/tables';
import { planWrite } from '../../workbook/plan-write';
import type { Workbook } from '../../workbook/port';
import { hasReceipt } from '../../workbook/written-columns';
import type { Project } from '../project';
import type { Reporter } from '../run/reporter';
import { newId } from './order';

/** Sees to it that rows which went into Excel are not lost if the user closes it without saving. */
export class PaneWriteGuard {
  constructor(
    private readonly project: Project,
    private readonly reporter: Reporter,
    /** The job's next run would not write these rows again, or nobody was there to decide against them. */
    private readonly keepsRows: boolean,
  ) {}

  async note(
    { file, table, request, rows, receipt }: SheetWrite,
    tables: Tables,
    keepsRows = this.keepsRows,
  ): Promise<void> {
    const { paneWrites, progress } = this.project.state;
    const [run, path] = [this.reporter.run.id, await realPathOf(file)];
    if (receipt === undefined) return request.mode === 'replace' ? paneWrites.supersede(path, table) : undefined;
    const stem = `${progress.folder(run, '')}pane-${newId()}`;
    const extension = keepsRows && (await new Result(rows, tables).save(progress.locate(stem)));
    const kept = extension ? { path: stem + extension, rowCount: rows.rowCount, columns: rows.columns } : undefined;
    paneWrites.note({ run, path, table, request, receipt, rows: kept });
  }

  /** Looks at what has become of the job's earlier writes, and makes again those that were not saved. */
  async mend(tables: Tables): Promise<void> {
    const { state, workbooks, folder } = this.project;
    for (const write of state.paneWrites.ofJob(this.reporter.run.job)) {
      const file = localFile(write.path, folder);
      const isIn = async (workbook: Promise<Workbook>) => hasReceipt(await (await workbook).layout(), write);
      if (existsSync(file.path) && !(await isIn(workbooks.saved(file)))) {
        if (workbooks.isHeld(file) || (await isIn(workbooks.open(file)))) continue;
        await this.repeat(write, tables).catch((error) => {
          if (!(error instanceof Fault)) throw error;
          throw new Fault(
            `what run ${write.run} wrote to ${basename(file.path)} was not saved, and cannot be written again: ${messageOf(error)}`,
          );
        });
      }
      state.paneWrites.forget(write.id);
    }
  }

  private async repeat({ run, path, request, rows: kept }: PaneWrite, tables: Tables): Promise<void> {
    const { state, workbooks, folder } = this.project;
    if (!kept) return;
    const file = localFile(path, folder);
    const rows = await new Result({ ...kept, path: state.progress.locate(kept.path) }, tables).table();
    await workbooks.change(file, async (workbook) => {
      const { edit, rows: filling } = await planWrite(workbook, request, rows, tables);
      if (edit.amendment?.rows.length === 0) return;
      const receipt = await workbook.apply(edit, filling, tables);
      await this.note({ file, table: edit.name, request, rows, receipt }, tables, true);
      const what = `the ${count(rows.rowCount, 'row')} that run ${run} wrote to ${edit.name}`;
      this.reporter.log(
        'warning',
        null,
        `${file.label} was closed without saving ${what}. They have been written again.`,
      );
    });
  }
}
