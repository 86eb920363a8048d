import { useRef, useState } from 'react';
import type { ScheduleOutline } from '../../../model/api/replies';
import { clockAt, parseZone } from '../../../model/clock';
import { CATCH_UPS } from '../../../model/definitions';
import { Problems } from '../../../model/problems';
import { firstSlots } from '../../../model/schedules/slots';
import { parseWhen } from '../../../model/schedules/when';
import { whenInWords } from '../../../model/schedules/words';
import { VARIABLE_PREFIX } from '../../../model/step-types';
import { useAction, useSchedules } from '../../companion/queries';
import { usePane } from '../../context';
import { useNavigation } from '../../navigation';
import { ChoiceField, changedIn, TextField } from '../../parts/fields';
import { FormPage } from '../../parts/form-page';
import { Empty, Page } from '../../parts/page';
import { slotText } from '../../parts/status';
import { ScheduleValues, type Texts } from './schedule-values';

export const CATCH_UP_WORDS = { latest: 'Run the latest missed time', all: 'Run every missed time', none: 'Run none' };
export const OVERLAP_WORDS = { queue: 'Have one run wait', skip: 'Skip the time' };

const WHENS = [
  'daily 02:00',
  'weekdays 8:30',
  'mon,thu 18:00',
  'every 15 minutes',
  'monthly 1 06:00',
  'monthly last 18:00',
  'file inbox/*.csv',
];
const ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone')];

const textsOf = ({ fields, values }: ScheduleOutline): Texts => ({
  ...fields,
  ...Object.fromEntries(Object.entries(values).map(([name, text]) => [VARIABLE_PREFIX + name, text])),
});

function Form({ schedule, job, timezone }: { schedule: ScheduleOutline | undefined; job: string; timezone: string }) {
  const { client, overview } = usePane();
  const { back, jump } = useNavigation();
  const was = schedule ? textsOf(schedule) : {};
  const row = schedule && { row: schedule.row, name: schedule.schedule };
  const [texts, setTexts] = useState<Texts>(schedule ? was : { job });
  const fields = changedIn(texts, was);
  const save = useAction('definitions', () => client.post(['edits'], { kind: 'schedule', was: row, fields }));
  const field = (key: string) => ({
    value: texts[key] ?? '',
    onChange: (text: string) => setTexts({ ...texts, [key]: text }),
  });

  const problems = new Problems();
  const when = texts.when?.trim() ? problems.attempt('when', () => parseWhen(texts.when ?? '')) : undefined;
  const zone = texts.timezone?.trim()
    ? problems.attempt('timezone', () => parseZone(texts.timezone ?? ''))
    : clockAt(0, timezone).zone;
  const problemAt = (key: string) => problems.list().find(({ cell }) => cell === key);
  // A page that is found by the old name would be empty.
  const onSuccess = 'schedule' in fields || 'job' in fields ? () => jump('schedules') : back;
  return (
    <FormPage
      title={schedule ? 'Edit schedule' : 'New schedule'}
      subtitle={row?.name}
      canSubmit={!save.isPending}
      error={save.error}
      onSubmit={() => save.mutate(undefined, { onSuccess })}
    >
      <ChoiceField label="Job" blank={null} choices={overview.jobs.map(({ name }) => name)} {...field('job')} />
      <TextField
        label="When"
        isRequired
        help={
          when
            ? undefined
            : 'Such as `weekdays 8:30`, `every 15 minutes`, `monthly last 18:00`, `file inbox/*.csv`, or cron.'
        }
        suggestions={WHENS}
        problem={problemAt('when')}
        {...field('when')}
      />
      {when && (
        <div className="panel" role="status" aria-label="What that means">
          <b className="message">{whenInWords(when)}</b>
          <ul className="times">
            {when.timetable &&
              zone &&
              firstSlots(when.timetable, zone, Date.now(), 3).map((slot) => (
                <li key={slot}>{slotText(slot, zone.name)}</li>
              ))}
          </ul>
        </div>
      )}
      <TextField
        label="Time zone"
        placeholder={timezone}
        suggestions={ZONES}
        problem={problemAt('timezone')}
        {...field('timezone')}
      />
      <TextField label="Name" placeholder={texts.job} {...field('schedule')} />
      {!when?.files && (
        <>
          <ChoiceField
            label="After downtime"
            blank="Automatic"
            help={
              texts.catch_up
                ? undefined
                : 'Runs the latest missed time, or every one if the job reads YESTERDAY once a day or less often.'
            }
            choices={CATCH_UPS}
            labels={CATCH_UP_WORDS}
            {...field('catch_up')}
          />
          <ChoiceField
            label="If the job is still running"
            blank={OVERLAP_WORDS.queue}
            choices={['skip']}
            labels={OVERLAP_WORDS}
            {...field('overlap')}
          />
        </>
      )}
      <ScheduleValues job={texts.job || job} was={was} texts={texts} onChange={setTexts} />
    </FormPage>
  );
}

export function ScheduleForm({ name, job }: { name: string | undefined; job: string | undefined }) {
  const { jobs } = usePane().overview;
  const { data } = useSchedules();
  // The form must outlast its own rename, to see the save through.
  const opened = useRef<ScheduleOutline>(undefined);
  opened.current ??= data?.schedules.find((each) => each.schedule === name);
  const found = opened.current;
  if (!data || (name !== undefined && !found))
    return <Page title="Schedule">{data && <Empty title="This schedule is no longer in the workbook" />}</Page>;
  return <Form schedule={found} job={found?.job ?? job ?? jobs[0]?.name ?? ''} timezone={data.timezone} />;
}
