import * as z from 'zod/mini';
import { parseCount, parseName, parseYesNo } from '../keywords';
import { Fault } from '../problems';
import { choice, declareStep, parsed, setting } from './declare';
import { columnList, path, storageConnection } from './shared-settings';

const MOST_PARALLEL = 32;
const USUAL_PARALLEL = 4;

export function parseParallel(text: string): number {
  if (!/^\d+$/.test(text)) return parseYesNo(text) ? USUAL_PARALLEL : 1;
  if (Number(text) > MOST_PARALLEL)
    throw new Fault(`at most ${MOST_PARALLEL} rounds run together. Write a smaller number.`);
  return Math.max(1, Number(text));
}

function parseJobAndStep(text: string): { job: string; step: string } {
  const [job, step, ...more] = text.split('/');
  if (!job || !step || more.length > 0) throw new Fault(`"${text}" does not name a job and its step. Write job/step.`);
  return { job: parseName(job), step: parseName(step) };
}

/** The step types that steer a job, rather than move its rows. */
export const FLOW_STEP_TYPES = {
  javascript: declareStep(
    {
      help: 'Runs JavaScript in a sandbox with no files, network or environment.',
      usualTimeout: 300_000,
    },
    {
      code: setting(z.string(), {
        label: 'Code',
        help: "A function's body. `return` gives the result, and `etl.globals` reads and sets job variables.",
        place: 'script',
      }),
    },
  ),

  check: declareStep(
    { help: 'Stops bad data, and shows the offending rows. Writes in the rows below wait for it.' },
    {
      code: setting(z.optional(z.string()), {
        label: 'Condition',
        help: 'A condition, which is tested on each row if `from` is set; or a query whose rows are the offenders.',
        place: 'expression',
      }),
      from: setting(z.optional(z.string()), {
        label: 'Rows',
        help: 'The result to check, as `${step_NAME}`.',
        place: 'rows',
      }),
      not_null: columnList('Required columns', 'Columns that must have a value in every row.'),
      unique: columnList('Unique columns', 'Columns whose values, taken together, must not repeat.'),
      min_rows: setting(z.optional(parsed(parseCount)), { label: 'Fewest rows', help: 'How many rows there must be.' }),
      severity: choice(['error', 'warning'], {
        label: 'Severity',
        help: '`warning` logs the offenders and goes on. Blank is `error`.',
      }),
    },
  ),

  read_result: declareStep(
    { help: "Reads another job's result.", anyFile: 'reads' },
    {
      from: setting(parsed(parseJobAndStep), {
        label: 'Result',
        help: '`job/step`: its result in the run that triggered this one, else in the latest successful run.',
        isFixed: true,
      }),
    },
  ),

  run_job: declareStep(
    {
      help: 'Runs another job, and waits for it.',
      effect: () => 'repeatable',
      anyFile: 'writes',
      takesVariables: true,
    },
    { from: setting(parsed(parseName), { label: 'Job', help: 'The job to run.', isFixed: true }) },
  ),

  move_file: declareStep(
    { help: 'Moves files, as into an archive. It overwrites nothing.', effect: () => 'repeatable' },
    {
      from: setting(path(), { label: 'File', help: 'A path, or a pattern.', place: 'path', file: 'writes' }),
      to: setting(path(), { label: 'Target', help: 'A folder, or a new path.', place: 'path', file: 'writes' }),
      connection: storageConnection,
    },
  ),

  for_each: declareStep(
    {
      help: 'Runs the steps inside it once for each row, which they read as `{!row.COLUMN}`.',
      block: 'loop',
    },
    {
      from: setting(z.string(), { label: 'Rows', help: 'The result to go through, as `${step_NAME}`.', place: 'rows' }),
      parallel: setting(z.optional(parsed(parseParallel)), {
        label: 'Parallel',
        help: `How many rounds run together, up to ${MOST_PARALLEL}; \`yes\` is ${USUAL_PARALLEL}. Blank is one after another.`,
        isFixed: true,
      }),
    },
  ),

  while: declareStep(
    { help: 'Runs the steps inside it for as long as a condition holds.', block: 'loop' },
    {
      code: setting(z.string(), {
        label: 'Condition',
        help: 'A SQL condition, tested before each round.',
        place: 'expression',
      }),
      max_rounds: setting(z.optional(parsed(parseCount)), {
        label: 'Most rounds',
        help: 'The step fails if the condition still holds after this many. Blank is 1000.',
      }),
    },
  ),

  group: declareStep({ help: 'Runs the steps inside it. With `if`, it is a branch.', block: 'group' }, {}),
};
