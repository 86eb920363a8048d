import { hash } from 'node:crypto';
import type { Sighting } from '../../files/sightings';
import { Fault, unknown } from '../../model/problems';
import type { Value } from '../../model/value';
import type { Slot } from '../../model/variables/catalog';
import type { Result } from '../../tables/result';
import type { Tables } from '../../tables/tables';

export interface Round {
  /** Where its entries and files are in the store. */
  path: string;
  number: number;
  /** As messages name it: `row 3 of "each"`. */
  label: string;
  row: Map<string, Value> | undefined;
}

/** The start of the path of all a loop's rounds. A step's name might not do as a folder's. */
export const loopPath = (outer: string, key: string): string => `${outer}${hash('sha256', key).slice(0, 8)}/`;

/** What steps see of each other: in the job as a whole, or in one round of a loop. */
export class Frame {
  readonly results = new Map<string, Result>();
  /** Steps, by name, and variables that a failure left without their value. */
  readonly spoiled = new Set<string | Slot>();
  readonly sightings: Sighting[] = [];
  /** The first failure that was set to continue. */
  continued: string | undefined;

  constructor(
    /** Nothing stops its work, since results must be stored even if the run is cancelled. */
    readonly tables: Tables,
    readonly parent?: Frame,
    readonly round?: Round,
  ) {}

  get path(): string {
    return this.round?.path ?? '';
  }

  /** The rounds that this frame lies in, outermost first. */
  get labels(): string[] {
    return this.round ? [...(this.parent?.labels ?? []), this.round.label] : [];
  }

  get allSightings(): Sighting[] {
    return [...(this.parent?.allSightings ?? []), ...this.sightings];
  }

  result(name: string): Result | undefined {
    return this.results.get(name) ?? this.parent?.result(name);
  }

  isSpoiled(what: string | Slot): boolean {
    return this.spoiled.has(what) || Boolean(this.parent?.isSpoiled(what));
  }

  /** A column of the innermost row that has it. */
  column(name: string): Value {
    if (name === '_number') return { type: 'number', text: String(this.round?.number) };
    const seen: string[] = [];
    for (let frame: Frame | undefined = this; frame; frame = frame.parent) {
      for (const [column, value] of frame.round?.row ?? []) {
        if (column.toLowerCase() === name.toLowerCase()) return value;
        seen.push(column);
      }
    }
    throw new Fault(unknown('column', name, seen));
  }
}
