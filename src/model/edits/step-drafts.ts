import { parseName, parseVariableName, parseYesNo } from '../keywords';
import { Fault, Problems } from '../problems';
import type { Grid } from '../sheets/grid';
import { settingIn } from '../sheets/read-settings';
import type { StepTypeName } from '../step-types';
import { Editor, editing, type NamedRow, stepTypeIn } from './editor';
import { refuseTakenStep, renameStepIn } from './rename';
import { setColumns, settingsOf } from './row-settings';
import type { SheetEdit } from './sheet-edit';
import type { SheetEditor } from './sheet-editor';

/** A step as a form holds it. What is blank or absent is empty. */
export type StepDraft = {
  name: string;
  type: StepTypeName;
  /** By setting key, wherever the row keeps it. */
  settings: Record<string, string>;
  /** The other columns of Steps. */
  columns: Record<string, string>;
};

export interface StepRow {
  job: string;
  row: number;
  sheet: string;
  /** The cell of its name. */
  cell: string;
  draft: StepDraft;
}

const isOtherColumn = (column: string): boolean =>
  !['job', 'step_name', 'step', 'details'].includes(column) && settingIn(column) === undefined;

function draftOf({ sheet, number, name, type }: NamedRow): StepDraft {
  const columns = sheet.columns.filter(isOtherColumn).map((column) => [column, sheet.text(number, column)]);
  return {
    name,
    type: type ?? (sheet.text(number, 'step').trim() as StepTypeName),
    settings: Object.fromEntries(settingsOf(sheet, number)),
    columns: Object.fromEntries(columns.filter(([, text]) => text)),
  };
}

/** Every step row as it is written, also those that are disabled or invalid. */
export const stepRows = (grids: Grid[]): StepRow[] =>
  new Editor(grids).steps().map((row) => ({
    job: row.job,
    row: row.number,
    sheet: row.sheet.grid.name,
    cell: row.sheet.cellName(row.number, 'step_name'),
    draft: draftOf(row),
  }));

/** Writes all but the name, and empties what the draft no longer has. */
function writeDraft(sheet: SheetEditor, row: number, { type, settings, columns }: StepDraft): void {
  if (stepTypeIn(sheet.text(row, 'step')) !== type && sheet.text(row, 'step').trim() !== type)
    sheet.set(row, 'step', type);
  const keys = [...settingsOf(sheet, row).keys(), ...Object.keys(settings)];
  const others = [...sheet.columns, ...Object.keys(columns)].filter(isOtherColumn);
  setColumns(sheet, row, {
    ...Object.fromEntries(keys.map((key) => [`details.${key}`, settings[key] ?? ''])),
    ...Object.fromEntries(others.map((column) => [column, columns[column] ?? ''])),
  });
}

const isEnabled = ({ sheet, number }: NamedRow): boolean =>
  new Problems().attempt(null, () => parseYesNo(sheet.text(number, 'enabled'))) !== false;

/** The other rows of the job that cannot have this name along with the row. Rows of one variable can. */
const rivalsOf = (editor: Editor, { job, number, type }: Omit<NamedRow, 'name'>, name: string): NamedRow[] =>
  editor
    .steps()
    .filter((other) => other.job === job && other.name === name && other.number !== number)
    .filter((other) => type !== 'set_variable' || other.type !== type);

function nameRow(editor: Editor, row: Omit<NamedRow, 'name'>, written: string): void {
  const name = row.type === 'set_variable' ? parseVariableName(written) : parseName(written);
  refuseTakenStep(rivalsOf(editor, row, name)[0]);
  row.sheet.set(row.number, 'step_name', name);
}

function addStep(editor: Editor, job: string, draft: StepDraft): void {
  const sheet = editor.ensure('Steps');
  const row = { sheet, number: sheet.nextRow(), job: parseName(job), type: draft.type };
  sheet.set(row.number, 'job', row.job);
  nameRow(editor, row, draft.name);
  writeDraft(sheet, row.number, draft);
  sheet.refuseComment(row.number);
}

function changeStep(editor: Editor, job: string, number: number, draft: StepDraft): void {
  const found = editor.steps().find((row) => row.job === job && row.number === number);
  if (!found) throw new Fault(`row ${number} is no longer a step of the job "${job}". Open the step again.`);
  const row = { ...found, type: draft.type };
  writeDraft(row.sheet, number, draft);
  if (draft.name.trim().normalize() !== row.name) {
    // Where the name is there twice, the references stay with the other row.
    const ownsName = row.name !== '' && !rivalsOf(editor, row, row.name).some(isEnabled);
    if (ownsName) renameStepIn(editor, job, row.name, draft.name);
    else nameRow(editor, row, draft.name);
  }
  row.sheet.refuseComment(number);
}

/** With no `row`, the step is added below the last one. */
export const saveStep = (grids: Grid[], job: string, row: number | undefined, draft: StepDraft): SheetEdit =>
  editing(grids, (editor) => (row === undefined ? addStep(editor, job, draft) : changeStep(editor, job, row, draft)));
