import { DateTime, type Zone } from 'luxon';
import { type Clock, parseClock } from '../model/clock';
import type { Job } from '../model/definitions';
import { type RunListener, type RunReport, type Trigger, wentWell } from '../model/events';
import { jobsStartedBy } from '../model/jobs/job-graph';
import { Plan } from '../model/plan/plan';
import { rehearse } from '../model/plan/rehearse';
import { Fault, type Problem, stops, unknown } from '../model/problems';
import { chainOf, type Schedule, subjectOf, warnOutdated } from '../model/schedules/schedule';
import { Secrets } from '../model/secrets';
import type { Value } from '../model/value';
import { Catalog, type Slot, slotName } from '../model/variables/catalog';
import { Variables } from '../model/variables/variables';
import type { Store } from '../store/store';
import { Database } from '../tables/database';
import { checkSyntax } from '../tables/query';
import { type Environment, readEnvironment, zoneOf } from './environment';
import { NO_CAUSE, withInputs, withOverrides } from './jobs/cause';
import { Dispatcher } from './jobs/dispatcher';
import { keptValues, loadKept } from './jobs/keeping';
import { type Extent, newId, type Order } from './jobs/order';
import { keptUnder, type ScheduleInputs, scheduledFields, scheduledOf } from './jobs/scheduled';
import { startOf } from './jobs/start';
import type { Workshop } from './jobs/workshop';
import { type Project, projectAt } from './project';
import { withSqlLine } from './sql-faults';

export interface Request extends ScheduleInputs {
  env: string | undefined;
  /** The run's clock as ISO 8601, if it is not to be now. */
  at: string | undefined;
  overrides: ReadonlyMap<string, Value>;
}

export interface RunOptions extends Extent {
  /** Dependents are not to follow. */
  isAlone?: boolean;
  trigger?: Trigger;
}

/** A run's options as the command line and the API spell them. */
export interface RunFlags {
  to?: string;
  only?: string;
  from?: string;
  resume?: boolean;
  inDoubt?: 'repeat' | 'skip';
  alone?: boolean;
  dryRun?: boolean;
}

export function runOptions(flags: RunFlags): RunOptions {
  const { resume, inDoubt, alone, dryRun } = flags;
  if (inDoubt && !resume) throw new Fault('--in-doubt goes with --resume. Add that.');
  const [extent, another] = (['to', 'only', 'from'] as const).filter((each) => flags[each] !== undefined);
  if (another || (extent && resume)) throw new Fault('to, only, from and resume exclude each other. Give one of them.');
  const part = extent && { extent, step: String(flags[extent]).normalize() };
  return { part, resume: resume ? { inDoubt } : undefined, isAlone: alone, isDry: dryRun };
}

export const triggersDependents = ({ isAlone, isDry, part }: RunOptions): boolean => !isAlone && !isDry && !part;

/** Stands for TRIGGER_FILE while a workbook is checked. */
const ANY_FILE = 'file';

/** Checks and runs the jobs of one workbook, for one request. */
export class Engine implements Workshop {
  private readonly plans = new Map<Job, Plan>();
  /** The database that checked the SQL goes on to serve the first run, which saves starting another. */
  private spare: Database | undefined;

  readonly zone: Zone;
  private readonly at: Clock | undefined;

  constructor(
    readonly project: Project,
    readonly environment: Environment,
    private readonly store: Store,
    readonly request: Request,
    readonly secrets = new Secrets(),
  ) {
    this.zone = request.zone ?? zoneOf(environment);
    this.at = request.at === undefined ? undefined : parseClock(request.at, this.zone).startOf('second');
  }

  static async open(project: Project, request: Request, store: Store): Promise<Engine> {
    return new Engine(project, await readEnvironment(project.folder, request.env), store, request);
  }

  async asOf(clock: Clock): Promise<Engine> {
    const project = await projectAt(this.project, clock);
    return project === this.project
      ? this
      : new Engine(project, this.environment, this.store, this.request, this.secrets);
  }

  /** Every problem that can be found without running anything: in the workbook, or as far as these jobs go. */
  async check(jobs?: Iterable<Job>): Promise<Problem[]> {
    const { definitions, problems } = this.project;
    this.spare ??= this.openDatabase(this.zone.name);
    const tables = this.spare.tables();
    const soundConstants = new Set<Slot>();
    for (const job of jobs ?? definitions.jobs.values()) {
      if (!job.enabled) continue;
      const own = problems.of(job.name);
      const plan = new Plan(definitions, job, own);
      this.plans.set(job, plan);
      const variables = own.attempt(null, () => this.variablesOf(plan.catalog, { triggerFile: ANY_FILE }));
      for (const { field, sql } of variables ? rehearse(plan, variables, own, soundConstants) : []) {
        await checkSyntax(tables, sql).catch((error) => {
          if (!(error instanceof Fault)) throw error;
          own.error(field.cell, withSqlLine(error, field, sql));
        });
      }
    }
    return jobs ? this.problems() : this.checkSchedules();
  }

  /** The problems found so far, with those that the schedules have beyond their rows. */
  checkSchedules(): Problem[] {
    const { definitions, problems, state } = this.project;
    for (const schedule of definitions.schedules) this.checkValues(schedule);
    for (const schedule of state.schedules.outdated(definitions)) warnOutdated(schedule, problems);
    return this.problems();
  }

  private problems(): Problem[] {
    return this.project.problems.list().map((problem) => ({ ...problem, message: this.secrets.mask(problem.message) }));
  }

  /** Each of a schedule's values must fit the variable that it is for. */
  private checkValues(schedule: Schedule): void {
    const { definitions, problems } = this.project;
    for (const { name } of schedule.values.size > 0 ? chainOf(schedule, definitions) : []) {
      const catalog = new Catalog(definitions.variables, name);
      const variables = this.variablesOf(catalog, { schedule: scheduledOf(schedule, 0), triggerFile: ANY_FILE });
      for (const slot of catalog.slots().filter((each) => schedule.values.has(slotName(each))))
        problems.of(subjectOf(schedule)).attempt(null, () => variables.startIfKnown(slot));
    }
  }

  /** An override that no job would read is a slip, and must not pass as if it had worked. */
  checkOverrides(jobs: Job[]): void {
    const names = jobs.flatMap((job) =>
      new Catalog(this.project.definitions.variables, job.name).slots().map(slotName),
    );
    for (const name of this.request.overrides.keys()) {
      if (!names.includes(name)) throw new Fault(`--var: ${unknown('variable', name, names)}`);
    }
  }

  /** A job's variables as a run that began now would have them. */
  variablesOf(catalog: Catalog, inputs: ScheduleInputs = {}): Variables {
    const { definitions, state } = this.project;
    const { job } = catalog;
    const schedule = inputs.schedule ?? this.request.schedule;
    const triggerFile = this.request.triggerFile ?? inputs.triggerFile;
    const clock = this.clock();
    return new Variables(catalog, {
      facts: { clock, job, runId: 'run', past: state.history.past(job), upstream: undefined, triggerFile },
      env: this.environment,
      overrides: this.request.overrides,
      scheduled: scheduledFields(schedule, definitions),
      kept: keptValues(catalog, loadKept(catalog, keptUnder(schedule, catalog, state.kept))),
      secrets: this.secrets,
    });
  }

  /** What running these jobs takes, after `check`. Throws if one needs an earlier run that there is not. */
  orders(jobs: Job[], options: RunOptions): Order[] {
    const { schedule, triggerFile, overrides } = this.request;
    const { isAlone: _, trigger = schedule ? 'SCHEDULE' : 'MANUAL', ...extent } = options;
    const chain = newId();
    const triggers = triggersDependents(options);
    return jobs.map((job) => {
      const cause = withInputs(withOverrides({ ...NO_CAUSE, schedule, triggerFile }, overrides, this), job, options);
      const order: Order = { ...extent, id: newId(), job, trigger, chain, clock: this.at, cause, triggers };
      if (order.resume && this.project.state.queue.jobsThatAre('waiting').includes(job.name))
        return { ...order, isWaiting: true };
      if (order.part || order.resume) startOf(this.planOf(job), this.project.state.progress, order);
      return order;
    });
  }

  /** A job that follows another of the orders runs after it, unless that one has started it by then or a run has failed. */
  async run(orders: Order[], listener: RunListener, cancel: AbortSignal): Promise<RunReport[]> {
    // Whoever has run a workbook is not asked about it in the pane.
    this.store.places.trust(this.project.file.path);
    const dispatcher = new Dispatcher(this, listener, { cancel });
    const jobs = orders.map(({ job }) => job);
    const waiting = this.project.state.queue.jobsThatAre('waiting');
    const catchesUp = orders.some(({ triggers, isDry, job }) => triggers || (!isDry && waiting.includes(job.name)));
    if (catchesUp) await dispatcher.catchUp(jobs);
    const caughtUp = dispatcher.reports.size;
    const leadsTo = (one: Order, other: Order) =>
      one !== other && jobsStartedBy(this.project.definitions, [one.job], true).has(other.job);
    for (let left = orders.filter(({ isWaiting }) => !isWaiting); left.length > 0;) {
      await dispatcher.run(left.filter((order) => !left.some((other) => leadsTo(other, order))));
      const ran = [...dispatcher.reports.values()].slice(caughtUp);
      left = wentWell(ran) ? left.filter(({ job }) => !ran.some((run) => run.job === job.name)) : [];
    }
    if (catchesUp) await dispatcher.catchUp(jobs);
    const stillWaiting = this.waitingRunsOf(orders).filter(({ id }) => !dispatcher.reports.has(id));
    if (!orders.some(({ id }) => dispatcher.reports.has(id)))
      for (const run of stillWaiting) listener({ type: 'run_finished', run });
    return [...stillWaiting, ...dispatcher.reports.values()];
  }

  /** They keep the orders' jobs from running, and so are part of the answer. */
  private waitingRunsOf(orders: Order[]): RunReport[] {
    const { queue, history } = this.project.state;
    const jobs = orders.flatMap(({ job, isDry }) => (isDry ? [] : job.name));
    return queue
      .leftOver()
      .flatMap(({ id, job, status }) => (status === 'waiting' && jobs.includes(job) ? history.run(id) : []));
  }

  /** After `check`, whatever errors the job has. Undefined if it is disabled. */
  planFor(job: Job): Plan | undefined {
    return this.plans.get(job);
  }

  planOf(job: Job): Plan {
    const problem = this.project.problems.list().find((each) => stops(each, job.name));
    if (problem) throw new Fault(problem.message, { cell: problem.cell ?? undefined });
    return this.plans.get(job) as Plan;
  }

  /** What a run that began now would have. */
  clock(): Clock {
    return this.at ?? this.now();
  }

  now(): Clock {
    return DateTime.now().setZone(this.zone).startOf('second');
  }

  openDatabase(zone: string): Database {
    const spare = zone === this.zone.name ? this.spare : undefined;
    if (spare) this.spare = undefined;
    return spare ?? new Database(zone, this.store.scratch);
  }

  close(): void {
    this.spare?.close();
  }
}
