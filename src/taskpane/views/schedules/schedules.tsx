import { Button, Switch } from '@fluentui/react-components';
import type { Overview, ScheduleOutline } from '../../../model/api/replies';
import type { Problem } from '../../../model/problems';
import { subjectOf } from '../../../model/schedules/schedule';
import { useAction, useSchedules } from '../../companion/queries';
import { usePane } from '../../context';
import { useNavigation } from '../../navigation';
import * as icons from '../../parts/icons';
import { Failure } from '../../parts/messages';
import { Empty, Page, Row } from '../../parts/page';
import { dotted, StatusIcon, slotText } from '../../parts/status';
import { sentence } from '../../parts/wording';
import { ServedNotice } from './notices';

export const problemsOfSchedule = ({ problems }: Overview, { schedule: name }: ScheduleOutline): Problem[] =>
  problems.filter(({ job }) => job === subjectOf({ name }));

const valuesText = ({ values }: ScheduleOutline): string =>
  Object.entries(values)
    .map(([name, value]) => `${name} = ${value}`)
    .join(', ');

export function usePausing() {
  const { client } = usePane();
  return useAction('definitions', ({ row, schedule: name, isEnabled }: ScheduleOutline) =>
    client.post(['edits'], { kind: 'schedule', was: { row, name }, fields: { enabled: isEnabled ? 'no' : 'yes' } }),
  );
}

function ScheduleIcon({ schedule, isInvalid }: { schedule: ScheduleOutline; isInvalid: boolean }) {
  if (isInvalid) return <StatusIcon status="invalid" />;
  const Icon = schedule.stopped
    ? icons.PauseCircleRegular
    : schedule.next.length > 0
      ? icons.CalendarClockRegular
      : icons.DocumentArrowDownRegular;
  return (
    <span className="status" data-tone={schedule.stopped ? undefined : 'good'}>
      <Icon />
    </span>
  );
}

export function Schedules() {
  const { overview } = usePane();
  const { open, next } = useNavigation();
  const { data, error } = useSchedules();
  const pausing = usePausing();
  const rowOf = (each: ScheduleOutline) => {
    const { schedule, job, words, timezone, stopped, isEnabled } = each;
    const problems = problemsOfSchedule(overview, each);
    const fault = problems.find(({ severity }) => severity === 'error');
    const [problem, [slot]] = [fault ?? problems[0], each.next];
    return (
      <Row
        key={schedule}
        icon={<ScheduleIcon schedule={each} isInvalid={fault !== undefined} />}
        title={schedule}
        note={schedule !== job && job}
        tools={<Switch aria-label={`${schedule} is on`} checked={isEnabled} onChange={() => pausing.mutate(each)} />}
        isCurrent={next?.is === 'schedule' && next.schedule === schedule}
        onOpen={() => open({ is: 'schedule', schedule })}
      >
        <span className="small">{words}</span>{' '}
        {stopped && !fault && <span className="quiet">{isEnabled ? `Does not run, as ${stopped}` : 'Paused'}</span>}{' '}
        {slot && (
          <span className="quiet">
            {dotted(`Next: ${slotText(slot, timezone)}`, timezone !== data?.timezone && timezone)}
          </span>
        )}{' '}
        <span className="quiet ellipsis">{valuesText(each)}</span>{' '}
        {problem && <span className={fault ? 'error clamped' : 'small odd clamped'}>{sentence(problem.message)}</span>}
      </Row>
    );
  };
  const tools = overview.jobs.length > 0 && (
    <Button size="small" icon={<icons.AddRegular />} onClick={() => open({ is: 'schedule form' })}>
      New schedule
    </Button>
  );
  return (
    <Page title="Schedules" tools={tools}>
      <Failure error={error ?? pausing.error} />
      <ServedNotice />
      {data?.schedules.length === 0 && (
        <Empty title="No schedules yet">
          A schedule runs a job at set times, or when a file arrives, with Excel closed.
        </Empty>
      )}
      <ul className="rows" aria-label="Schedules">
        {data?.schedules.map(rowOf)}
      </ul>
    </Page>
  );
}
