import type { Definitions } from '../definitions';
import { keyword } from '../keywords';
import { Fault, Problems } from '../problems';
import { findDefinitionSheets, type Grid, type SheetKind } from '../sheets/grid';
import { readDefinitions } from '../sheets/read-definitions';
import { readSheet } from '../sheets/rows';
import { STEP_TYPE_NAMES, type StepTypeName } from '../step-types';
import { cellAt } from './apply-edit';
import type { Entered, SheetEdit } from './sheet-edit';
import { SheetEditor } from './sheet-editor';
import { sheetTemplate } from './template';

/** A row of Steps or Variables, whether or not it is enabled and valid. */
export interface NamedRow {
  sheet: SheetEditor;
  number: number;
  /** Undefined for a row of Variables that serves every job. */
  job: string | undefined;
  name: string;
  type: StepTypeName | undefined;
}

export const scopeOf = ({ sheet, number }: Pick<NamedRow, 'sheet' | 'number'>): 'job' | 'global' =>
  keyword(sheet.text(number, 'variable_scope')) === 'global' ? 'global' : 'job';

export const stepTypeIn = (text: string): StepTypeName | undefined =>
  STEP_TYPE_NAMES.find((name) => name === keyword(text));

/** Gathers changes to the definition sheets, each of which sees those before it, into one edit. */
export class Editor {
  private readonly sheets = new Map<SheetKind, SheetEditor>();
  private readonly names: Map<SheetKind, string>;
  private readonly added = new Map<SheetKind, SheetEditor>();

  constructor(private readonly grids: Grid[]) {
    this.names = findDefinitionSheets(grids.map(({ name }) => name));
    for (const kind of this.names.keys()) {
      const grid = this.gridOf(kind) as Grid;
      const layout = readSheet(grid, kind, new Problems());
      if (layout) this.sheets.set(kind, new SheetEditor(grid, kind, layout));
    }
  }

  /** Undefined if there is none that can be read. */
  sheet(kind: SheetKind): SheetEditor | undefined {
    return this.sheets.get(kind);
  }

  /** The sheet, which is added if it is missing, and given a header if it is empty. */
  ensure(kind: SheetKind): SheetEditor {
    const found = this.sheets.get(kind);
    if (found) return found;
    const existing = this.gridOf(kind);
    const grid = existing ?? { name: this.prefix() + kind, rows: new Map() };
    const problems = new Problems();
    readSheet(grid, kind, problems);
    const [problem] = problems.list();
    if (problem) throw new Fault(`in ${grid.name}, ${problem.message}`, { cell: problem.cell ?? undefined });
    const sheet = new SheetEditor(grid, kind, { header: Math.max(0, ...grid.rows.keys()) + 1, columns: new Map() });
    for (const { header } of sheetTemplate(kind, []).columns) sheet.position(header);
    this.sheets.set(kind, sheet);
    if (!existing) this.added.set(kind, sheet);
    return sheet;
  }

  steps(): (NamedRow & { job: string })[] {
    const sheet = this.sheets.get('Steps');
    let job = 'main';
    return (sheet?.rows() ?? []).flatMap((row) => {
      const { number } = row;
      job = sheet?.name(number, 'job') || job;
      if (!sheet || row.isHeading()) return [];
      return {
        sheet,
        number,
        job,
        name: sheet.name(number, 'step_name'),
        type: stepTypeIn(sheet.text(number, 'step')),
      };
    });
  }

  /** The rows of Variables, then those of Steps. */
  namedRows(): NamedRow[] {
    const sheet = this.sheets.get('Variables');
    const variables = sheet?.rows().map(({ number }): NamedRow => {
      const [job, name] = [sheet.name(number, 'job') || undefined, sheet.name(number, 'step_name')];
      return { sheet, number, job, name, type: 'set_variable' };
    });
    return [...(variables ?? []), ...this.steps()];
  }

  definitions(): Definitions {
    return readDefinitions(
      [...this.sheets.values()].map(({ grid }) => grid),
      new Problems(),
    );
  }

  edit(): SheetEdit {
    const added = [...this.added.values()];
    return {
      newSheets: [...this.added].map(([kind, sheet]) => sheetTemplate(kind, recordsOf(sheet), this.prefix())),
      cells: [...this.sheets.values()].flatMap((sheet) => (added.includes(sheet) ? [] : sheet.edits())),
    };
  }

  private gridOf(kind: SheetKind): Grid | undefined {
    return this.grids.find(({ name }) => name === this.names.get(kind));
  }

  private prefix(): string {
    return keyword(this.names.get('Steps') ?? '').startsWith('etl_') ? 'etl_' : '';
  }
}

/** The rows of a sheet that consists of nothing but edits, its header in row 1. */
function recordsOf(sheet: SheetEditor): Record<string, Entered>[] {
  const records: Record<string, Entered>[] = [];
  for (const { row, column, value } of sheet.edits().filter((edit) => edit.row > 1))
    records[row - 2] = { ...records[row - 2], [cellAt(sheet.grid, 1, column)?.text ?? '']: value };
  return records;
}

export function editing(grids: Grid[], change: (editor: Editor) => void): SheetEdit {
  const editor = new Editor(grids);
  change(editor);
  return editor.edit();
}
