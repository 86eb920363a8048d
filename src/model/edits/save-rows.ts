import { parseName, parseVariableName } from '../keywords';
import { Fault, unknown } from '../problems';
import type { Grid } from '../sheets/grid';
import { type Editor, editing, type NamedRow, scopeOf } from './editor';
import { nameCell, renameVariableIn } from './rename';
import { setColumns, settingsOf } from './row-settings';
import type { SheetEdit } from './sheet-edit';

/** Sets the given columns of the job's row in Jobs, and leaves the others. */
export const saveJob = (grids: Grid[], job: string, { job: _, ...columns }: Record<string, string>): SheetEdit =>
  editing(grids, (editor) => {
    const name = parseName(job);
    const listed = editor.sheet('Jobs');
    const found = listed?.rows().find(({ number }) => listed.name(number, 'job') === name);
    if (!found && Object.values(columns).every((text) => text.trim() === '')) return;
    const sheet = editor.ensure('Jobs');
    const row = found?.number ?? sheet.nextRow();
    if (!found) sheet.set(row, 'job', name);
    setColumns(sheet, row, columns);
    sheet.refuseComment(row);
  });

function newVariable(editor: Editor, name: string): NamedRow {
  const sheet = editor.ensure('Variables');
  const row: NamedRow = {
    sheet,
    number: sheet.nextRow(),
    job: undefined,
    name: parseVariableName(name),
    type: 'set_variable',
  };
  sheet.set(row.number, 'step_name', row.name);
  return row;
}

function findVariable(editor: Editor, cell: string): NamedRow {
  const row = editor.namedRows().find((each) => each.type === 'set_variable' && nameCell(each) === cell);
  if (row) return row;
  throw new Fault(`${cell} does not name a variable. If a script sets it, change the script, or add it to Variables.`);
}

function moveToJob(editor: Editor, row: NamedRow, written: string): void {
  const job = written.trim() === '' ? undefined : parseName(written);
  if (job === row.job) return;
  if (row.sheet.kind === 'Steps')
    throw new Fault(`"${row.name}" is a step of the job "${row.job}". Move its row in the sheet.`, {
      cell: nameCell(row),
    });
  const jobs = editor.steps().map((step) => step.job);
  if (job !== undefined && jobs.length > 0 && !jobs.includes(job)) throw new Fault(unknown('job', job, jobs));
  row.sheet.set(row.number, 'job', job ?? '');
}

/** What two rows of Variables must not have in common. */
function identityOf({ sheet, number }: NamedRow): string {
  const key = settingsOf(sheet, number).get('var_key')?.trim();
  return JSON.stringify([sheet.name(number, 'job'), scopeOf({ sheet, number }), sheet.name(number, 'step_name'), key]);
}

function refuseTwin(editor: Editor, row: NamedRow): void {
  const others = editor.namedRows().filter(({ sheet, number }) => sheet === row.sheet && number !== row.number);
  const twin = others.find((other) => identityOf(other) === identityOf(row));
  if (twin)
    throw new Fault(`"${twin.name}" already has a value in ${nameCell(twin)}. Change that, or choose another name.`);
}

/**
 * Sets the given columns of the row whose name is in `cell`, or of a new row in Variables.
 * A changed name renames the variable wherever it is used.
 */
export const saveVariable = (grids: Grid[], cell: string | undefined, columns: Record<string, string>): SheetEdit =>
  editing(grids, (editor) => {
    const { step_name: name, job, variable_scope: scope, ...rest } = columns;
    const row = cell === undefined ? newVariable(editor, name ?? '') : findVariable(editor, cell);
    const { sheet, number } = row;
    const identity = cell === undefined ? undefined : identityOf(row);
    setColumns(sheet, number, rest);
    // The references to rename are those of the job and scope that it has had until now.
    if (name !== undefined) renameVariableIn(editor, { job: row.job, scope: scopeOf(row), name: row.name }, name);
    if (job !== undefined) moveToJob(editor, row, job);
    if (scope !== undefined) sheet.set(number, 'variable_scope', scope);
    if (sheet.kind === 'Variables' && identityOf(row) !== identity) refuseTwin(editor, row);
    sheet.refuseComment(number);
  });
