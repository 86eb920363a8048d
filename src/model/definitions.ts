import type { Trigger } from './events';
import type { Field } from './field';
import type { After } from './jobs/after';
import type { Schedule } from './schedules/schedule';
import type { StepTypeName } from './step-types';
import type { Effect } from './step-types/declare';
import type { VariableType } from './variables/types';

export const KEEPS = ['no', 'success', 'always'] as const;
export type Keep = (typeof KEEPS)[number];

export const CATCH_UPS = ['latest', 'all', 'none'] as const;
export type CatchUp = (typeof CATCH_UPS)[number];

export const OVERLAPS = ['queue', 'skip'] as const;

/** A row that gives a variable, or one key of a block, its value. */
export interface VariableRow {
  /** The cell of its name. */
  cell: string;
  /** Undefined for a row of the Variables sheet that serves every job. */
  job: string | undefined;
  scope: 'job' | 'global';
  name: string;
  key: string | undefined;
  type: VariableType | undefined;
  value: Field | undefined;
  /** In Steps, a row is `typed` if it is always run and needs no result; else it is `computed`. */
  origin: 'variables' | 'typed' | 'computed' | 'script';
  /** In Steps, it is to run after other steps, which then see an earlier value. */
  waits?: boolean;
  keep: Keep | undefined;
}

export interface Step {
  name: string;
  /** Its name, numbered where set_variable rows share one: what the history knows it by. */
  key: string;
  /** Its place among the job's steps, from 0. */
  position: number;
  type: StepTypeName;
  /** The cell of its name. */
  cell: string;
  description: string | undefined;
  settings: Map<string, Field>;
  effect: Effect;
  dependsOn: { cell: string; names: string[] };
  condition: Field | undefined;
  retries: number;
  retryDelay: number;
  timeout: number | undefined;
  continueOnError: boolean;
  /** What a set_variable step sets, or a script assigns. */
  sets: VariableRow[];
  inside: { cell: string; name: string } | undefined;
  parent: Step | undefined;
  children: Step[];
}

export interface Job {
  name: string;
  /** The cell of its name, in Jobs if it is there. */
  cell: string;
  enabled: boolean;
  timeout: number | undefined;
  folder: string | undefined;
  tags: string[];
  description: string | undefined;
  /** As the Jobs sheet states it, if it does. */
  trigger?: Trigger;
  after: After | undefined;
  /** In row order, those inside blocks too. */
  steps: Step[];
  /** Steps that will not run, so that a reference to one is explained rather than called unknown. */
  leftOut: Map<string, 'disabled' | 'invalid'>;
}

export interface Definitions {
  jobs: Map<string, Job>;
  /** From both sheets, in row order. */
  variables: VariableRow[];
  schedules: Schedule[];
}

export const fieldsOf = (step: Step): Field[] => [
  ...(step.condition ? [step.condition] : []),
  ...step.settings.values(),
];

/** The job that a run_job step names, or the job and step of a read_result step. */
export const fromOf = (step: Step): string => step.settings.get('from')?.value.text.trim().normalize() ?? '';

/** The cell to blame for a step's failure: that of the setting at fault, else of its main one. */
export const cellOf = (step: Step, setting?: string): string =>
  (step.settings.get(setting ?? '') ?? [...step.settings.values()][0] ?? step).cell;

/** The blocks around a step, innermost first. */
export const ancestorsOf = ({ parent }: Step): Step[] => (parent ? [parent, ...ancestorsOf(parent)] : []);

export const descendantsOf = ({ children }: Step): Step[] =>
  children.flatMap((child) => [child, ...descendantsOf(child)]);

export const withDescendants = (step: Step): Step[] => [step, ...descendantsOf(step)];
