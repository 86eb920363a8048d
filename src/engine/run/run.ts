import { setTimeout as sleep } from 'node:timers/promises';
import { fileFault } from '../../files/errors';
import { FileHeld, type Hold } from '../../files/held';
import { cellOf, descendantsOf, fieldsOf, fromOf, type Step, withDescendants } from '../../model/definitions';
import type { RunStatus } from '../../model/events';
import { count, Fault, messageOf } from '../../model/problems';
import { typeOf } from '../../model/step-types';
import { FaultWithRows } from '../../steps/context';
import { Result } from '../../tables/result';
import type { Tables } from '../../tables/tables';
import { Cancelled, Interrupted, LONGEST_WAIT, withTimeout } from '../timeout';
import { isMet } from './fill';
import { Frame } from './frame';
import { Halt, InnerFailure, Stopped } from './halt';
import { Loop } from './loop';
import { assignedBy, restoreVariables, type Shared, storable } from './shared';
import { StepCall } from './step-call';

const IN_DOUBT = 'It may have happened all the same, so look before you run it again.';

export interface Ending {
  status: RunStatus;
  error: string | undefined;
  /** A failure that the run went on after. */
  continued: string | undefined;
  /** What it waits for, if it is `waiting`. */
  hold?: Hold;
}

/** Where steps run, and what stops them. */
interface Place {
  frame: Frame;
  halt: Halt;
  signal: AbortSignal;
}

/** Runs the steps of one job, each as soon as those that it waits for have ended. */
export class Run {
  /** A write has to wait. Nothing new starts then. */
  private held: { hold: Hold; message: string } | undefined;

  constructor(private readonly shared: Shared) {}

  /** `steps` are the top-level ones that take part. */
  async execute(steps: Step[], tables: Tables, cancel: AbortSignal): Promise<Ending> {
    const { plan, journal, reporter } = this.shared;
    const [frame, halt] = [new Frame(tables), new Halt()];
    const thrown = await withTimeout(cancel, plan.job.timeout, 'the job', (signal) =>
      this.runSteps(steps, { frame, halt, signal }),
    ).catch((error) => error);
    await journal.flush();
    const isStop = thrown === undefined || thrown instanceof Cancelled || thrown instanceof Stopped;
    const error =
      halt.failure ??
      (reporter.failure ? messageOf(reporter.failure) : undefined) ??
      (isStop ? undefined : `${plan.job.cell}: ${messageOf(thrown)}`);
    const { continued } = frame;
    if (error) return { status: 'failed', error, continued };
    if (this.held && (!cancel.aborted || cancel.reason instanceof Interrupted))
      return { status: 'waiting', error: this.held.message, continued, hold: this.held.hold };
    if (thrown && cancel.reason instanceof Interrupted)
      return { status: 'interrupted', error: cancel.reason.message, continued };
    return { status: thrown ? 'cancelled' : 'success', error, continued };
  }

  private async runSteps(steps: Step[], place: Place): Promise<void> {
    const { plan, reporter } = this.shared;
    const { halt, signal } = place;
    const wanted = new Set(steps);
    const ended = new Map<Step, Promise<void>>();
    const setbacks: Error[] = [];
    // A step that takes no part still passes on the order between those that do.
    const start = (step: Step): Promise<void> => {
      const ending =
        ended.get(step) ??
        Promise.resolve().then(async () => {
          await Promise.all([...plan.graph.needs(step).keys()].map(start));
          if (!wanted.has(step)) return;
          const setback =
            signal.aborted || halt.isOn || this.held || reporter.failure
              ? new Stopped()
              : await this.runStep(step, place);
          if (setback) setbacks.push(setback);
        });
      ended.set(step, ending);
      return ending;
    };
    await Promise.all(steps.map(start));
    if (setbacks.length > 0)
      throw setbacks.find((error) => error instanceof InnerFailure) ?? (signal.aborted ? signal.reason : setbacks[0]);
  }

  /** Gives what keeps the block around the step from succeeding, if anything does. */
  private async runStep(step: Step, place: Place): Promise<InnerFailure | Stopped | undefined> {
    const { frame } = place;
    const { journal, tally, plan } = this.shared;
    const startedAt = performance.now();
    const call = new StepCall(step, frame, this.shared);
    const progress: { rounds?: number } = {};
    const news = () => ({ ...progress, ms: performance.now() - startedAt });
    try {
      if (this.reuse(step, frame) || this.lacksInput(step, frame)) return undefined;
      tally.report(step, frame, { status: 'running' });
      const result = await this.withRetries(step, place, call, (signal) =>
        this.attempt(step, { ...place, signal }, call, progress),
      );
      if (!result) return this.skip(step, frame, true);
      const { block } = typeOf(step);
      const isReused = journal.earlier(frame.path, step)?.state === 'done';
      const assigned = block ? {} : storable(assignedBy(step, this.shared), this.shared);
      frame.results.set(step.name, result);
      const { child, sightings } = call;
      for (const sighting of sightings) frame.sightings.push(sighting);
      if (block !== 'loop')
        journal.note({ step, round: frame.path, state: 'done', result, child, sightings, ...assigned });
      if (step.effect) await journal.flush();
      if (child) this.shared.sources.set(fromOf(step), child);
      if (step.type === 'set_variable') for (const slot of plan.of(step).sets) frame.spoiled.delete(slot);
      const rows = block === 'group' ? null : result.rowCount;
      tally.report(step, frame, { ...news(), status: isReused ? 'reused' : 'success', rows, changes: call.changes });
      return undefined;
    } catch (error) {
      return this.fail(step, place, error, news());
    }
  }

  /** Takes over what an earlier run did. A group is entered all the same, for the sake of the steps inside it. */
  private reuse(step: Step, frame: Frame): boolean {
    const { journal, tally, sources } = this.shared;
    const own = journal.earlier(frame.path, step);
    if (own?.state !== 'skipped' && (own?.state !== 'done' || step.type === 'group')) return false;
    for (const each of [...descendantsOf(step), step]) {
      const entry = journal.earlier(frame.path, each);
      const result = entry && journal.resultOf(entry, frame.tables);
      if (result) frame.results.set(each.name, result);
      tally.report(each, frame, {
        status: result ? 'reused' : 'skipped',
        rows: result?.rowCount ?? null,
        rounds: entry?.rounds,
      });
    }
    restoreVariables(own, this.shared);
    frame.continued ??= own.continued;
    for (const sighting of own.sightings ?? []) frame.sightings.push(sighting);
    if (own.child) sources.set(fromOf(step), own.child);
    return true;
  }

  /** Skips the step if a result or a variable that it uses was not given. */
  private lacksInput(step: Step, frame: Frame): boolean {
    const used = fieldsOf(step).flatMap(({ tokens }) =>
      tokens.flatMap(({ source, name }) => (source === 'step' ? name : [])),
    );
    const isSpoiled = [...used, ...this.shared.plan.of(step).reads.keys()].some((each) => frame.isSpoiled(each));
    if (isSpoiled) this.spoil(step, frame);
    else if (used.every((name) => frame.result(name))) return false;
    this.skip(step, frame, !isSpoiled);
    return true;
  }

  /** A skip that a failure caused is not final: a resumed run tries that step again. */
  private skip(step: Step, frame: Frame, isFinal: boolean): undefined {
    for (const each of [step, ...descendantsOf(step)]) {
      if (isFinal) this.shared.journal.note({ step: each, round: frame.path, state: 'skipped' });
      this.shared.tally.report(each, frame, { status: 'skipped' });
    }
    return undefined;
  }

  private spoil(step: Step, frame: Frame): void {
    for (const each of withDescendants(step).filter((inner) => inner === step || !frame.results.has(inner.name))) {
      frame.spoiled.add(each.name);
      for (const slot of this.shared.plan.of(each).sets) frame.spoiled.add(slot);
    }
  }

  private fail(
    step: Step,
    { frame, halt, signal }: Place,
    error: unknown,
    news: object,
  ): InnerFailure | Stopped | undefined {
    const { journal, tally, reporter, plan, variables, isDry } = this.shared;
    const isInner = error instanceof InnerFailure;
    const waits = this.waitsFor(error) && !signal.aborted;
    if (waits) this.held ??= { hold: error.hold, message: describe(step, frame, error) };
    if (waits || error instanceof Stopped || (signal.reason instanceof Cancelled && !isInner)) {
      tally.report(step, frame, { ...news, status: this.held && !signal.aborted ? 'waiting' : 'cancelled' });
      return new Stopped();
    }
    const message = isInner ? error.message : describe(step, frame, signal.aborted ? signal.reason : error);
    if (isDry && !signal.aborted && mayLackEarlierEffect(step) && plan.followsWriteTo(step)) {
      reporter.log(
        'warning',
        step.name,
        `skipped, as it may read what this dry run did not write: ${messageOf(error)}`,
      );
      return this.skip(step, frame, false);
    }
    if (error instanceof FaultWithRows)
      journal.note({ step, round: frame.path, state: 'failed', result: new Result(error.rows, frame.tables) });
    this.spoil(step, frame);
    tally.report(step, frame, { ...news, status: 'failed', error: message });
    if (!step.continueOnError || signal.aborted) {
      halt.failure ??= message;
      return new InnerFailure(message);
    }
    frame.continued ??= variables.inputs.secrets.mask(message);
    if (frame.parent) reporter.log('warning', step.name, message);
    return undefined;
  }

  private waitsFor(error: unknown): error is FileHeld {
    return error instanceof FileHeld && this.shared.canWait;
  }

  private async withRetries<T>(
    step: Step,
    { frame, signal }: Place,
    call: StepCall,
    attempt: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    for (let left = step.retries; ; left--) {
      try {
        return await withTimeout(signal, step.timeout, typeOf(step).block ? `"${step.name}"` : 'it', attempt);
      } catch (error) {
        if (call.isInDoubt) throw new Fault(`${messageOf(error)} ${IN_DOUBT}`);
        if (left === 0 || signal.aborted || this.waitsFor(error)) throw error;
        const message = `${describe(step, frame, error)} Trying again (${count(left, 'attempt')} left).`;
        this.shared.reporter.log('warning', step.name, message);
        await sleep(Math.min(step.retryDelay, LONGEST_WAIT), undefined, { signal });
      }
    }
  }

  /** Undefined if the step's condition is false. */
  private async attempt(
    step: Step,
    place: Place,
    call: StepCall,
    progress: { rounds?: number },
  ): Promise<Result | undefined> {
    const { frame, signal } = place;
    const { journal, variables } = this.shared;
    const tables = frame.tables.until(signal);
    const { block } = typeOf(step);
    const wasEntered = block && journal.earlier(frame.path, step);
    if (step.condition && !wasEntered && !(await isMet(step.condition, frame, variables, tables))) return undefined;
    if (!block) return call.attempt(tables);
    const halt = step.continueOnError ? new Halt(place.halt) : place.halt;
    const runInside = (inner: Frame) => this.runSteps(step.children, { frame: inner, halt, signal });
    if (block === 'group') {
      if (!wasEntered) journal.note({ step, round: frame.path, state: 'open' });
      await runInside(frame);
      return new Result({ json: '[]', rowCount: 0 }, frame.tables);
    }
    const loop = new Loop(step, frame, this.shared, runInside);
    return loop.run(tables).finally(() => Object.assign(progress, { rounds: loop.rounds }));
  }
}

/** The step reads a file, a table or a record, which a dry run has not made. */
const mayLackEarlierEffect = (step: Step): boolean =>
  ['read_file', 'read_sheet', 'move_file', 'email'].includes(step.type) ||
  (!step.effect && Boolean(typeOf(step).reaches));

function describe(step: Step, { labels }: Frame, thrown: unknown): string {
  const error = fileFault(thrown, 'write', 'a temporary file');
  const { cell, setting } = error instanceof Fault ? error.place : { cell: undefined, setting: undefined };
  const where = labels.length > 0 ? ` (${labels.join(', ')})` : '';
  return `${cell ?? cellOf(step, setting)}: step "${step.name}"${where}: ${messageOf(error)}`;
}
