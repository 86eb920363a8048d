import type { LimitFunction } from 'p-limit';
import { type Area, areaText, cellName } from '../../model/address';
import type { Ask } from '../../model/api/live';
import { Fault } from '../../model/problems';
import type { Cells } from '../../tables/cells';
import type { Table } from '../../tables/table';
import type { Tables } from '../../tables/tables';
import type { Layout, Once, TableEdit, WritableWorkbook } from '../../workbook/port';
import { refuseUnfinished } from '../../workbook/written-columns';
import { refuseCellsBelowTotals } from './moved-cells';
import { type LiveSurvey, readCells, readLayout, surveySheet } from './read';
import { writeTable } from './write-table';

/** Whoever found an area by a table's old size would read a part of its new rows, and take them for all. */
function refuseResized(seen: Layout, now: Layout, sheet: string, area: Area): void {
  for (const table of seen.tables) {
    if (table.sheet !== sheet || areaText({ ...table.area, bottom: area.bottom }) !== areaText(area)) continue;
    const current = now.tables.find(({ name }) => name === table.name);
    if (current && areaText(current.area) !== areaText(table.area))
      throw new Fault(
        `the table ${table.name} at ${cellName(sheet, area.top, area.left)} changed as it was about to be read. Run again.`,
      );
  }
}

/** The workbook in Excel, for the length of one step. */
export class LiveWorkbook implements WritableWorkbook {
  private seen: Promise<Layout> | undefined;
  private readonly surveys = new Map<string, LiveSurvey>();

  constructor(
    private readonly ask: Ask,
    private readonly inTurn: LimitFunction,
  ) {}

  layout(): Promise<Layout> {
    this.seen ??= this.inTurn(() => readLayout(this.ask));
    return this.seen;
  }

  async read(sheet: string, area: Area, signal: AbortSignal): Promise<Cells> {
    const seen = await this.seen;
    return this.inTurn(async () => {
      const now = await readLayout(this.ask, signal);
      refuseUnfinished(now, sheet, area);
      if (seen) refuseResized(seen, now, sheet, area);
      return readCells(this.ask, sheet, area, signal);
    });
  }

  stored(sheet: string, area: Area, signal: AbortSignal): Promise<Cells> {
    return this.read(sheet, area, signal);
  }

  async survey(sheet: string, signal: AbortSignal): Promise<LiveSurvey> {
    const survey = this.surveys.get(sheet) ?? (await surveySheet(this.ask, sheet, await this.layout(), signal));
    this.surveys.set(sheet, survey);
    return survey;
  }

  refreshPivots(signal: AbortSignal): Promise<unknown> {
    return this.inTurn(() => this.ask({ kind: 'refreshPivots' }, signal));
  }

  async apply(edit: TableEdit, rows: Table, tables: Tables, once?: Once): Promise<number> {
    const layout = await this.layout();
    if (edit.amendment) refuseUnfinished(layout, edit.sheet, edit.area);
    const survey = edit.before && (await this.survey(edit.sheet, tables.signal));
    const oldCells = survey?.tableCells.get(edit.name) ?? [];
    if (survey) refuseCellsBelowTotals(edit, survey);
    const write = () => this.inTurn(() => writeTable(this.ask, { edit, layout, oldCells }, rows, tables));
    try {
      return await (once ? once.irrevocably(write) : write());
    } finally {
      this.seen = undefined;
      this.surveys.clear();
    }
  }
}
