import type { ListedSchedule } from '../../model/api/replies';
import { clockIn } from '../../model/clock';
import { parseCount } from '../../model/keywords';
import { count, Fault } from '../../model/problems';
import { subjectOf } from '../../model/schedules/schedule';
import { MOST_SLOTS } from '../../model/schedules/slots';
import { listSchedules } from '../../scheduler/outlook';
import { EXIT, type Outcome, printProblems } from '../outcome';
import { harmless, paint } from '../terminal/text';
import { type EngineOptions, withEngine } from '../with-engine';

function scheduleText({
  schedule,
  job,
  words,
  timezone,
  stopped,
  values,
  next,
  behind,
  catchUp,
}: ListedSchedule): string {
  const given = Object.entries(values).map(([name, value]) => `${name}=${value}`);
  const lines = [
    `${words ?? 'At no time'}${next.length > 0 ? `, ${timezone}; catches up on ${catchUp === 'latest' ? 'the latest' : catchUp}` : ''}`,
    ...(stopped ? [`Does not run, as ${stopped}.`] : []),
    ...(behind > 0 ? [`${count(behind, 'slot')} still to run.`] : []),
  ];
  return [
    `${paint('bold', harmless(schedule))} ${paint('dim', harmless(`runs ${job}${given.length > 0 ? ` with ${given.join(', ')}` : ''}`))}`,
    ...lines.map((line) => `  ${harmless(line)}`),
    ...next.map((clock) => `    ${clockIn({ clock, zone: timezone }).toFormat('ccc yyyy-MM-dd HH:mm:ss ZZ')}`),
  ].join('\n');
}

export function schedules(file: string, options: EngineOptions & { next: string }): Promise<Outcome> {
  const next = parseCount(options.next);
  if (next > MOST_SLOTS) throw new Fault(`--next lists at most ${count(MOST_SLOTS, 'time')}. Ask for fewer.`);
  return withEngine(file, options, async (engine) => {
    const subjects = engine.project.definitions.schedules.map(subjectOf);
    const problems = engine.checkSchedules().filter(({ job }) => job === undefined || subjects.includes(job));
    const listed = listSchedules(engine, next);
    printProblems(problems);
    if (!options.json) {
      console.log(
        listed.map(scheduleText).join('\n\n') ||
          'No schedules. Add a row to the sheet Schedules, with a job and a when.',
      );
      if (listed.some(({ stopped, looked }) => !stopped && !looked))
        console.log(
          `\nA schedule counts from when run-workbook serve or due first sees it. Start one with: run-workbook serve ${harmless(file)}`,
        );
    }
    return {
      exit: problems.some(({ severity }) => severity === 'error') ? EXIT.invalid : EXIT.success,
      problems,
      schedules: listed,
    };
  });
}
