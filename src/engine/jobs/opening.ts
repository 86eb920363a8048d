import { type Clock, clockText } from '../../model/clock';
import { fieldsOf, type Job } from '../../model/definitions';
import type { RunReport, StepReport } from '../../model/events';
import type { Plan } from '../../model/plan/plan';
import { subjectOf } from '../../model/schedules/schedule';
import { Variables } from '../../model/variables/variables';
import type { Basis } from '../../store/run-record';
import type { Project } from '../project';
import type { Reporter } from '../run/reporter';
import type { Start } from './inheritance';
import { Keeping, keptValues, loadKept } from './keeping';
import { kindOf, type Order } from './order';
import { keptUnder, scheduledFields } from './scheduled';
import type { Workshop } from './workshop';

/** How a run stands before its first step. */
export interface Opening {
  plan: Plan;
  basis: Basis;
  variables: Variables;
  report: RunReport;
  keeping: Keeping;
  /** It carries on a run that has appended rows and not kept its values. */
  isOwing: boolean;
}

/** A run's report before it begins, or goes on. */
export function newReport(
  workshop: Workshop,
  order: Order,
  clock = order.clock ?? workshop.now(),
  cause = order.cause,
): RunReport {
  if (order.waited) return { ...workshop.project.state.history.run(order.id), status: 'running', error: null };
  return {
    id: order.id,
    job: order.job.name,
    status: 'running',
    trigger: order.trigger,
    kind: kindOf(order),
    calledBy: order.calledBy ?? null,
    schedule: cause.schedule?.name ?? null,
    clock: clockText(clock),
    zone: clock.zone.name,
    started: new Date().toISOString(),
    ms: null,
    variables: {},
    error: null,
    steps: [],
  };
}

/** The steps that a run has finished before it waited stay as they were. */
function stepReports({ steps }: Job, { entries }: Start, before: StepReport[]): StepReport[] {
  const done = new Set(entries.flatMap(({ key, round, state }) => (round === '' && state === 'done' ? key : [])));
  return steps.map(
    ({ name, type, key }) =>
      before.find((each) => each.name === name && done.has(key)) ?? {
        name,
        type,
        status: 'not_run',
        rows: null,
        ms: null,
        error: null,
      },
  );
}

export function openingOf(workshop: Workshop, order: Order & { clock: Clock }, start: Start): Opening {
  const { project, secrets, environment } = workshop;
  const { state } = project;
  const { id, job, clock } = order;
  const { base, cause, signatures } = start;
  const plan = workshop.planOf(job);
  const { catalog } = plan;
  const kept = keptUnder(cause.schedule, catalog, state.kept);
  const blank = newReport(workshop, order, clock, cause);
  const basis: Basis = {
    ...(base?.basis ?? { origin: id, past: state.history.past(job.name), kept: loadKept(catalog, kept) }),
    signatures,
    steps: blank.kind === 'partial' ? start.steps.map(({ key }) => key) : undefined,
  };
  const { upstream, triggerFile } = cause;
  const variables = new Variables(catalog, {
    facts: { clock, job: job.name, runId: basis.origin, past: basis.past, upstream, triggerFile },
    env: environment,
    overrides: cause.overrides,
    scheduled: scheduledFields(cause.schedule, project.definitions),
    kept: keptValues(catalog, basis.kept),
    secrets,
  });
  const report: RunReport = { ...blank, variables: variables.report(), steps: stepReports(job, start, blank.steps) };
  const isOwing = report.kind === 'resumed' && Boolean(base?.isOwing);
  const keeping = new Keeping(plan, variables, kept, report.kind, isOwing, cause.fed.length > 0);
  return { plan, basis, variables, report, keeping, isOwing };
}

export function readsSystem({ job, catalog }: Plan, names: RegExp): boolean {
  const fields = [...job.steps.flatMap(fieldsOf), ...catalog.slots().flatMap(({ start }) => start?.value ?? [])];
  return fields.some(({ tokens }) => tokens.some(({ source, name }) => source === 'system' && names.test(name)));
}

export function logStart(
  reporter: Reporter,
  order: Order,
  { base, cause }: Start,
  plan: Plan,
  { problems }: Project,
): void {
  const { schedule, triggerFile } = cause;
  if (order.waited) reporter.log('info', null, 'goes on after waiting.');
  else if (base) reporter.log('info', null, `${order.resume ? 'resumes' : 'builds on'} run ${base.id}.`);
  if (triggerFile) reporter.log('info', null, `started for the file ${triggerFile}.`);
  else if (readsSystem(plan, /^TRIGGER_FILE$/))
    reporter.log(
      'warning',
      null,
      'no file has started this run, so TRIGGER_FILE is empty. --schedule NAME runs it for the newest file.',
    );
  if (schedule?.job !== order.job.name) return;
  for (const { job, cell, message } of problems.list())
    if (job === subjectOf(schedule)) reporter.log('warning', null, `${cell}: ${message}`);
}
