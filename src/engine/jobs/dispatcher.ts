import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { FileHeld } from '../../files/held';
import type { Clock } from '../../model/clock';
import type { Job } from '../../model/definitions';
import type { RunEvent, RunListener, RunReport } from '../../model/events';
import type { Plan } from '../../model/plan/plan';
import { Fault, messageOf } from '../../model/problems';
import type { Cause, RunRecord } from '../../store/run-record';
import type { JobCall } from '../run/shared';
import { Cancelled, Interrupted, unlessAsked } from '../timeout';
import { takeBacklog } from './backlog';
import { calledRun, startCalled } from './called-run';
import { withOverrides } from './cause';
import { trigger } from './dependents';
import type { Start } from './inheritance';
import { keepsOnSuccess } from './keeping';
import { canWait, launch, refuse, type Ties } from './launch';
import { newReport } from './opening';
import { enqueue, kindOf, newId, type Order, orderOf } from './order';
import { startOf } from './start';
import { isDoneWaiting, startWaited } from './waiting';
import type { Workshop } from './workshop';

const MOST_RUNS = 4;
const LONGEST_POLL_MS = 250;

/** What stops runs. */
export interface Control {
  cancel: AbortSignal;
  /** The process is about to end, so runs that have not begun are left to the next. */
  drain?: AbortSignal;
}

/** The job's turn is held by a run that waits for a file. */
class Behind extends FileHeld {
  constructor({ id, error, wait }: RunRecord) {
    super(`run ${id} of the job is waiting: ${error}`, wait ?? { path: '' });
  }
}

const described = (error: unknown): string =>
  (error instanceof Fault && error.place.cell ? `${error.place.cell}: ` : '') + messageOf(error);

/** Carries out orders, and those that they lead to. */
export class Dispatcher {
  /** In the order in which they began. */
  readonly reports = new Map<string, RunReport>();
  /** A job that a step calls takes no slot, or its caller could wait for ever. */
  private readonly inSlot = pLimit(MOST_RUNS);
  private readonly active = new Set<Promise<unknown>>();
  private readonly faults: unknown[] = [];
  private readonly taken = new Set<string>();

  constructor(
    private readonly workshop: Workshop,
    private readonly listener: RunListener,
    private readonly control: Control,
  ) {}

  /** Returns when nothing is left to run. */
  async run(orders: Order[]): Promise<void> {
    this.workshop.project.state.together(() => {
      for (const order of orders) this.enqueue(order);
    });
    await this.runQueued(orders);
  }

  /** Does what has been left undone. `wanted` are the jobs that are to run next. */
  async catchUp(wanted: Job[]): Promise<void> {
    const { project } = this.workshop;
    const mayTake = (run: RunRecord) =>
      !this.taken.has(run.id) &&
      isDoneWaiting(
        run,
        project,
        wanted.some(({ name }) => name === run.job),
      );
    while (!this.control.cancel.aborted && !this.control.drain?.aborted) {
      const orders = takeBacklog(project, mayTake);
      if (orders.length === 0) return;
      for (const { id } of orders) this.taken.add(id);
      await this.runQueued(orders);
    }
  }

  /** The same as `run`, for orders that the queue has, in this process's name. */
  async runQueued(orders: Order[]): Promise<void> {
    for (const order of orders) this.begin(order);
    while (this.active.size > 0) await Promise.all(this.active);
    if (this.faults.length > 0) throw this.faults[0];
  }

  private enqueue(order: Order): Order {
    return enqueue(this.workshop.project.state, order, order.clock ?? this.workshop.now());
  }

  private begin(order: Order): void {
    const done = this.inSlot(() => this.carryOut(order, this.control.cancel))
      .catch((error) => this.faults.push(error))
      .finally(() => this.active.delete(done));
    this.active.add(done);
  }

  private carryOut(order: Order, signal: AbortSignal): Promise<RunReport> {
    const { queue } = this.workshop.project.state;
    return unlessAsked(
      signal,
      () => queue.isCancelAsked(order.id),
      (own) => this.carryOutUntil(order, own),
    );
  }

  private carryOutUntil(order: Order, signal: AbortSignal): Promise<RunReport> {
    return this.tied(order, async (ties, silence) => {
      const { workshop } = this;
      const { progress } = workshop.project.state;
      try {
        await this.waitForTurn(order, signal);
        const owing = kindOf(order) === 'full' && !order.waited ? progress.owingRun(order.job.name) : undefined;
        if (owing && keepsOnSuccess(workshop.planOf(order.job).catalog))
          await this.finishFirst(owing, order, signal, silence);
        else if (owing) progress.settle(owing.id);
        return await launch(workshop, order, this.startFor, ties, signal);
      } catch (thrown) {
        const error = signal.aborted ? signal.reason : thrown;
        if (error instanceof Behind && order.calledBy) {
          refuse(workshop, order, ties, 'cancelled');
          throw error;
        }
        if ((error instanceof Behind || error instanceof Interrupted) && this.canPutOff(order))
          return this.putOff(order, error);
        if (error instanceof Cancelled) return refuse(workshop, order, ties, 'cancelled');
        return refuse(workshop, order, ties, 'failed', described(error));
      }
    });
  }

  private readonly startFor = (plan: Plan, order: Order): Start => {
    const { project } = this.workshop;
    const { state } = project;
    if (order.waited) return startWaited(plan, project, order, order.waited);
    return order.carriesOn ? startCalled(plan, state, order, order.carriesOn) : startOf(plan, state.progress, order);
  };

  /** The store holds all that another process needs to run it. */
  private canPutOff(order: Order): boolean {
    const { part, resume, calledBy, cause, waited } = order;
    return (
      Boolean(waited) ||
      (canWait(order, this.workshop.project) && !part && !resume && !calledBy && cause.fed.length === 0)
    );
  }

  private putOff(order: Order, why: Error): RunReport {
    this.workshop.project.state.queue.release(order.id);
    const run: RunReport = {
      ...newReport(this.workshop, order),
      status: order.waited ? 'waiting' : 'queued',
      error: why.message,
    };
    this.reports.set(run.id, run);
    this.listener({ type: 'run_finished', run });
    return run;
  }

  /** `silence` keeps the run from triggering others. Those that it does trigger begin once its end is stored. */
  private async tied(order: Order, work: (ties: Ties, silence: () => void) => Promise<RunReport>): Promise<RunReport> {
    const { project } = this.workshop;
    const { queue } = project.state;
    let { triggers } = order;
    let next: Order[] = [];
    const ties: Ties = {
      listener: (event) => {
        if (event.type === 'run_started' || event.type === 'run_finished') this.reports.set(event.run.id, event.run);
        this.listener(event);
      },
      callJob: (call, cause, clock) => this.callJob(order, call, cause, clock),
      ended: (run, cause) => {
        queue.markTriggered(run.id);
        queue.cancelUncalled();
        if (!triggers) return;
        const { orders, waits } = trigger({ ...run, chain: order.chain, cause }, project);
        next = orders;
        for (const message of waits) this.log(run.id, message);
      },
    };
    const report = await work(ties, () => {
      triggers = false;
    }).finally(() => queue.letGo(order.id));
    for (const each of next) if (queue.has(each.id)) this.begin(each);
    return report;
  }

  private log(runId: string, message: string): void {
    const entry = { time: new Date().toISOString(), level: 'info' as const, step: null, message };
    const event: RunEvent = { type: 'log', runId, entry };
    this.workshop.project.state.history.record(event);
    this.listener(event);
  }

  private async waitForTurn({ id, job, isDry, calledBy }: Order, signal: AbortSignal): Promise<void> {
    for (let tries = 0; ; tries++) {
      signal.throwIfAborted();
      if (!calledBy) this.control.drain?.throwIfAborted();
      const turn = isDry || this.workshop.project.state.queue.takeTurn(id, job.name);
      if (turn === true) return;
      if (turn) throw new Behind(turn);
      if (tries === 0) this.listener({ type: 'run_queued', job: job.name });
      await sleep(Math.min(10 * 2 ** tries, LONGEST_POLL_MS), undefined, { signal });
    }
  }

  /** Resumes, in the order's own turn, a run whose appended rows the order would otherwise append again. */
  private async finishFirst(owing: RunRecord, order: Order, signal: AbortSignal, silence: () => void): Promise<void> {
    const { workshop } = this;
    const { progress } = workshop.project.state;
    const cause = { ...owing.cause, overrides: new Map(), withheld: [] };
    const resumed: Order = { ...order, id: newId(), chain: newId(), clock: undefined, cause, resume: {} };
    const under = cause.schedule?.values.size ? ` --schedule ${cause.schedule.name}` : '';
    const obstacle = (reason: string) =>
      new Fault(
        `run ${owing.id} appended rows and did not keep its values, so a new run would append them again. ${reason} ` +
          `To give that run up, set the kept variable to match what was appended: run-workbook vars FILE${under} --set NAME=VALUE.`,
      );
    try {
      startOf(workshop.planOf(order.job), progress, resumed);
    } catch (error) {
      throw error instanceof Fault
        ? obstacle(
            `It cannot be resumed: ${error.message.replace(/,? or run the job in full| Run the job in full\./, '')}`,
          )
        : error;
    }
    const { status } = await this.tied(this.enqueue(resumed), (ties) =>
      launch(workshop, resumed, this.startFor, ties, signal),
    );
    signal.throwIfAborted();
    if (status === 'waiting') throw new Behind(progress.run(resumed.id) as RunRecord);
    if (!progress.owingRun(order.job.name)) return;
    // One failure is to reach the job's handlers: the resumed run's, or else this one.
    if (status === 'failed') silence();
    throw obstacle('Mend what failed when it was resumed, and run the job again.');
  }

  private async callJob(caller: Order, call: JobCall, given: Cause, clock: Clock): Promise<string> {
    const { definitions, state } = this.workshop.project;
    const job = definitions.jobs.get(call.job) as Job;
    const earlier = calledRun(call.earlier, this.workshop.planOf(job), state);
    const upstream = { job: caller.job.name, status: 'running' as const, error: null };
    const order: Order = {
      id: newId(),
      job,
      trigger: 'DEPENDENCY',
      calledBy: caller.id,
      chain: caller.chain,
      clock,
      cause: withOverrides({ ...given, upstream }, call.overrides, this.workshop),
      triggers: caller.triggers,
      isDry: caller.isDry,
      resume: earlier && (caller.resume ?? {}),
      carriesOn: earlier,
    };
    // The step holds on to the earlier run until another succeeds, since one that never begins leads nowhere.
    if (!earlier) await call.announce(order.id);
    if (earlier?.status === 'waiting') state.queue.adopt(earlier.id);
    const run =
      earlier?.status === 'success'
        ? earlier
        : await this.carryOut(earlier?.status === 'waiting' ? orderOf(earlier, job) : this.enqueue(order), call.signal);
    const hold = run.status === 'waiting' && state.progress.run(run.id)?.wait;
    if (hold) await call.announce(run.id);
    if (hold) throw new FileHeld(`the job "${call.job}" is waiting: ${run.error}`, hold);
    if (run.status !== 'success')
      throw new Fault(`the job "${call.job}" failed in run ${run.id}: ${run.error ?? 'it was cancelled.'}`);
    if (earlier) await call.announce(run.id);
    return run.id;
  }
}
