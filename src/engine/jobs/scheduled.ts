import { statSync } from 'node:fs';
import type { Zone } from 'luxon';
import { matchingFiles } from '../../files/find';
import type { Definitions } from '../../model/definitions';
import { type Field, scanField } from '../../model/field';
import { Fault } from '../../model/problems';
import { namedSchedule, type Schedule } from '../../model/schedules/schedule';
import { type Catalog, slotName } from '../../model/variables/catalog';
import type { Kept } from '../../store/kept';
import type { Cause, Scheduled } from '../../store/run-record';
import type { Project } from '../project';

/** What a schedule gives the runs that are started for it. */
export interface ScheduleInputs extends Pick<Cause, 'schedule' | 'triggerFile'> {
  zone?: Zone;
}

/** A secret, or what a formula gives, is not stored, but looked up when the run begins. */
export function scheduledOf({ name, job, values, secrets }: Schedule, id: number): Scheduled {
  const entries = [...values].map(
    ([key, { cell, value, formula }]) =>
      [key, secrets.includes(key) || formula !== undefined ? null : { cell, value }] as const,
  );
  return { id, name, job, values: new Map(entries) };
}

/** For running a schedule by hand. One that waits for files takes the newest that is there. */
export async function inputsOf(
  { definitions, state, folder }: Project,
  name: string,
  isBackfill = false,
): Promise<ScheduleInputs> {
  const schedule = namedSchedule(definitions, name);
  const files = schedule.when?.files ? await matchingFiles(schedule.when.files, folder) : [];
  const [newest] = files
    .map((file) => ({ ...file, time: statSync(file.path).mtimeMs }))
    .sort((a, b) => b.time - a.time);
  return {
    schedule: { ...scheduledOf(schedule, state.schedules.idOf(schedule, definitions)), isBackfill },
    triggerFile: newest?.label,
    zone: schedule.zone,
  };
}

export function scheduledFields(scheduled: Scheduled | undefined, { schedules }: Definitions): Map<string, Field> {
  const fields = [...(scheduled?.values ?? [])].map(([key, entry]) => {
    const field = entry
      ? scanField(entry, 'value')
      : schedules.find(({ name }) => name === scheduled?.name)?.values.get(key);
    if (field) return [key, field] as const;
    throw new Fault(
      `the schedule "${scheduled?.name}" gave "${key}" a secret or a formula, which was not stored, and no longer has it. Put it back.`,
    );
  });
  return new Map(fields);
}

/** A schedule with values has its own `success` values, in its job and in each other job that takes one of its values. */
export function keptUnder(scheduled: Scheduled | undefined, catalog: Catalog, kept: Kept): Kept {
  if (!scheduled?.values.size) return kept;
  const isOwn = catalog.job === scheduled.job || catalog.slots().some((slot) => scheduled.values.has(slotName(slot)));
  return isOwn ? kept.ownedBy(scheduled.id) : kept;
}
