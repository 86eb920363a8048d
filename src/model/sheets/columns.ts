import { CATCH_UPS, KEEPS, OVERLAPS } from '../definitions';
import { TRIGGERS } from '../events';
import { WAITS } from '../jobs/after';
import { STEP_TYPE_NAMES } from '../step-types';
import { VARIABLE_TYPES } from '../variables/types';
import type { SheetKind } from './grid';

export interface ColumnInfo {
  /** Shown in Excel when a cell of the column is selected, so at most 255 characters. */
  hint: string;
  choices?: readonly string[];
}

export const VARIABLE_SCOPES = ['job', 'global'] as const;
export const ON_ERROR = ['fail', 'continue'] as const;

const description: ColumnInfo = { hint: 'Your own words. They change nothing.' };
const enabled: ColumnInfo = { hint: 'no switches this row off. Blank is yes.', choices: ['yes', 'no'] };

const variableColumns = {
  variable_scope: {
    hint: 'job (the default) is read as ${name}. global is read as {!global.name}, by every job.',
    choices: VARIABLE_SCOPES,
  },
  'details.var_key': { hint: 'Rows with one name and several keys form a block: {!global.name.key}.' },
  'details.var_value': { hint: 'The value. It may hold tokens, such as {!env.NAME} or {!system.TODAY}.' },
  type: {
    hint: "Blank takes the cell's own type. A date may be today, now, -7d or 7 days ago.",
    choices: VARIABLE_TYPES,
  },
  keep: {
    hint: 'success starts each run from the value that the last successful one ended with; always, from the value last used.',
    choices: KEEPS,
  },
};

export const COLUMNS = {
  Jobs: {
    job: { hint: 'The name of a job in the Steps sheet.' },
    trigger: { hint: 'What starts the job. Blank follows from the other cells.', choices: TRIGGERS },
    after: { hint: 'AFTER_SUCCESS(a, b), AFTER_FAIL(a | b) or AFTER_FINISH(a). A comma waits for all, | for any.' },
    wait: { hint: 'Says outright whether all of the jobs in after must have ended, or any.', choices: WAITS },
    within: { hint: 'How far apart the clocks of the awaited runs may lie: 6h, 2d. Blank asks for the same date.' },
    enabled,
    timeout: { hint: 'Stops the whole job after this long: 90s, 5m, 2h.' },
    folder: { hint: 'Groups jobs, as in Finance/Month end.' },
    tags: { hint: 'Words to find the job by, parted by commas.' },
    description,
  },
  Steps: {
    job: { hint: 'The job that the step belongs to. Blank repeats the one above.' },
    step_name: { hint: "Letters, digits and _. Other steps use this one's result as ${step_NAME}." },
    step: { hint: 'What the step does. Pick a type from the list.', choices: STEP_TYPE_NAMES },
    'details.from': { hint: 'Where the rows come from: a file, a sheet, or a result such as ${step_orders}.' },
    'details.to': { hint: 'Where the rows go: a sheet, a table, a cell such as Report!B4, or a file.' },
    'details.code': { hint: "A sql step's query or a log step's message. Alt+Enter starts a new line." },
    details: { hint: 'Any other setting, one on each line, as in   delimiter: ;   or   types: zip text' },
    depends_on: { hint: 'Steps to wait for, parted by commas. A step already waits for the results that it uses.' },
    if: { hint: 'A SQL condition, such as ${minimum} > 0. If it is false, the step is skipped.' },
    inside: { hint: 'The for_each, while or group step that this one belongs to.' },
    enabled,
    retries: { hint: 'How many more times to try after a failure.' },
    retry_delay: { hint: 'The pause before each retry: 30s, 5m.' },
    timeout: { hint: 'Stops an attempt after this long: 90s, 5m, 2h.' },
    on_error: { hint: 'continue lets the steps that do not use this result go on after a failure.', choices: ON_ERROR },
    description,
    ...variableColumns,
  },
  Variables: {
    job: { hint: 'The job that has this variable. Blank gives it to every job.' },
    step_name: { hint: "The variable's name. Use it as ${name}, and override it with --var name=value." },
    step: { hint: 'Blank, or set_variable.', choices: ['set_variable'] },
    ...variableColumns,
    description,
  },
  Schedules: {
    schedule: {
      hint: "A name for this row. Blank takes the job's. A column var.NAME gives a variable a value for this schedule's runs.",
    },
    job: { hint: 'The job to run.' },
    when: {
      hint: 'daily 02:00, weekdays 8:30, mon,thu 18:00, every 15 minutes, monthly last 18:00, file inbox/*.csv, or cron.',
    },
    timezone: { hint: "Such as Europe/Paris. Blank is this computer's." },
    enabled: { ...enabled, hint: 'no pauses the schedule. Blank is yes.' },
    catch_up: {
      hint: 'Which times to run that passed while the computer was off. Blank is latest, or all where the job reads YESTERDAY.',
      choices: CATCH_UPS,
    },
    overlap: {
      hint: 'When the job is still running: queue (the default) has one run wait, and skip has none.',
      choices: OVERLAPS,
    },
  },
} satisfies Record<SheetKind, Record<string, ColumnInfo>>;

export const REQUIRED_COLUMNS: Record<SheetKind, string[]> = {
  Jobs: ['job'],
  Steps: ['step_name', 'step'],
  Variables: ['step_name'],
  Schedules: ['when'],
};
