import { type Clock, clockIn } from '../../model/clock';
import type { RunEvent, RunListener, RunReport, RunStatus } from '../../model/events';
import type { Plan } from '../../model/plan/plan';
import { Fault, messageOf } from '../../model/problems';
import type { Cause } from '../../store/run-record';
import type { Project } from '../project';
import { Journal } from '../run/journal';
import { Reporter } from '../run/reporter';
import { type Ending, Run } from '../run/run';
import type { JobCall } from '../run/shared';
import { Tally } from '../run/tally';
import { fedSteps } from './cause';
import type { Start } from './inheritance';
import { logStart, newReport, openingOf, readsSystem } from './opening';
import type { Order } from './order';
import { PaneWriteGuard } from './pane-writes';
import { readResult } from './read-result';
import { Recorder } from './recorder';
import { connectionsOf, type Workshop } from './workshop';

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
  const { project, secrets } = workshop;
  const { state } = project;
  const { id, job, clock, isDry = false } = order;
  const { cause, entries } = start;
  const opening = openingOf(workshop, order, start);
  const { plan, variables, report, keeping } = opening;
  const recorder = new Recorder(project, order, start, opening, () => ties.ended(report, cause));
  const database = workshop.openDatabase(report.zone);
  const connections = connectionsOf(workshop, clock);
  try {
    const tables = database.tables();
    const reporter = new Reporter(report, secrets, recorder.record, ties.listener);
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
    const ending: Ending = unmended
      ? { status: 'failed', error: messageOf(unmended), continued: undefined }
      : await run.execute(start.steps, tables, signal);
    recorder.willEnd(keeping.atEnd(ending, reporter), ending.hold);
    return reporter.finish(ending.status, ending.error, variables.report());
  } finally {
    database.close();
    await connections.close();
  }
}
