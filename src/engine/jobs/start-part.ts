import { withDescendants } from '../../model/definitions';
import { firstChange, isConstant, isInLoop, neededBy, type Part, selectPart, topSteps } from '../../model/plan/parts';
import type { Plan } from '../../model/plan/plan';
import type { Progress } from '../../store/progress';
import {
  hasClock,
  incompatible,
  isFinished,
  lostResult,
  type Start,
  signaturesNow,
  withoutSecretSetters,
} from './inheritance';
import type { Order } from './order';

const RUNS_SEARCHED = 200;

/** Finds the newest run that has the results which a part of the job needs. */
export function startPart(plan: Plan, progress: Progress, { cause, clock }: Order, part: Part): Start {
  const selected = selectPart(plan, part);
  const upstream = neededBy(plan, selected);
  const needed = upstream.filter((step) => !isConstant(plan, step));
  const steps = topSteps(plan).filter((step) => selected.has(step) || upstream.includes(step));
  const fresh: Start = { steps, base: undefined, entries: [], cause, signatures: signaturesNow(plan, cause) };
  if (part.extent === 'to') return fresh;

  const byKey = new Map(needed.flatMap(withDescendants).map((step) => [step.key, step]));
  let newestReason: string | undefined;
  for (const base of progress.recentRuns(plan.job.name, RUNS_SEARCHED).filter((run) => hasClock(run, clock))) {
    const entries = progress
      .entries(base.id)
      .filter((entry) => entry.round === '' && byKey.has(entry.key) && isFinished(entry));
    const finished = new Set(entries.map(({ key }) => key));
    const unfinished = [...byKey.values()].find((step) => !isInLoop(step) && !finished.has(step.key));
    const change = firstChange(plan, needed, fresh.signatures, base.basis?.signatures ?? {});
    const reason =
      (change && `${change} since run ${base.id}`) ??
      (unfinished && `"${unfinished.name}" did not finish in run ${base.id}`) ??
      lostResult(entries, progress);
    newestReason ??= reason;
    if (reason) continue;
    const inherited = {
      ...cause,
      upstream: base.cause.upstream,
      sources: base.cause.sources,
      triggerFile: base.cause.triggerFile,
    };
    return { ...fresh, base, entries: withoutSecretSetters(entries, byKey), cause: inherited };
  }
  if (needed.length === 0) return fresh;
  const reason = newestReason ?? `the job has not run yet${clock ? ' with this clock' : ''}`;
  throw incompatible(reason, `Run it in full, or with --to ${part.step}.`);
}
