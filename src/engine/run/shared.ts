import type { Connections } from '../../connectors/connections';
import type { Step } from '../../model/definitions';
import type { Plan } from '../../model/plan/plan';
import { Problems } from '../../model/problems';
import { jsonText, textOf, type Value } from '../../model/value';
import { type Slot, slotId, slotName } from '../../model/variables/catalog';
import type { Variables } from '../../model/variables/variables';
import type { SheetWrite } from '../../steps/context';
import type { Entry } from '../../store/progress';
import type { Given } from '../../tables/result';
import type { Tables } from '../../tables/tables';
import type { Project } from '../project';
import type { Journal } from './journal';
import type { Reporter } from './reporter';
import type { Tally } from './tally';

/** One run_job step's call of its job. */
export interface JobCall {
  job: string;
  overrides: Map<string, Value>;
  /** The run that this step started before, which is to be carried on rather than repeated. */
  earlier: string | undefined;
  signal: AbortSignal;
  /** Is told the run's id before it starts. */
  announce(id: string): Promise<void>;
}

/** What all the steps of one run share. */
export interface Shared {
  project: Project;
  plan: Plan;
  variables: Variables;
  reporter: Reporter;
  tally: Tally;
  journal: Journal;
  connections: Connections;
  isDry: boolean;
  /** Rows that stand in for steps' results. A resumed run has only their names. */
  inputs: Map<string, Given | undefined>;
  /** Its appends would be repeated by the next run, unless this one gets as far as keeping its values. */
  appendsUnderKeptValue: boolean;
  /** It may be put aside until a file is free, rather than fail. */
  canWait: boolean;
  /** By job, the runs whose results read_result reads. */
  sources: Map<string, string>;
  callJob(call: JobCall): Promise<string>;
  wroteSheet(write: SheetWrite, tables: Tables): Promise<void>;
  readResult(job: string, step: string): Given | undefined;
}

/** What the step has left in variables, as the journal keeps it. */
export function assignedBy(step: Step, { plan, variables }: Shared): Map<Slot, Value> {
  return variables.assignedIn(step.children.length > 0 ? plan.setsWithin(step) : plan.of(step).sets);
}

export function storable(values: Map<Slot, Value>, { variables }: Shared): Pick<Entry, 'assigned' | 'setsSecret'> {
  if (values.size === 0) return {};
  const open = [...values].filter(([slot, value]) => !variables.isHidden(slot, value));
  return {
    assigned: new Map(open.map(([slot, value]) => [slotId(slot), value])),
    setsSecret: open.length < values.size,
  };
}

export function restoreVariables({ assigned }: Entry, { plan, variables }: Shared): void {
  for (const slot of assigned ? plan.catalog.slots() : []) {
    if (assigned?.has(slotId(slot))) variables.restore(slot, assigned.get(slotId(slot)) ?? null);
  }
}

/** By name, or for a key of a block by `name_key`. One that has no value, or lacks its environment value, is left out. */
export function openVariables({ plan, variables }: Shared): Map<string, string> {
  const found = new Map<string, string>();
  for (const slot of plan.catalog.slots().filter(({ scope }) => scope === 'job')) {
    const value = new Problems().attempt(null, () => variables.valueIn(slot)) ?? null;
    if (value === null || variables.isHidden(slot, value)) continue;
    found.set(slotName(slot).replace('.', '_'), value.type === 'list' ? jsonText(value) : textOf(value));
  }
  return found;
}
