import { KEEPS, type Keep, type VariableRow } from '../definitions';
import type { Field } from '../field';
import { groupBy } from '../group-by';
import { keyword, parseChoice, parseName, refuseResultName } from '../keywords';
import type { Problems } from '../problems';
import { isSecretName, loginsIn } from '../secrets';
import { isKept, slotName } from '../variables/catalog';
import { VARIABLE_TYPES } from '../variables/types';
import { VARIABLE_SCOPES } from './columns';
import { readSettings } from './read-settings';
import type { Row } from './rows';

export const isSecret = ({ name, key, type }: VariableRow): boolean =>
  type === 'secret' || isSecretName(key === undefined ? name : `${name}_${key}`);

export function warnOfTypedSecret(field: Field, isWholeSecret: boolean, problems: Problems): void {
  const isTyped = isWholeSecret
    ? field.tokens.length === 0 && field.value.type !== 'boolean'
    : field.typedSecrets?.length || loginsIn(field.value.text).some(({ password }) => !/\{!|\$\{/.test(password));
  if (isTyped) {
    problems.warning(
      field.cell,
      'anyone who gets this file can read the secret typed here. Move it to .env and write {!env.NAME}.',
    );
  }
}

const parseKeep = (text: string): Keep => (keyword(text) === 'false' ? 'no' : parseChoice('keep', text, KEEPS));

/** The variable that a set_variable row of either sheet sets. */
export function readVariable(
  row: Row,
  about: Pick<VariableRow, 'job' | 'name' | 'origin'>,
  settings: Map<string, Field>,
  problems: Problems,
): VariableRow {
  const cell = row.cell('step_name');
  const variable: VariableRow = {
    ...about,
    cell,
    scope: row.read('variable_scope', (text) => parseChoice('scope', text, VARIABLE_SCOPES), problems) ?? 'job',
    key: settings.get('var_key')?.value.text.trim(),
    type: row.read('type', (text) => parseChoice('type', text, VARIABLE_TYPES), problems),
    value: settings.get('var_value'),
    keep: row.read('keep', parseKeep, problems),
  };
  problems.attempt(cell, () => refuseResultName(about.name));
  if (variable.value && settings.has('code')) {
    problems.error(variable.value.cell, 'the row has both a value and code. Keep one of them.');
  }
  if (isKept(variable) && isSecret(variable)) {
    problems.error(
      row.cell('keep'),
      `"${about.name}" is a secret, by its type or its name, and secrets are never stored. Clear keep, or rename it.`,
    );
  }
  if (isKept(variable) && about.origin === 'computed') {
    problems.error(
      row.cell('keep'),
      'keep belongs to the row that gives the starting value. Add that row to the Variables sheet.',
    );
  }
  if (variable.value) warnOfTypedSecret(variable.value, isSecret(variable), problems);
  return variable;
}

export function readVariablesSheet(rows: Row[], all: Problems): VariableRow[] {
  const variables = new Map<string, VariableRow>();
  for (const row of rows) {
    const job = row.read('job', parseName, all);
    const problems = all.of(job);
    row.read('step', (text) => parseChoice('step', text, ['set_variable']), problems);
    if (!row.has('step_name')) {
      if (!row.isHeading())
        problems.error(row.cell('step_name'), 'the variable has no name. Write one here, also on each row of a block.');
      continue;
    }
    const name = row.read('step_name', parseName, problems);
    if (name === undefined) continue;
    const variable = readVariable(
      row,
      { job, name, origin: 'variables' },
      readSettings(row, 'set_variable', problems),
      problems,
    );
    const result = variable.value?.tokens.find((token) => token.source === 'step');
    if (result) {
      problems.error(
        row.cell('details.var_value'),
        `${result.text} is not known before the run. Move this row to Steps, as a set_variable step.`,
      );
      variable.value = undefined;
    }
    const identity = JSON.stringify([job, variable.scope, name, variable.key]);
    const earlier = variables.get(identity);
    if (earlier)
      problems.error(variable.cell, `"${name}" already has a value in ${earlier.cell}. Remove one of the rows.`);
    else variables.set(identity, variable);
  }
  checkKeptGlobals([...variables.values()], all);
  return [...variables.values()];
}

/** A kept value lasts as long as its cell does, so jobs that share one must share the cell. */
function checkKeptGlobals(rows: VariableRow[], problems: Problems): void {
  const globals = rows.filter(({ scope }) => scope === 'global');
  for (const same of groupBy(globals, slotName).values()) {
    for (const row of same.some(isKept) ? same.slice(1) : [])
      problems.error(
        row.cell,
        `the global variable "${row.name}" is kept for all jobs, and already starts in ${same[0]?.cell}. Remove one of the rows, or make them job variables.`,
      );
  }
}
