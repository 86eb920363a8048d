import { Connections } from '../../connectors/connections';
import { type Clock, clockIn, clockText } from '../../model/clock';
import { fieldsOf, type Job } from '../../model/definitions';
import type { RunEvent, RunListener, RunReport, RunStatus, StepReport } from '../../model/events';
import type { Plan } from '../../model/plan/plan';
import { Fault, messageOf } from '../../model/problems';
import { subjectOf } from '../../model/schedules/schedule';
import type { Secrets } from '../../model/secrets';
import { string, type Value } from '../../model/value';
import type { Slot } from '../../model/variables/catalog';
import { Variables } from '../../model/variables/variables';
import type { Basis, Cause } from '../../store/run-record';
import type { Database } from '../../tables/database';
import type { Environment } from '../environment';
import type { Project } from '../project';
import { Journal } from '../run/journal';
import { Reporter } from '../run/reporter';
import { type Ending, Run } from '../run/run';
import type { JobCall } from '../run/shared';
import { Tally } from '../run/tally';
import { fedSteps } from './cause';
import { Keeping, keptSlots, keptValues, loadKept } from './keeping';
import { kindOf, type Order } from './order';
import { PaneWriteGuard } from './pane-writes';
import { readResult } from './read-result';
import { keptUnder, scheduledFields } from './scheduled';
import type { Start } from './start';
import { waitFor } from './waiting';

/** What all the runs of one request share. */
export interface Workshop {
  project: Project;
  environment: Environment;
  secrets: Secrets;
  /** Throws if the job has errors. */
  planOf(job: Job): Plan;
  /** Another, which is yet to check its jobs and is to be closed, if formulas in the definitions come out otherwise. */
  asOf(clock: Clock): Promise<Workshop>;
  check(jobs: Job[]): Promise<unknown>;
  now(): Clock;
  openDatabase(zone: string): Database;
  close(): void;
}

export const connectionsOf = ({ project, environment, secrets }: Workshop, clock: Clock): Connections =>
  new Connections({
    folder: project.folder,
    clock,
    environment,
    hide: (secret) => secrets.notice(string(secret ?? ''), true),
    mask: (text) => secrets.mask(text),
  });

/** How a run is tied to the others. */
export interface Ties {
  listener: RunListener;
  /** `cause` and `clock` are the calling run's. */
  callJob(call: JobCall, cause: Cause, clock: Clock): Promise<string>;
  /** Is called inside the transaction that records how the run ended. */
  ended(run: RunReport, cause: Cause): void;
}

/** Another process could run it, from the saved file and what the store holds. */
export const canWait = ({ isDry, cause }: Order, { isSaved }: Project): boolean =>
  isSaved && !isDry && cause.withheld.length === 0;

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

/** Ends a run that cannot begin. */
export function refuse(workshop: Workshop, order: Order, ties: Ties, status: RunStatus, error?: string): RunReport {
  const { state } = workshop.project;
  const report = newReport(workshop, order);
  const record = (event: RunEvent) =>
    state.together(() => {
      state.history.record(event);
      ties.ended(report, order.cause);
    });
  return new Reporter(report, workshop.secrets, record, ties.listener).finish(status, error, report.variables);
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

function readsSystem({ job, catalog }: Plan, names: RegExp): boolean {
  const fields = [...job.steps.flatMap(fieldsOf), ...catalog.slots().flatMap(({ start }) => start?.value ?? [])];
  return fields.some(({ tokens }) => tokens.some(({ source, name }) => source === 'system' && names.test(name)));
}

function logStart(reporter: Reporter, order: Order, { base, cause }: Start, plan: Plan, { problems }: Project): void {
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

/** Runs an order whose turn it is, with the definitions' formulas worked out for its clock. */
export async function launch(
  workshop: Workshop,
  order: Order,
  startOf: (plan: Plan, order: Order) => Start,
  ties: Ties,
  signal: AbortSignal,
): Promise<RunReport> {
  const start = startOf(workshop.planOf(order.job), order);
  const clock = start.base ? clockIn(start.base) : (order.clock ?? workshop.now());
  const current = await workshop.asOf(clock);
  if (current === workshop) return launchFrom(workshop, { ...order, clock }, start, ties, signal);
  try {
    const job = current.project.definitions.jobs.get(order.job.name);
    if (!job?.enabled) throw new Fault(`the job "${order.job.name}" is no longer there and enabled.`);
    await current.check([job]);
    const renewed = { ...order, job, clock };
    return await launchFrom(current, renewed, startOf(current.planOf(job), renewed), ties, signal);
  } finally {
    current.close();
  }
}

async function launchFrom(
  workshop: Workshop,
  order: Order & { clock: Clock },
  start: Start,
  ties: Ties,
  signal: AbortSignal,
): Promise<RunReport> {
  const { project, secrets, environment } = workshop;
  const { state } = project;
  const { id, job, clock, waited, isDry = false } = order;
  const { base, cause, signatures, entries } = start;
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
  const keep = (values: Map<Slot, Value>) => {
    for (const [slot, value] of values) kept.set(job.name, slot, value);
  };
  let ending: Ending | undefined;
  let keptAtEnd = { values: new Map<Slot, Value>(), isSettled: false };

  const recordStart = () => {
    state.queue.begin(id, cause, basis);
    state.progress.startFrom(id, entries);
    if (waited) return;
    if (isOwing && base) state.progress.takeOver(id, base.id);
    if (report.kind !== 'full') return;
    for (const slot of keptSlots(catalog)) kept.dropIfEdited(job.name, slot);
    keep(keeping.always());
  };
  const recordEnd = () => {
    state.progress.measure(id);
    if (ending?.hold) return state.queue.park(id, waitFor(ending.hold, order, project));
    keep(keptAtEnd.values);
    if (keptAtEnd.isSettled) state.progress.settle(id);
    ties.ended(report, cause);
  };
  const record = (event: RunEvent) =>
    state.together(() => {
      state.history.record(event);
      if (event.type === 'run_started') recordStart();
      if (event.type === 'run_finished') recordEnd();
    });

  const database = workshop.openDatabase(report.zone);
  const connections = connectionsOf(workshop, clock);
  try {
    const tables = database.tables();
    const reporter = new Reporter(report, secrets, record, ties.listener);
    const sources = new Map(cause.sources);
    const isUnrepeatable = Boolean(cause.schedule) || keeping.isCounting || readsSystem(plan, /^JOB_LAST_/);
    const paneWrites = new PaneWriteGuard(project, reporter, isUnrepeatable);
    reporter.start();
    logStart(reporter, order, start, plan, project);
    const run = new Run({
      project,
      plan,
      variables,
      reporter,
      connections,
      isDry,
      inputs: new Map(fedSteps(cause, job).map((name) => [name, order.inputs?.get(name)])),
      sources,
      tally: new Tally(reporter),
      journal: new Journal(state.progress, reporter, tables, entries),
      appendsUnderKeptValue: keeping.isCounting,
      canWait: canWait({ ...order, cause }, project),
      callJob: (call) => ties.callJob(call, { ...cause, sources: new Map(sources).set(job.name, id) }, clock),
      wroteSheet: (write, own) => paneWrites.note(write, own),
      readResult: (other, step) => readResult(state, sources, other, step),
    });
    const unmended = isDry
      ? undefined
      : await paneWrites.mend(tables).catch((error) => (error instanceof Fault ? error : Promise.reject(error)));
    ending = unmended
      ? { status: 'failed', error: messageOf(unmended), continued: undefined }
      : await run.execute(start.steps, tables, signal);
    keptAtEnd = keeping.atEnd(ending, reporter);
    return reporter.finish(ending.status, ending.error, variables.report());
  } finally {
    database.close();
    await connections.close();
  }
}
