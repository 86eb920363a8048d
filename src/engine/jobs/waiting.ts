import { hash } from 'node:crypto';
import type { Hold } from '../../files/held';
import { fieldsOf } from '../../model/definitions';
import { jobsStartedBy } from '../../model/jobs/job-graph';
import { topSteps } from '../../model/plan/parts';
import type { Plan } from '../../model/plan/plan';
import { Fault } from '../../model/problems';
import { slotsIn } from '../../model/schedules/schedule';
import { DAY } from '../../model/schedules/timetable';
import { isSecretName, loginsIn } from '../../model/secrets';
import type { RunRecord, Wait } from '../../store/run-record';
import type { Project } from '../project';
import { Incompatible, type Start, signaturesNow } from './inheritance';
import type { Order } from './order';
import { startResumed } from './start-resumed';

const LONGEST_WAIT_DAYS = 7;

/** Even the hash of a secret would give it away, if it is short. */
function markOf(name: string): string | undefined {
  const value = process.env[name];
  if (value === undefined) return undefined;
  const open = loginsIn(value).reduce(
    (text, { password }) => text.replace(password, ''),
    isSecretName(name) ? '' : value,
  );
  return hash('sha256', open, 'base64url').slice(0, 12);
}

export function waitFor(hold: Hold, { job, waited, triggers }: Order, { definitions }: Project): Wait {
  const jobs = [...jobsStartedBy(definitions, [job], triggers)];
  const fields = [
    ...jobs.flatMap(({ steps }) => steps.flatMap(fieldsOf)),
    ...slotsIn(jobs, definitions).flatMap(({ start }) => start?.value ?? []),
  ];
  const names = fields.flatMap(({ tokens }) => tokens.flatMap(({ source, name }) => (source === 'env' ? name : [])));
  const marks = names.flatMap((name) => (markOf(name) ? [[name, markOf(name)]] : []));
  return { ...hold, since: waited?.wait?.since ?? Date.now(), environment: Object.fromEntries(marks) };
}

const isOverdue = ({ since }: Wait): boolean => Date.now() - since > LONGEST_WAIT_DAYS * DAY;

/** A value that the run had from its process's environment, and that this process has not. */
const lackedValue = ({ environment }: Wait): string | undefined =>
  Object.keys(environment).find((name) => markOf(name) !== environment[name]);

/** It can go on, or is to fail. One whose environment this process lacks is left for another, unless its job `isWanted` here. */
export function isDoneWaiting({ wait }: RunRecord, { workbooks }: Project, isWanted = false): boolean {
  return !wait || isOverdue(wait) || (!workbooks.isHeld(wait) && (isWanted || !lackedValue(wait)));
}

/** What a run that has waited goes on from. */
export function startWaited(
  plan: Plan,
  { state: { progress }, workbooks }: Project,
  order: Order,
  run: RunRecord,
): Start {
  const { wait, basis } = run;
  if (wait && isOverdue(wait) && workbooks.isHeld(wait))
    throw new Fault(
      `${run.error} The run has waited ${LONGEST_WAIT_DAYS} days for that, and has given up. --resume carries it on.`,
    );
  const lacked = wait && lackedValue(wait);
  if (lacked)
    throw new Fault(
      `the run has waited, and began with another ${lacked} in its environment. Set that as it was, and use --resume.`,
    );
  const steps = topSteps(plan).filter(({ key }) => basis?.steps?.includes(key) ?? true);
  try {
    return { ...startResumed(plan, progress, order, run), steps };
  } catch (error) {
    const isRepeatable = progress.entries(run.id).every(({ key, state, child }) => {
      const step = plan.job.steps.find((each) => each.key === key);
      if (!step || state === 'skipped' || (state === 'failed' && !child)) return true;
      return !step.effect || (step.type.startsWith('write_') && step.effect === 'repeatable');
    });
    if (!(error instanceof Incompatible) || !isRepeatable || run.isOwing || basis?.steps) throw error;
    // The user has edited the job while it waited, and starting over does nothing twice.
    return { steps, base: run, entries: [], cause: run.cause, signatures: signaturesNow(plan, run.cause) };
  }
}
