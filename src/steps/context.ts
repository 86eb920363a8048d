import type { Connections } from '../connectors/connections';
import type { LocalFile } from '../files/find';
import type { Landing } from '../files/landing';
import type { Sightings } from '../files/sightings';
import type { Changes, LogLevel } from '../model/events';
import { Fault } from '../model/problems';
import type { SettingsOf, StepTypeName } from '../model/step-types';
import type { Value } from '../model/value';
import type { Given, Result } from '../tables/result';
import type { Table } from '../tables/table';
import type { Tables } from '../tables/tables';
import type { SheetRequest } from '../workbook/plan-write';
import type { Workbooks } from '../workbook/port';

/** What a script may reach. */
export interface ScriptScope {
  /** The same for all the scripts of one run. */
  run: object;
  /** Tells this step, in this run, from any other. */
  realm: string;
  /** The results that its code names. */
  results: Map<string, Result>;
  /** The job variables that its code names. */
  globals: Map<string, Value>;
  assign(values: Map<string, Value>): void;
}

/** The workbook's other jobs. */
export interface OtherJobs {
  /** Runs the job with this step's `var.` settings, and fails if it does. Gives the run's id. */
  run(job: string): Promise<string>;
  /** Undefined if that step was skipped. */
  result(job: string, step: string): Given | undefined;
}

/** A table that a step has filled. */
export interface SheetWrite {
  file: LocalFile;
  table: string;
  request: SheetRequest;
  rows: Table;
  /** Undefined if it is in the saved file. */
  receipt: number | undefined;
}

/** All that a step may reach. */
export interface StepContext {
  /** The step's own name. */
  name: string;
  description: string | undefined;
  /** Tells this step, in this round of this run, from any other. A resumed run has the same. */
  occasion: string;
  /** Where relative paths start. */
  folder: string;
  files: Sightings;
  zone: string;
  /** Its work stops when the step is cancelled or times out. */
  tables: Tables;
  workbooks: Workbooks;
  jobs: OtherJobs;
  /** Its row shows that it may change something. */
  isEffect: boolean;
  /** In a dry run, an effect changes nothing. It logs what it would do, and a write reports its rows here. */
  dryRun: { wouldChange(changes: Changes): void } | undefined;
  connections: Connections;
  result(step: string): Promise<Table>;
  script(): ScriptScope;
  /** The job's variables as text, but for the secret ones. */
  variables(): Map<string, string>;
  /** Sets the row's variable to what `work` gives, unless this run overrides it. Gives the value as it may be shown. */
  assign(work: () => Promise<Value>): Promise<Value>;
  /** Runs `work` while no other run-workbook process does the same. */
  exclusively(work: () => void): void;
  /** Notes for good that appended rows are about to land. */
  aboutToLand(landing: Landing): Promise<void>;
  /**
   * Notes for good that `work` is about to do what cannot be undone. If the process dies in it, or it throws
   * `Unanswered`, the step is in doubt, and is not tried again unasked.
   */
  irrevocably<T>(work: () => Promise<T>): Promise<T>;
  wroteSheet(write: SheetWrite): Promise<void>;
  /** Takes the secrets out of text that is to become a result. */
  mask(text: string): string;
  log(level: LogLevel, message: string): void;
}

/** Gives undefined if the step is to count as skipped. */
export type RunStep<Name extends StepTypeName, Gives extends Given | undefined = Table> = (
  settings: SettingsOf<Name>,
  context: StepContext,
) => Promise<Gives>;

/** A failure whose cause is some rows, which are kept for the user to look at. */
export class FaultWithRows extends Fault {
  constructor(
    message: string,
    setting: string,
    readonly rows: Table,
  ) {
    super(message, { setting });
  }
}

/** Blames a fault that names no setting on this one. */
export async function about<T>(setting: string, work: () => Promise<T> | T): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Fault) error.place.setting ??= setting;
    throw error;
  }
}
