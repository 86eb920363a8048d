import type { Job, Step, VariableRow } from '../definitions';
import { type Field, scanField } from '../field';
import {
  keyword,
  parseChoice,
  parseCount,
  parseDuration,
  parseName,
  parseYesNo,
  refuseResultName,
  splitList,
  yesOrNo,
} from '../keywords';
import { MOST } from '../limits';
import { count, Fault, Problems } from '../problems';
import { STEP_TYPE_NAMES, type StepTypeName, typeOf } from '../step-types';
import { ON_ERROR } from './columns';
import { nestSteps } from './nest-steps';
import { readSettings } from './read-settings';
import { readVariable, warnOfTypedSecret } from './read-variables';
import type { Entry, Row } from './rows';

const DEFAULT_RETRY_DELAY = 1000;

const newJob = (name: string, cell: string): Job => ({
  name,
  cell,
  enabled: true,
  timeout: undefined,
  folder: undefined,
  tags: [],
  description: undefined,
  after: undefined,
  steps: [],
  leftOut: new Map(),
});

const parseOnError = (text: string) => (keyword(text) === 'stop' ? 'fail' : parseChoice('on_error', text, ON_ERROR));

/** People guess a name for each format, as pandas has. */
function parseStepType(text: string): StepTypeName {
  const [, verb, format] = /^(read|write)_(csv|tsv|jsonl?|parquet|excel|xlsx)$/.exec(keyword(text)) ?? [];
  if (!format) return parseChoice('step type', text, STEP_TYPE_NAMES);
  throw new Fault(
    `unknown step type "${text}". Did you mean "${verb}_${/excel|xlsx/.test(format) ? 'sheet' : 'file'}"?`,
  );
}

/** A plain yes or no is taken as in any other cell. To SQL it would be a column. */
function scanCondition(entry: Entry): Field {
  const answer = entry.value.type === 'string' ? yesOrNo(entry.value.text) : undefined;
  return scanField(
    answer === undefined ? entry : { ...entry, value: { type: 'boolean', text: String(answer) } },
    'expression',
  );
}

function readStep(row: Row, job: string, name: string, type: StepTypeName, problems: Problems): Step {
  const settings = readSettings(row, type, problems);
  const condition = row.entry('if', problems);
  const step: Step = {
    name,
    key: name,
    position: 0,
    type,
    cell: row.cell('step_name'),
    settings,
    effect: typeOf({ type }).effect?.(settings),
    dependsOn: {
      cell: row.cell('depends_on'),
      names: row.read('depends_on', (text) => splitList(text.normalize()), problems) ?? [],
    },
    condition: condition && problems.attempt(condition.cell, () => scanCondition(condition)),
    // The user's own words stop nothing, whatever is wrong with them.
    description: row.read('description', (text) => text, new Problems()),
    retries: row.read('retries', parseCount, problems) ?? 0,
    retryDelay: row.read('retry_delay', parseDuration, problems) ?? DEFAULT_RETRY_DELAY,
    timeout: row.read('timeout', parseDuration, problems) || typeOf({ type }).usualTimeout,
    continueOnError: row.read('on_error', parseOnError, problems) === 'continue',
    sets: [],
    inside: row.read('inside', (text) => ({ name: text.normalize(), cell: row.cell('inside') }), problems),
    parent: undefined,
    children: [],
  };
  checkSettings(step, row, problems);
  if (type === 'set_variable') {
    const usesResult = settings.get('var_value')?.tokens.some((token) => token.source === 'step');
    const origin = condition || step.inside || usesResult || settings.has('code') ? 'computed' : 'typed';
    const variable = readVariable(row, { job, name, origin }, settings, problems);
    return { ...step, sets: [{ ...variable, waits: step.dependsOn.names.length > 0 }] };
  }
  for (const field of settings.values()) warnOfTypedSecret(field, false, problems);
  for (const column of ['variable_scope', 'type', 'keep'].filter((candidate) => row.has(candidate))) {
    problems.warning(row.cell(column), `${column} is for set_variable rows, and does nothing here. Clear the cell.`);
  }
  const code = settings.get('code');
  const declared = (variable: string): VariableRow => ({
    cell: code?.cell ?? step.cell,
    job,
    scope: 'job',
    name: variable,
    key: undefined,
    type: undefined,
    value: undefined,
    origin: 'script',
    keep: undefined,
  });
  const sets = [...new Set(code?.globals?.assigns)].map(declared);
  for (const variable of sets) problems.attempt(variable.cell, () => refuseResultName(variable.name));
  return { ...step, sets };
}

/** What no single setting shows to be wrong. */
function checkSettings(step: Step, row: Row, problems: Problems): void {
  if (typeOf(step).block && step.retries > 0) {
    problems.error(
      row.cell('retries'),
      'retrying a whole block would repeat what it has done. Give retries to the steps inside it.',
    );
  }
  if (step.type !== 'check') return;
  const rules = ['not_null', 'unique', 'min_rows'].filter((key) => step.settings.has(key));
  if (rules.length > 0 && !step.settings.has('from') && !row.has('details.from')) {
    problems.error(
      row.cell('details.from', 'details'),
      `${rules[0]} needs the rows to check. Set from to \${step_NAME}.`,
    );
  }
  if (rules.length === 0 && !step.settings.has('code') && !row.has('details.code')) {
    problems.error(
      row.cell('details.code', 'details', 'step'),
      'the check tests nothing. Give it code, or from with not_null, unique or min_rows.',
    );
  }
}

function addStep(row: Row, job: Job, named: Map<string, Step>, problems: Problems): void {
  if (row.read('enabled', parseYesNo, problems) === false) {
    const name = row.read('step_name', (text) => text.normalize(), problems);
    if (name) job.leftOut.set(name, 'disabled');
    return;
  }
  if (!row.has('step_name')) problems.error(row.cell('step_name'), 'the step has no name. Write one here.');
  if (!row.has('step'))
    problems.error(row.cell('step'), `the step does not say what it does. Pick one of ${STEP_TYPE_NAMES.join(', ')}.`);
  const name = row.read('step_name', parseName, problems);
  const type = row.read('step', parseStepType, problems);
  if (name === undefined) return;
  if (type === undefined) {
    job.leftOut.set(name, 'invalid');
    return;
  }
  const step = readStep(row, job.name, name, type, problems);
  const namesake = named.get(name);
  if (namesake && !(namesake.type === 'set_variable' && type === 'set_variable')) {
    problems.error(step.cell, `the job already has a step "${name}", in ${namesake.cell}. Rename one of them.`);
    return;
  }
  if (namesake) step.key = `${name} ${Number(namesake.key.split(' ')[1] ?? 1) + 1}`;
  named.set(name, step);
  job.steps.push(step);
}

export function readStepsSheet(rows: Row[], problems: Problems): Map<string, Job> {
  const rowsByJob = new Map<string, Row[]>();
  let current = 'main';
  for (const row of rows) {
    if (row.has('job')) current = row.read('job', parseName, problems) ?? row.cell('job');
    if (row.isHeading()) continue;
    if (!rowsByJob.has(current)) rowsByJob.set(current, []);
    rowsByJob.get(current)?.push(row);
  }
  const jobs = new Map<string, Job>();
  for (const [name, own] of rowsByJob) {
    const job = newJob(name, own[0]?.cell('job', 'step_name') ?? '');
    if (jobs.size === MOST.jobs) {
      problems.error(job.cell, `a workbook may have ${count(MOST.jobs, 'job')}. Move the rest to another.`);
      break;
    }
    const excess = own[MOST.stepsInJob]?.cell('step_name');
    if (excess)
      problems
        .of(name)
        .error(excess, `a job may have ${count(MOST.stepsInJob, 'step')}. Split it, or repeat steps with for_each.`);
    const named = new Map<string, Step>();
    for (const row of excess ? [] : own) addStep(row, job, named, problems.of(name));
    nestSteps(job, problems.of(name));
    for (const [position, step] of job.steps.entries()) step.position = position;
    jobs.set(name, job);
  }
  return jobs;
}
