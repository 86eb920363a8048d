import type { JobOutline, ScheduleOutline } from '../../../model/api/replies';
import { count, listOf } from '../../../model/problems';
import { dotted, slotText } from '../../parts/status';

export const CONDITIONS = { AFTER_SUCCESS: 'succeeds', AFTER_FAIL: 'fails', AFTER_FINISH: 'ends' };

export const folderOf = ({ fields }: JobOutline): string =>
  fields.folder
    .split(/[/\\]/)
    .map((part) => part.trim())
    .filter(Boolean)
    .join(' / ');

/** What starts its next run. */
export function nextRun(
  { name, isEnabled, upstreams, waitsForAny }: JobOutline,
  all: JobOutline[],
  schedules: ScheduleOutline[] = [],
): string {
  if (!isEnabled) return 'Disabled';
  const [first, ...others] = schedules
    .filter(({ job, stopped }) => job === name && !stopped)
    .toSorted((a, b) => Date.parse(a.next[0] ?? '9999') - Date.parse(b.next[0] ?? '9999'));
  if (first && !first.looked) return 'Has a schedule, which has not started yet';
  if (first)
    return dotted(
      first.next[0] ? `Next: ${slotText(first.next[0], first.timezone)}` : first.words,
      others.length > 0 && count(others.length + 1, 'schedule'),
    );
  const joiner = waitsForAny ? 'or' : 'and';
  const events = Object.entries(CONDITIONS).flatMap(([condition, verb]) => {
    const names = upstreams.flatMap((each) => (each.condition === condition ? each.job : []));
    return names.length > 0
      ? `${listOf(names, joiner, 4)} ${names.length > 1 && !waitsForAny ? verb.slice(0, -1) : verb}`
      : [];
  });
  if (events.length > 0) return `Runs when ${events.join(` ${joiner} `)}`;
  const callers = all.filter(({ calls }) => calls.includes(name)).map((job) => job.name);
  return callers.length > 0 ? `Runs when ${callers.join(' or ')} calls it` : 'Runs by hand';
}
