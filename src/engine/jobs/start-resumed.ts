import { hasLanded } from '../../files/landing';
import type { Step } from '../../model/definitions';
import { firstChange, hasEffect, isConstant, topSteps } from '../../model/plan/parts';
import type { Plan } from '../../model/plan/plan';
import { changeIn, type Signatures } from '../../model/plan/signature';
import { Fault } from '../../model/problems';
import { typeOf } from '../../model/step-types';
import type { Entry, Progress } from '../../store/progress';
import type { RunRecord } from '../../store/run-record';
import {
  dropping,
  incompatible,
  isFinished,
  lostResult,
  type Start,
  signaturesNow,
  withoutSecretSetters,
} from './inheritance';
import type { Order } from './order';

/** What the run finished, with what later runs of its parts have finished since, and the signatures of all that. */
function finishedSince(base: RunRecord, steps: Map<string, Step>, progress: Progress): [Entry[], Signatures] {
  let entries = progress.entries(base.id).filter(({ key }) => steps.has(key));
  const then = { ...base.basis?.signatures };
  for (const later of progress.partialRunsAfter(base)) {
    const newer = progress
      .entries(later.id)
      .filter(
        (entry) => entry.round === '' && steps.has(entry.key) && (isFinished(entry) || entry.state === 'started'),
      );
    const keys = new Set(newer.map(({ key }) => key));
    entries = [...dropping(entries, ({ round, key }) => round === '' && keys.has(key)), ...newer];
    for (const key of keys) Object.assign(then, { [key]: later.basis?.signatures[key] });
  }
  return [entries, then];
}

/** What to do with an entry now that the workbook may have been edited: take it, run its step again, or refuse for a reason. */
function verdict(
  plan: Plan,
  entry: Entry,
  step: Step,
  now: Signatures,
  then: Signatures,
): 'take' | 'redo' | { change: string } {
  const inputs = [...plan.of(step).inputs];
  if (entry.state === 'failed') return entry.child ? 'take' : 'redo';
  if (entry.state === 'open') {
    const change =
      changeIn(step, now, then, false) ??
      firstChange(
        plan,
        inputs.filter((input) => entry.round || isConstant(plan, input)),
        now,
        then,
      );
    if (!change) return 'take';
    if (step.type === 'group' || !hasEffect(step)) return 'redo';
    // A while loop tests its condition anew; a for_each would count its finished rounds in other rows.
    return step.type === 'while' ? 'take' : { change };
  }
  if (!isFinished(entry)) return 'take';
  if (entry.round) return !hasEffect(step) && firstChange(plan, [step], now, then) ? 'redo' : 'take';
  if (isConstant(plan, step)) return 'redo';
  const change =
    changeIn(step, now, then, typeOf(step).block === 'loop') ??
    firstChange(
      plan,
      inputs.filter((input) => isConstant(plan, input)),
      now,
      then,
    );
  return change ? { change } : 'take';
}

function settleDoubt(entry: Entry, step: Step, base: RunRecord, { resume }: Order): Entry {
  // An unrepeatable effect notes its last moment first, so one that has not done that changed nothing.
  const { state, landing, isInDoubt } = entry;
  if (state !== 'started' || !(landing || isInDoubt)) return entry;
  const isDone = (landing && hasLanded(landing)) ?? (resume?.inDoubt && resume.inDoubt === 'skip');
  if (isDone !== undefined)
    return isDone ? { ...entry, state: 'done' } : { ...entry, landing: undefined, isInDoubt: undefined };
  const doubt = landing
    ? `while "${step.name}" was appending, and its target has changed since, so its rows may or may not be there`
    : `in the step "${step.name}"${roundOf(entry)}, which may or may not have had its effect`;
  throw new Fault(
    `run ${base.id} was cut off ${doubt}. Look at it, then run with --resume --in-doubt repeat if that is missing, or --resume --in-doubt skip if it is there.`,
    { cell: step.cell },
  );
}

const roundOf = ({ round }: Entry): string => (round ? ` (round ${Number(round.split('/').at(-2))})` : '');

/** Works out what of an unfinished run still holds. */
export function startResumed(plan: Plan, progress: Progress, order: Order, base: RunRecord): Start {
  const cause = {
    ...base.cause,
    overrides: new Map([...base.cause.overrides, ...order.cause.overrides]),
    withheld: [...new Set([...base.cause.withheld, ...order.cause.withheld])],
  };
  const signatures = signaturesNow(plan, cause);
  const steps = new Map(plan.job.steps.map((step) => [step.key, step]));
  const stepOf = ({ key }: Entry) => steps.get(key) as Step;
  const [finished, then] = finishedSince(base, steps, progress);
  const holding = dropping(finished, (entry) => {
    const answer = verdict(plan, entry, stepOf(entry), signatures, then);
    if (typeof answer === 'string') return answer === 'redo';
    throw incompatible(answer.change, `Undo that to resume run ${base.id}, or run the job in full.`);
  });
  const entries = withoutSecretSetters(holding, steps).map((entry) => settleDoubt(entry, stepOf(entry), base, order));
  const lost = lostResult(entries, progress);
  if (lost) throw incompatible(lost, 'Run the job in full.');
  return { steps: topSteps(plan), base, entries, cause, signatures };
}
