import type { Zone } from 'luxon';
import { type CatchUp, type Definitions, fieldsOf, type Job, type OVERLAPS } from '../definitions';
import type { Field } from '../field';
import { jobsStartedBy } from '../jobs/job-graph';
import { cellText } from '../plan/signature';
import { Fault, type Problems, unknown } from '../problems';
import { Catalog, type Slot, slotName } from '../variables/catalog';
import type { When } from './when';

export const VARIABLES_CHANGED = 'Some variables are added/updated/removed. May need to update the schedule.';

/** A row of the Schedules sheet. */
export interface Schedule {
  /** Its job's, if the row gives none. */
  name: string;
  isNamed: boolean;
  /** The cell of its name. */
  cell: string;
  row: number;
  job: string;
  /** Undefined if the cell cannot be read. */
  when: When | undefined;
  /** Undefined is the workbook's. */
  zone: Zone | undefined;
  enabled: boolean;
  catchUp: CatchUp | undefined;
  overlap: (typeof OVERLAPS)[number];
  /** By variable. */
  values: Map<string, Field>;
  /** Those of the values that are secrets typed into their cells, and so are stored nowhere. */
  secrets: string[];
  /** The first error in its row. It does not run until that is mended. */
  error: string | undefined;
}

/** Stands in a problem's `job`, so that it stops no job. No job's name has an @. */
export const subjectOf = ({ name }: Pick<Schedule, 'name'>): string => `@${name}`;

export const warnOutdated = (schedule: Schedule, problems: Problems): void =>
  problems.of(subjectOf(schedule)).warning(schedule.cell, VARIABLES_CHANGED);

export function namedSchedule({ schedules }: Definitions, name: string): Schedule {
  const schedule = schedules.find((each) => each.name === name.trim().normalize());
  if (schedule) return schedule;
  const names = schedules.map((each) => each.name);
  throw new Fault(unknown('schedule', name, names, names.length > 0 ? undefined : 'Add it to the Schedules sheet.'));
}

/** Why a schedule that has no error does not run, if it does not. */
export function pauseOf(schedule: Schedule, { jobs }: Definitions): string | undefined {
  const job = jobs.get(schedule.job);
  if (!schedule.enabled) return 'it is paused';
  if (job?.enabled === false) return 'its job is disabled';
  return job?.trigger && job.trigger !== 'SCHEDULE' ? `its job's trigger is ${job.trigger}` : undefined;
}

/** Its job, and all that a run of that may start. */
export function chainOf({ job: name }: Pick<Schedule, 'job'>, definitions: Definitions): Job[] {
  const job = definitions.jobs.get(name);
  return job ? [...jobsStartedBy(definitions, [job], true)] : [];
}

export const slotsIn = (jobs: Job[], { variables }: Definitions): Slot[] =>
  jobs.flatMap(({ name }) => new Catalog(variables, name).slots());

const isYesterday = ({ tokens, value }: Field): boolean =>
  tokens.some(({ source, name }) => source === 'system' && name === 'YESTERDAY') ||
  /^(yesterday|-1 ?d(ays?)?|1 day ago)$/i.test(value.text.trim());

/** A blank cell catches up on every slot where one left out would lose a day's data. */
export function catchUpOf(schedule: Schedule, definitions: Definitions): CatchUp {
  if (schedule.catchUp) return schedule.catchUp;
  if (!schedule.when?.timetable?.isDailyOrSlower) return 'latest';
  const jobs = chainOf(schedule, definitions);
  const slots = slotsIn(jobs, definitions);
  const read = new Set(jobs.flatMap(({ steps }) => steps.flatMap(fieldsOf)));
  for (const { tokens, globals } of read) {
    const names = [...tokens.map(({ name }) => name), ...(globals?.reads ?? [])];
    for (const slot of slots.filter(({ name }) => names.includes(name))) {
      const value = schedule.values.get(slotName(slot)) ?? slot.start?.value;
      if (value) read.add(value);
    }
  }
  return [...read].some(isYesterday) ? 'all' : 'latest';
}

/** What tells a schedule from others, whatever it is called. */
export const essenceOf = ({ job, when, zone, values, secrets }: Schedule): string =>
  JSON.stringify([
    job,
    when?.text,
    zone?.name,
    [...values]
      .map(([name, { formula, value }]) => [name, secrets.includes(name) ? '' : (formula ?? value.text)])
      .sort(),
  ]);

/** Changes with any cell of its row. */
export const rowText = (schedule: Schedule): string =>
  JSON.stringify([
    essenceOf(schedule),
    schedule.isNamed && schedule.name,
    schedule.enabled,
    schedule.catchUp,
    schedule.overlap,
  ]);

/** Most variables are shared by all the jobs that have schedules. */
const slotTexts = new WeakMap<Slot, string>();

function slotText(slot: Slot): string {
  if (!slotTexts.has(slot)) slotTexts.set(slot, JSON.stringify(slotName(slot)) + cellText(slot));
  return slotTexts.get(slot) as string;
}

/** Changes when a variable of its job is added, edited or removed. */
export function variablesText({ job, values }: Schedule, { variables }: Definitions): string {
  const slots = new Catalog(variables, job)
    .slots()
    .filter((slot) => slot.scope === 'job' || values.has(slotName(slot)));
  return slots.map(slotText).sort().join();
}
