import type { StepTypeName } from '../model/step-types';
import { string } from '../model/value';
import { evaluate, runQuery } from '../tables/query';
import type { Given } from '../tables/result';
import { check } from './check';
import type { RunStep } from './context';
import { javascript } from './javascript';
import { moveFile } from './move-file';
import { readFile } from './read-file';
import { readSheet } from './read-sheet';
import { writeFile } from './write-file';
import { writeSheet } from './write-sheet';

/** The engine runs blocks itself, since what they do is run other steps. */
export type PlainStepType = Exclude<StepTypeName, 'for_each' | 'while' | 'group'>;

/** How each declared step type runs. The compiler refuses a declaration that has no entry here. */
export const STEPS: { [Name in PlainStepType]: RunStep<Name, Given | undefined> } = {
  read_sheet: readSheet,
  read_file: readFile,
  write_sheet: writeSheet,
  write_file: writeFile,
  move_file: moveFile,
  javascript,
  check,

  // Each of these brings a driver along, so it is loaded only when it is used.
  write_table: async (...call) => (await import('./write-table')).writeTable(...call),
  mongodb: async (...call) => (await import('./mongodb')).mongodb(...call),
  http: async (...call) => (await import('./http')).http(...call),
  email: async (...call) => (await import('./email')).email(...call),
  command: async (...call) => (await import('./command')).command(...call),

  async sql({ code, connection }, context) {
    if (typeof code === 'string') return runQuery(context.tables, code, `step_${context.name}`);
    return connection && (await import('./server-sql')).runOnServer(code, connection, context);
  },

  read_result: async ({ from }, { jobs }) => jobs.result(from.job, from.step),

  run_job: async ({ from }, { jobs }) => ({ column: 'run', value: string(await jobs.run(from)) }),

  set_variable: async ({ code, var_value: value = null }, { tables, assign }) => ({
    column: 'value',
    value: await assign(async () => (code ? evaluate(tables, code, "the query's result") : value)),
  }),

  async log({ code, level = 'info' }, { log, mask }) {
    log(level, code);
    return { column: 'message', value: string(mask(code)) };
  },
};
