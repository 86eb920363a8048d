import type { VariableRow } from '../definitions';
import { parseName, parseVariableName } from '../keywords';
import { Fault, listOf, unknown } from '../problems';
import { Catalog } from '../variables/catalog';
import { type Editor, type NamedRow, scopeOf } from './editor';
import { renameOverrides } from './overrides';
import { changeSettings, renameTokens } from './references';

export type VariableName = Pick<VariableRow, 'job' | 'scope' | 'name'>;

/** Jobs, and undefined for the rows of Variables that serve every job. */
type Owners = Set<string | undefined>;

export const nameCell = ({ sheet, number }: NamedRow): string => sheet.cellName(number, 'step_name');

export function refuseTakenStep(namesake: NamedRow | undefined): void {
  if (namesake)
    throw new Fault(
      `the job "${namesake.job}" already has a step "${namesake.name}", in ${nameCell(namesake)}. Choose another name.`,
    );
}

/** Puts `replacement` in place of the item, and keeps the spaces around it. */
const replacing = (item: string, wanted: string, replacement: string): string =>
  item.trim().normalize() === wanted ? item.replace(item.trim(), () => replacement) : item;

function renameStepReferences(editor: Editor, job: string, from: string, to: string): void {
  const inList = (item: string) => replacing(replacing(item, from, to), `\${step_${from}}`, `\${step_${to}}`);
  const inJobAndStep = (text: string, key: string) => {
    const [named = '', step = '', ...more] = text.split('/');
    const isMeant = key === 'from' && named.trim().normalize() === job && step !== '';
    return isMeant ? [named, replacing(step, from, to), ...more].join('/') : text;
  };
  for (const row of editor.steps()) {
    const { sheet, number } = row;
    if (row.type === 'read_result') changeSettings(row, inJobAndStep);
    if (row.job !== job) continue;
    renameTokens(row, { source: 'step', from, to });
    sheet.set(number, 'depends_on', sheet.text(number, 'depends_on').replace(/[^,;\r\n]+/g, inList));
    sheet.set(number, 'inside', replacing(sheet.text(number, 'inside'), from, to));
  }
}

/** Renames these rows and, in each job where no step keeps the old name, what refers to them as steps. */
function renameRows(editor: Editor, rows: NamedRow[], from: string, to: string): void {
  const jobs = new Set(rows.flatMap(({ sheet, job }) => (sheet.kind === 'Steps' && job ? job : [])));
  refuseTakenStep(editor.steps().find(({ job, name }) => jobs.has(job) && name === to));
  for (const { sheet, number } of rows) sheet.set(number, 'step_name', to);
  const namesakes = editor.steps().filter(({ name }) => name === from);
  for (const job of jobs) if (!namesakes.some((row) => row.job === job)) renameStepReferences(editor, job, from, to);
}

/** Who shares the variable. A job with a starting value of its own has another variable than the one for every job. */
function ownersOf({ job, scope, name }: VariableName, namesakes: VariableRow[], jobs: string[]): Owners {
  if (scope === 'global') return new Set([undefined, ...jobs]);
  const startsFromShared = (each: string) =>
    new Catalog(namesakes, each).slots().some(({ start }) => start?.name === name && start.job === undefined);
  const sharing = new Set([undefined, ...jobs.filter(startsFromShared)]);
  return sharing.has(job) ? sharing : new Set([job]);
}

/** A row that serves every job reads each job's own variable, so it cannot follow a rename in only some of them. */
function refuseSplit(row: NamedRow, name: string, others: (string | undefined)[]): void {
  if (others.length === 0) return;
  const who = listOf([...new Set(others.map((job) => job ?? 'the other jobs'))], 'and');
  throw new Fault(
    `"${row.name}" serves every job, and also reads the "${name}" of ${who}. Give each job its own "${row.name}" first.`,
    { cell: nameCell(row) },
  );
}

export function renameVariableIn(editor: Editor, variable: VariableName, newName: string): void {
  const { scope, name: from } = variable;
  const to = parseVariableName(newName);
  if (to === from) return;
  const all = editor.namedRows();
  const { variables } = editor.definitions();
  const inScope = variables.filter((row) => row.scope === scope);
  const namesakes = inScope.filter(({ name }) => name === from);
  const owners = ownersOf(variable, namesakes, [...new Set(all.flatMap(({ job }) => job ?? []))]);
  const setters = all.filter((row) => row.type === 'set_variable' && scopeOf(row) === scope);
  const rows = setters.filter(({ job, name }) => owners.has(job) && name === from);
  const seen = [...inScope, ...setters.map((row) => ({ ...row, cell: nameCell(row) }))].filter(
    ({ job }) => job === undefined || owners.has(job) || owners.has(undefined),
  );
  if (rows.length === 0 && !namesakes.some(({ job }) => owners.has(job))) {
    const names = seen.flatMap(({ job, name }) => (owners.has(job) ? name : []));
    throw new Fault(unknown('variable', from, names));
  }
  const taken = seen.find(({ name }) => name === to);
  if (taken) throw new Fault(`there is already a variable "${to}", in ${taken.cell}. Choose another name.`);

  const others = namesakes.map(({ job }) => job).filter((job) => !owners.has(job));
  for (const row of all.filter(({ job }) => job === undefined || owners.has(job))) {
    if (renameTokens(row, { source: scope, from, to }) && row.job === undefined) refuseSplit(row, from, others);
  }
  renameRows(editor, rows, from, to);
  // `var.NAME` does not say which scope it means. Where a job has both, it stays with the job variable.
  const hidesGlobal = (job: string | undefined) =>
    variables.some((row) => row.scope === 'job' && row.name === from && (row.job ?? job) === job);
  renameOverrides(editor, new Set([...owners].filter((job) => scope === 'job' || !hidesGlobal(job))), from, to);
}

/** A set_variable step is named after its variable, so that is renamed with it. */
export function renameStepIn(editor: Editor, job: string, from: string, newName: string): void {
  const to = parseName(newName);
  const steps = editor.steps().filter((row) => row.job === job);
  const rows = steps.filter(({ name }) => name === from);
  if (rows.length === 0) {
    const names = steps.map(({ name }) => name);
    throw new Fault(unknown('step', from, names));
  }
  if (to === from) return;
  const scopes = new Set(rows.filter(({ type }) => type === 'set_variable').map(scopeOf));
  if (scopes.size > 1 || (scopes.size > 0 && rows.some(({ type }) => type !== 'set_variable')))
    throw new Fault(
      `"${from}" names different things in ${listOf(rows.map(nameCell), 'and')}. Rename one in its cell.`,
    );
  const [scope] = scopes;
  if (scope) renameVariableIn(editor, { job, scope, name: from }, to);
  else renameRows(editor, rows, from, to);
}
