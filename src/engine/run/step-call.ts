import { Unanswered } from '../../connectors/faults';
import { type Sighting, Sightings } from '../../files/sightings';
import type { Step } from '../../model/definitions';
import type { Changes } from '../../model/events';
import { isUnrepeatable } from '../../model/jobs/job-graph';
import { Fault } from '../../model/problems';
import { typeOf, VARIABLE_PREFIX } from '../../model/step-types';
import type { Value } from '../../model/value';
import { type PlainStepType, STEPS } from '../../steps';
import type { StepContext } from '../../steps/context';
import { Result } from '../../tables/result';
import type { Tables } from '../../tables/tables';
import { withSqlLine } from '../sql-faults';
import { fillSettings } from './fill';
import type { Frame } from './frame';
import type { Note } from './journal';
import { scriptScope } from './script-scope';
import { openVariables, type Shared } from './shared';

/** One plain step in one frame, over all its attempts. */
export class StepCall {
  changes: Changes | undefined;
  /** The run that it started. */
  child: string | undefined;
  /** The files that its last attempt read or wrote. */
  sightings: Sighting[] = [];
  /** Its effect may or may not have happened. */
  isInDoubt = false;

  constructor(
    private readonly step: Step,
    private readonly frame: Frame,
    private readonly shared: Shared,
  ) {
    this.child = shared.journal.earlier(frame.path, step)?.child;
  }

  /** Undefined if the step turns out to be skipped. */
  async attempt(tables: Tables): Promise<Result | undefined> {
    const { step, frame, shared } = this;
    if (shared.inputs.has(step.name)) return this.givenRows();
    const settings = await fillSettings(step, frame, shared.variables);
    const input = step.settings.get('from')?.place === 'rows' ? frame.result(String(settings.from)) : undefined;
    const rows = await input?.table();
    const { effect } = step;
    const mayAppend = isUnrepeatable(shared.project.definitions, step);
    const counted = Number(mayAppend && shared.appendsUnderKeptValue);
    const announced = effect && this.announce({ result: input, appends: counted });
    // The results so far are then stored while the server works.
    if (typeOf(step).commitsAtEnd) announced?.catch(() => {});
    else await announced;
    try {
      const context = this.context(settings, input, tables);
      const given = await STEPS[step.type as PlainStepType](settings as never, context);
      return given && (given === rows ? input : new Result(given, frame.tables));
    } catch (error) {
      // A write that fails leaves nothing behind. A job may have.
      if (effect && !this.isInDoubt) this.note({ state: 'failed', appends: step.type === 'run_job' ? 0 : -counted });
      if (effect) await shared.journal.flush();
      if (!mayAppend) this.child = undefined;
      if (error instanceof Fault) error.message = withSqlLine(error, step.settings.get('code'), String(settings.code));
      throw error;
    }
  }

  private givenRows(): Result {
    const { step, frame, shared } = this;
    const rows = shared.inputs.get(step.name);
    if (!rows) throw new Fault('the rows that it was given were not stored. Start a new run with them.');
    shared.reporter.log('info', step.name, 'takes the rows that the run was given.');
    return new Result(rows, frame.tables);
  }

  private note(note: Omit<Note, 'step' | 'round'>): void {
    this.shared.journal.note({ ...note, step: this.step, round: this.frame.path, child: this.child });
  }

  /** An effect starts only once the store knows of it, and of all that came before. */
  private async announce(note: Partial<Note>): Promise<void> {
    this.note({ ...note, state: 'started' });
    await this.shared.journal.flush();
    if (this.shared.reporter.failure) throw this.shared.reporter.failure;
  }

  private async irrevocably<T>(work: () => Promise<T>, input: Result | undefined): Promise<T> {
    const { effect } = this.step;
    if (effect) await this.announce({ result: input, isInDoubt: effect === 'unrepeatable' });
    return work().catch((error) => {
      this.isInDoubt = effect === 'unrepeatable' && error instanceof Unanswered;
      throw error;
    });
  }

  private runJob(job: string, settings: Record<string, unknown>, signal: AbortSignal): Promise<string> {
    const overrides = Object.entries(settings).flatMap(([key, value]) =>
      key.startsWith(VARIABLE_PREFIX) ? [[key.slice(VARIABLE_PREFIX.length), value as Value] as const] : [],
    );
    const announce = (id: string) => {
      this.child = id;
      return this.announce({});
    };
    return this.shared.callJob({ job, overrides: new Map(overrides), earlier: this.child, signal, announce });
  }

  private context(settings: Record<string, unknown>, input: Result | undefined, tables: Tables): StepContext {
    const { step, frame, shared } = this;
    const { variables, project, reporter } = shared;
    const [row] = step.sets;
    const wouldChange = (changes: Changes) => {
      this.changes = changes;
    };
    const files = new Sightings(project.folder, () => frame.allSightings);
    this.sightings = files.own;
    return {
      name: step.name,
      description: step.description,
      occasion: `${variables.inputs.facts.runId} ${frame.path}${step.key}`,
      tables,
      folder: project.folder,
      files,
      zone: reporter.run.zone,
      workbooks: project.workbooks.at(variables.inputs.facts.clock),
      jobs: { run: (job) => this.runJob(job, settings, tables.signal), result: shared.readResult },
      isEffect: step.effect !== undefined,
      dryRun: shared.isDry ? { wouldChange } : undefined,
      connections: shared.connections,
      result: (name) => (frame.result(name) as Result).table(),
      script: () => scriptScope(step, frame, shared),
      variables: () => openVariables(shared),
      assign: async (work) => (row ? variables.assign(row, variables.isOverridden(row) ? null : await work()) : null),
      exclusively: project.state.together,
      aboutToLand: (landing) => this.announce({ result: input, landing }),
      irrevocably: (work) => this.irrevocably(work, input),
      wroteSheet: (write) => shared.wroteSheet(write, frame.tables),
      mask: (text) => variables.inputs.secrets.mask(text),
      log: (level, message) => reporter.log(level, step.name, message),
    };
  }
}
