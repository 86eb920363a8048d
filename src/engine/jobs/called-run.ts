import type { Plan } from '../../model/plan/plan';
import { Fault } from '../../model/problems';
import { serialize } from '../../model/value';
import { keepOf, slotId, slotName } from '../../model/variables/catalog';
import type { RunRecord } from '../../store/run-record';
import type { State } from '../../store/store';
import type { Start } from './inheritance';
import { keptSlots, loadKept } from './keeping';
import type { Order } from './order';
import { keptUnder } from './scheduled';
import { startOf } from './start';
import { startResumed } from './start-resumed';

/** Another run has taken on the rows that this one was to load, since it began from the same kept values. */
function isOvertaken(run: RunRecord, { catalog }: Plan, { kept, progress }: State): boolean {
  if (catalog.slots().some((slot) => run.cause.overrides.has(slotName(slot)))) return false;
  const owing = progress.owingRun(run.job);
  if (owing) return owing.id !== run.id;
  const now = loadKept(catalog, keptUnder(run.cause.schedule, catalog, kept));
  return keptSlots(catalog)
    .filter((slot) => keepOf(slot) === 'success')
    .map(slotId)
    .some((id) => serialize(now.get(id)) !== serialize(run.basis?.kept.get(id)));
}

/**
 * The run that a run_job step started earlier, as far as anyone has resumed it since; the job may have had other runs
 * meanwhile. Undefined if the step is to start the job afresh.
 */
export function calledRun(earlier: string | undefined, plan: Plan, state: State): RunRecord | undefined {
  const first = earlier === undefined ? undefined : state.progress.run(earlier);
  if (first?.status === 'waiting' || (first?.kind === 'backfill' && first.status === 'success')) return first;
  const run = first && state.history.lastResumption(first);
  return run && (run.status === 'success' || !isOvertaken(run, plan, state)) ? run : undefined;
}

/** What an order that carries on such a run starts from, once its turn has come. */
export function startCalled(plan: Plan, state: State, order: Order, base: RunRecord): Start {
  if (calledRun(base.id, plan, state)?.id !== base.id)
    throw new Fault(`another run carried on from run ${base.id} while this one waited. Resume the calling job again.`);
  const start = startResumed(plan, state.progress, order, base);
  // This throws if a secret that the run was given has not been given again.
  startOf(plan, state.progress, { ...order, resume: undefined, cause: start.cause });
  return start;
}
