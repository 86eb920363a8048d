import { topSteps } from '../../model/plan/parts';
import type { Plan } from '../../model/plan/plan';
import { Fault } from '../../model/problems';
import { slotName } from '../../model/variables/catalog';
import type { Progress } from '../../store/progress';
import type { RunRecord } from '../../store/run-record';
import { hasClock, incompatible, type Start, signaturesNow } from './inheritance';
import type { Order } from './order';
import { startPart } from './start-part';
import { startResumed } from './start-resumed';

/** The run that --resume would carry on. */
export function resumableRun(job: string, progress: Progress): RunRecord | undefined {
  const last = progress.lastOutcome(job);
  return progress.owingRun(job) ?? (last?.status === 'success' ? undefined : last);
}

function findStart(plan: Plan, progress: Progress, order: Order): Start {
  const { cause, part, resume, clock } = order;
  if (part) return startPart(plan, progress, order, part);
  if (!resume)
    return { steps: topSteps(plan), base: undefined, entries: [], cause, signatures: signaturesNow(plan, cause) };
  const base = resumableRun(plan.job.name, progress);
  if (!base) throw incompatible(`"${plan.job.name}" has no failed run to resume`, 'Run it without --resume.');
  if (!hasClock(base, clock)) throw incompatible(`run ${base.id} had the clock ${base.clock}`, 'Leave --at out.');
  return startResumed(plan, progress, order, base);
}

/** Throws if the order needs an earlier run, and there is none that it can build on. */
export function startOf(plan: Plan, progress: Progress, order: Order): Start {
  const start = findStart(plan, progress, order);
  const { withheld, overrides } = start.cause;
  const names = plan.catalog.slots().map(slotName);
  const lacking = names.find((name) => withheld.includes(name) && !overrides.has(name));
  if (!lacking) return start;
  throw new Fault(
    `the value given for "${lacking}" is a secret, and was not stored. Give it again: --var ${lacking}=….`,
  );
}
