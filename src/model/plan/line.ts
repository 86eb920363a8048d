import type { Step } from '../definitions';

/** Steps in row order, of which each waits for all those before it, unless one of them depends on it. */
export class Line {
  /** The place of the last step that waits for all before it. */
  private lead = 0;
  isUnbroken = true;

  constructor(readonly steps: Step[] = []) {}

  /** Whatever waits for these waits for all. */
  get ends(): Step[] {
    return this.steps.slice(this.lead);
  }

  isCoveredBy(awaited: Step[]): boolean {
    const known = new Set(awaited);
    return this.ends.every((step) => known.has(step));
  }

  add(step: Step, awaited: Step[]): this {
    if (this.isCoveredBy(awaited)) this.lead = this.steps.length;
    else this.isUnbroken = false;
    this.steps.push(step);
    return this;
  }

  /** Those in the rows above a step, or below it. */
  beside({ position }: Step, isAbove: boolean): Line {
    const part = new Line(this.steps.filter((step) => step.position < position === isAbove));
    if (this.isUnbroken) part.lead = Math.max(0, part.steps.length - 1);
    return part;
  }
}
