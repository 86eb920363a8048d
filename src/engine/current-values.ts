import type { ListedVariable } from '../model/api/replies';
import type { Definitions } from '../model/definitions';
import { cellText } from '../model/plan/signature';
import { Fault, listOf, type Problem, problemOf, unknown } from '../model/problems';
import { string, type Value } from '../model/value';
import { Catalog, keepOf, type Slot, slotName } from '../model/variables/catalog';
import type { Variables } from '../model/variables/variables';
import { type Kept, ownerOf } from '../store/kept';
import type { Engine } from './engine';
import { keptSlots } from './jobs/keeping';
import { keptUnder } from './jobs/scheduled';

export interface JobVariable {
  job: string;
  slot: Slot;
  variables: Variables;
}

export const variablesIn = (engine: Engine, jobs: string[]): JobVariable[] =>
  jobs.flatMap((job) => {
    const variables = engine.variablesOf(new Catalog(engine.project.definitions.variables, job));
    return variables.catalog.slots().map((slot) => ({ job, slot, variables }));
  });

/** The one kept variable of that name, as each job that has it sees it. */
function keptAs(name: string, all: JobVariable[]): JobVariable[] {
  const named = all.filter(({ slot }) => slotName(slot) === name);
  if (named.length === 0)
    throw new Fault(
      unknown(
        'variable',
        name,
        all.map(({ slot }) => slotName(slot)),
      ),
    );
  const keeping = named.filter(({ slot }) => keepOf(slot) !== 'no');
  if (keeping.length === 0) {
    const cell = named[0]?.slot.start?.cell;
    throw new Fault(
      `"${name}" starts from its cell in every run. Edit that${cell ? ` (${cell})` : ''}, set its keep, or use --var for one run.`,
    );
  }
  if (new Set(keeping.map(({ job, slot }) => ownerOf(slot, job))).size > 1)
    throw new Fault(
      `the jobs ${listOf(
        keeping.map(({ job }) => job),
        'and',
      )} each keep a "${name}". Choose with --job NAME.`,
    );
  return keeping;
}

/** Keeps a value, or with none drops the kept one. Whoever does that takes over from a run that has yet to keep its own. */
export function changeKept(engine: Engine, all: JobVariable[], name: string, text: string | undefined): void {
  const { progress, queue, ...state } = engine.project.state;
  for (const { job, slot, variables } of keptAs(name, all)) {
    if (queue.busyJobs().includes(job))
      throw new Fault(`the job "${job}" is running or waiting, and would overwrite this. Try again once it has ended.`);
    const value = text === undefined ? undefined : variables.typed(slot, string(text));
    if (value === null) throw new Fault(`an empty value is never kept. To go back to the cell, use --reset ${name}.`);
    if (value && variables.isHidden(slot, value))
      throw new Fault(`the value for "${name}" holds a secret, which is never stored. Put it in .env.`);
    const kept = keptUnder(engine.request.schedule, variables.catalog, state.kept);
    if (value) kept.set(job, slot, value);
    else kept.drop(job, slot);
    const owing = progress.owingRun(job);
    const isOwed = owing && keptUnder(owing.cause.schedule, variables.catalog, state.kept).schedule === kept.schedule;
    if (isOwed && keepOf(slot) === 'success') progress.settle(owing.id);
  }
}

/** With the value that the next run starts from. `warn` hears why one has none. */
export function listed({ job, slot, variables }: JobVariable, warn: (problem: Problem) => void): ListedVariable {
  let value: Value | undefined;
  try {
    value = variables.startIfKnown(slot);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    warn({ ...problemOf(error), severity: 'warning', message: variables.inputs.secrets.mask(error.message) });
    value = null;
  }
  return {
    job: slot.scope === 'global' ? null : job,
    name: slotName(slot),
    value: variables.shown(slot, value ?? null),
    source: variables.isGiven(slot)
      ? 'schedule'
      : variables.inputs.kept.has(slot)
        ? 'kept'
        : value === undefined
          ? 'step'
          : 'cell',
    keep: keepOf(slot),
    cell: (slot.start ?? slot.rows[0])?.cell ?? null,
  };
}

/** Lets kept values outlast a rename, whether of their variable or of one that their cell names. */
export function carryKept(kept: Kept, before: Definitions, after: Definitions): void {
  const names = new Map(before.variables.map(({ cell, name }) => [cell, name]));
  const renamed = new Map(
    after.variables.flatMap(({ cell, name }) => (names.get(cell) === name ? [] : [[names.get(cell), name]])),
  );
  for (const job of renamed.size > 0 ? before.jobs.keys() : []) {
    const now = keptSlots(new Catalog(after.variables, job));
    for (const from of keptSlots(new Catalog(before.variables, job))) {
      const to = now.find(({ start, scope }) => start?.cell === from.start?.cell && scope === from.scope);
      const isRenamedInCell = from.start?.value?.tokens.some(({ name }) => name !== from.name && renamed.has(name));
      if (to && (isRenamedInCell || cellText(from) === cellText(to))) kept.copy(job, from, to);
    }
  }
}
