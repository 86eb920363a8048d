import { parseZone } from '../clock';
import { CATCH_UPS, type Definitions, OVERLAPS } from '../definitions';
import { type Field, scanField } from '../field';
import { rootJobs } from '../jobs/job-graph';
import { parseChoice, parseName, parseYesNo } from '../keywords';
import { Problems, unknown } from '../problems';
import { chainOf, type Schedule, slotsIn, subjectOf, VARIABLES_CHANGED } from '../schedules/schedule';
import { parseWhen } from '../schedules/when';
import { isSecretName, loginsIn } from '../secrets';
import { VARIABLE_PREFIX } from '../step-types';
import { keepOf, slotName } from '../variables/catalog';
import { isSecret, warnOfTypedSecret } from './read-variables';
import type { Row } from './rows';

function readJob(row: Row, definitions: Definitions, problems: Problems): string | undefined {
  const [only, another] = row.has('job') ? [] : rootJobs(definitions);
  if (!row.has('job') && (!only || another))
    problems.error(row.cell('job'), 'the schedule does not name its job. Write the name in the column job.');
  const name = row.has('job') ? row.read('job', parseName, problems) : another ? undefined : only?.name;
  const job = definitions.jobs.get(name ?? '');
  if (name !== undefined && !job) problems.error(row.cell('job'), unknown('job', name, definitions.jobs.keys()));
  if (job?.trigger && job.trigger !== 'SCHEDULE')
    problems.warning(
      row.cell('job'),
      `the trigger of "${name}" is ${job.trigger}, so this schedule does not run it. Clear that in the Jobs sheet.`,
    );
  return name;
}

function readValues(row: Row, job: string, definitions: Definitions, problems: Problems) {
  const columns = row.filled().filter((each) => each.startsWith(VARIABLE_PREFIX));
  const slots = columns.length > 0 ? slotsIn(chainOf({ job }, definitions), definitions) : [];
  const [values, secrets] = [new Map<string, Field>(), [] as string[]];
  for (const column of columns) {
    const name = column.slice(VARIABLE_PREFIX.length);
    const entry = row.entry(column, problems);
    const field = entry && problems.attempt(entry.cell, () => scanField(entry, 'value'));
    if (!field) continue;
    values.set(name, field);
    const named = slots.filter((slot) => slotName(slot) === name);
    const isWholeSecret = isSecretName(name) || named.some(({ rows }) => rows.some(isSecret));
    warnOfTypedSecret(field, isWholeSecret, problems);
    if (isWholeSecret || loginsIn(field.value.text).length > 0) secrets.push(name);
    const early = field.tokens.find(({ source }) => source === 'step' || source === 'row');
    if (early)
      problems.error(field.cell, `${early.text} is not known before the run. Write a value, or a system variable.`);
    if (named.length === 0 && definitions.jobs.has(job)) {
      problems.warning(row.cell('schedule', 'job'), VARIABLES_CHANGED);
      problems.warning(field.cell, `this value is not used: ${unknown('variable', name, slots.map(slotName))}`);
    }
    if (named.some((slot) => keepOf(slot) === 'success'))
      problems.warning(
        field.cell,
        `every run of this schedule starts "${name}" from this value, not from the kept one. Clear the cell to go on from where the last run ended.`,
      );
  }
  return { values, secrets };
}

function readSchedule(row: Row, definitions: Definitions, problems: Problems): Schedule {
  const name = row.read('schedule', (text) => text.normalize(), problems);
  const job = readJob(row, definitions, problems) ?? '';
  if (!row.has('when'))
    problems.error(row.cell('when'), 'the schedule does not say when to run. Write daily 02:00, or the like.');
  const when = row.read('when', parseWhen, problems);
  const rareDay = when?.timetable?.rareDay;
  if (rareDay)
    problems.warning(
      row.cell('when'),
      `a month without day ${rareDay} is passed over. For each month's end, write monthly last 18:00.`,
    );
  return {
    name: name ?? (job || 'schedule'),
    isNamed: name !== undefined,
    cell: row.cell('schedule', 'job'),
    row: row.number,
    job,
    when,
    zone: row.read('timezone', parseZone, problems),
    enabled: row.read('enabled', parseYesNo, problems) ?? true,
    catchUp: row.read('catch_up', (text) => parseChoice('catch_up', text, CATCH_UPS), problems),
    overlap: row.read('overlap', (text) => parseChoice('overlap', text, OVERLAPS), problems) ?? 'queue',
    ...readValues(row, job, definitions, problems),
    error: undefined,
  };
}

/** A problem in a row stops only that schedule. */
export function readSchedulesSheet(rows: Row[], definitions: Definitions, all: Problems): Schedule[] {
  const read = rows.map((row) => {
    const problems = new Problems();
    return { schedule: readSchedule(row, definitions, problems), problems };
  });
  const taken = new Map<string, string>();
  for (const { schedule, problems } of read.toSorted(
    (a, b) => Number(b.schedule.isNamed) - Number(a.schedule.isNamed),
  )) {
    const { name, isNamed, cell } = schedule;
    if (isNamed && taken.has(name))
      problems.error(cell, `a schedule "${name}" is already in ${taken.get(name)}. Rename one of them.`);
    for (let copy = 2; taken.has(schedule.name); copy++) schedule.name = `${name}_${copy}`;
    taken.set(schedule.name, cell);
    for (const problem of problems.list()) all.add({ ...problem, job: subjectOf(schedule) });
    const error = problems.list().find(({ severity }) => severity === 'error');
    schedule.error = error && `${error.cell}: ${error.message}`;
  }
  for (const { name, trigger, cell } of definitions.jobs.values()) {
    if (trigger === 'SCHEDULE' && !read.some(({ schedule }) => schedule.job === name))
      all.of(name).warning(cell, 'the trigger is SCHEDULE, but no row of the Schedules sheet names this job. Add one.');
  }
  return read.map(({ schedule }) => schedule);
}
