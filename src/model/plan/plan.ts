import { ancestorsOf, type Definitions, fieldsOf, type Job, type Step, withDescendants } from '../definitions';
import { groupBy } from '../group-by';
import { Problems, unknown } from '../problems';
import { typeOf } from '../step-types';
import { Catalog, isVariable, type Slot } from '../variables/catalog';
import { checkBlocks } from './check-blocks';
import { conflicts, reachesOut } from './file-use';
import { Graph } from './graph';
import { Line } from './line';

/** Why one step waits for another: it uses its result, says so, reads a variable that it sets, or stands below it. */
export type Reason = 'result' | 'stated' | 'variable' | 'row order';

export interface StepFacts {
  /** The steps that it cannot do without. It may also wait for others, to keep the order of effects. */
  inputs: Set<Step>;
  /** The variables that its own cells read, each with the first such cell. */
  reads: Map<Slot, string>;
  sets: Slot[];
}

/** How the steps of one job depend on each other. */
export class Plan {
  /** Edges join only steps of the same block: a step that needs one in another block waits for that whole block. */
  readonly graph: Graph<Step, Reason>;
  readonly catalog: Catalog;
  private readonly conflict: (a: Step, b: Step) => boolean;
  private readonly facts = new Map<Step, StepFacts>();

  constructor(
    definitions: Definitions,
    readonly job: Job,
    private readonly problems: Problems,
  ) {
    this.graph = new Graph(job.steps);
    this.catalog = new Catalog(definitions.variables, job.name);
    for (const step of job.steps) this.facts.set(step, { inputs: new Set(), ...this.variablesOf(step) });
    this.conflict = conflicts(job.steps);
    this.linkReferences();
    this.linkVariables();
    this.linkRowOrder();
    checkBlocks(this, problems);
  }

  of(step: Step): StepFacts {
    return this.facts.get(step) as StepFacts;
  }

  /** The variables that a step reads or sets, and those that their cells name. */
  usedBy(step: Step): Set<Slot> {
    const slots = new Set([...this.of(step).reads.keys(), ...this.of(step).sets]);
    for (const { start } of slots) {
      for (const token of start?.value?.tokens.filter(isVariable) ?? [])
        for (const slot of new Problems().attempt(null, () => this.catalog.read(token)) ?? []) slots.add(slot);
    }
    return slots;
  }

  /** The variables that a step, or any inside it, may set. */
  setsWithin(step: Step): Slot[] {
    return [...new Set(withDescendants(step).flatMap((each) => this.of(each).sets))];
  }

  /** Whether a step that it waits for may make what it needs. */
  followsWriteTo(step: Step): boolean {
    const awaited = [step, ...ancestorsOf(step)]
      .flatMap((each) => this.graph.upstream(each).all())
      .flatMap(withDescendants);
    return awaited.some((other) => other.effect && (step.type === 'move_file' || this.conflict(step, other)));
  }

  private variablesOf(step: Step): Omit<StepFacts, 'inputs'> {
    const { catalog, problems } = this;
    const reads = new Map<Slot, string>();
    const sets = step.sets.map((row) => catalog.slotOf(row));
    for (const { cell, tokens, globals } of fieldsOf(step)) {
      const inScript = (globals?.reads ?? []).map((name) => ({
        source: 'job' as const,
        name,
        typed: true,
        text: name,
      }));
      for (const token of [...tokens.filter(isVariable), ...inScript]) {
        for (const slot of problems.attempt(cell, () => catalog.read(token)) ?? []) reads.set(slot, cell);
      }
      for (const slot of globals?.isOpen ? catalog.slots().filter(({ scope }) => scope === 'job') : []) {
        reads.set(slot, cell);
        if (slot.key === undefined && !sets.includes(slot)) sets.push(slot);
      }
    }
    for (const slot of typeOf(step).readsAllVariables ? catalog.slots() : [])
      if (slot.scope === 'job' && !reads.has(slot)) reads.set(slot, step.cell);
    return { reads, sets };
  }

  private linkReferences(): void {
    const { job, graph, problems } = this;
    const named = groupBy(job.steps, ({ name }) => name);

    const link = (step: Step, name: string, cell: string, reason: Reason) => {
      const targets = named.get(name);
      if (!targets && job.leftOut.get(name) === 'disabled') {
        problems.error(cell, `the step "${name}" is disabled. Enable it, or remove this reference.`);
      } else if (!targets && !job.leftOut.has(name)) problems.error(cell, unknown('step', name, named.keys()));
      // A set_variable row may wait for the other rows of its name.
      for (const target of targets?.filter((other) => other !== step || targets.length === 1) ?? []) {
        const pair = asSiblings(step, target);
        const cycle = pair && graph.link(...pair, reason);
        if (cycle) {
          problems.error(
            cell,
            `steps wait for each other in a circle: ${cycle.map((each) => each.name).join(' → ')}. Remove one link.`,
          );
        } else if (pair) this.of(step).inputs.add(target);
        else if (ancestorsOf(target).includes(step)) {
          problems.error(
            cell,
            `"${name}" is inside this step, so it has not run yet. Have it set a variable, and use that here.`,
          );
        } else if (reason === 'result') {
          problems.error(
            cell,
            `this step is inside "${name}", which has not finished. For the current row, write {!row.COLUMN}.`,
          );
        }
      }
    };

    for (const step of job.steps) {
      for (const { cell, tokens } of fieldsOf(step)) {
        for (const token of tokens) if (token.source === 'step') link(step, token.name, cell, 'result');
      }
      for (const written of step.dependsOn.names) {
        link(
          step,
          named.has(written) ? written : written.replace(/^\$\{step_(.*)\}$/, '$1'),
          step.dependsOn.cell,
          'stated',
        );
      }
    }
  }

  /** Makes the step wait for each of the others that does not depend on it. Gives those that it now runs after. */
  private waitFor(step: Step, others: Step[], reason: Reason): Step[] {
    const pairs = others.flatMap((other) => {
      const [waiting, awaited] = (other !== step && asSiblings(step, other)) || [];
      return waiting && awaited ? [{ other, waiting, awaited }] : [];
    });
    return [...groupBy(pairs, ({ waiting }) => waiting)].flatMap(([waiting, own]) => {
      const linked = this.graph.linkWherePossible(
        waiting,
        own.map(({ awaited }) => awaited),
        reason,
      );
      return own.flatMap(({ other, awaited }) => (linked.has(awaited) ? other : []));
    });
  }

  /** The same for a line of steps, of which each waits for those before it. Mostly it is enough to wait for the last. */
  private waitForLine(step: Step, line: Line, reason: Reason, others: Step[] = []): Step[] {
    const waitFor = (steps: Step[]) =>
      this.waitFor(
        step,
        [...steps, ...others].sort((a, b) => b.position - a.position),
        reason,
      );
    const awaited = waitFor(line.ends);
    return line.isCoveredBy(awaited) ? awaited : waitFor(line.steps);
  }

  private linkVariables(): void {
    const { steps } = this.job;
    const setters = new Map<Slot, Line>();
    const dependOn = (step: Step, awaited: Step[]) => {
      for (const setter of awaited) this.of(step).inputs.add(setter);
    };
    for (const step of steps) {
      for (const slot of this.of(step).sets) {
        const line = setters.get(slot) ?? new Line();
        const awaited = this.waitForLine(step, line, 'variable');
        dependOn(step, awaited);
        setters.set(slot, line.add(step, awaited));
      }
    }
    // Setters in the rows above come first, so that two steps that each read what the other sets keep their row order.
    for (const isAbove of [true, false]) {
      for (const step of steps) {
        const { reads, sets } = this.of(step);
        for (const slot of reads.keys()) {
          const line = setters.get(slot);
          const isInOrder = !line || (line.isUnbroken && sets.includes(slot));
          if (!isInOrder) dependOn(step, this.waitForLine(step, line.beside(step, isAbove), 'variable'));
        }
      }
    }
    // A script or a program can test for a missing value; a token cannot.
    for (const step of steps.filter(({ settings }) => !settings.get('code')?.globals)) {
      for (const [slot, cell] of this.of(step).reads) {
        if (cell === step.cell) continue;
        if (slot.start || setters.get(slot)?.steps.some((setter) => this.of(step).inputs.has(setter))) continue;
        this.problems.error(
          cell,
          `"${slot.name}" is read here before any step sets it. Give it a starting value in the Variables sheet.`,
        );
      }
    }
  }

  private linkRowOrder(): void {
    const [effects, others] = [new Line(), [] as Step[]];
    for (const step of this.job.steps.filter((each) => each.effect || each.type === 'check' || reachesOut(each))) {
      const isAwaited = (other: Step) => (step.effect && other.type === 'check') || this.conflict(step, other);
      if (step.effect) {
        const awaited = this.waitForLine(step, effects, 'row order', others.filter(isAwaited));
        // Running part of a job must not get an effect past its checks.
        for (const check of awaited.filter(({ type }) => type === 'check')) this.of(step).inputs.add(check);
        effects.add(step, awaited);
      } else {
        this.waitFor(step, effects.steps.filter(isAwaited).reverse(), 'row order');
        others.push(step);
      }
    }
  }
}

/** The two steps, or the blocks around them, that stand side by side. Undefined if one is inside the other. */
function asSiblings(a: Step, b: Step): [Step, Step] | undefined {
  if (a.parent === b.parent) return [a, b];
  const around = [b, ...ancestorsOf(b)];
  for (const mine of [a, ...ancestorsOf(a)]) {
    const theirs = around.find((step) => step.parent === mine.parent);
    if (theirs) return theirs === mine ? undefined : [mine, theirs];
  }
  return undefined;
}
