import { Button } from '@fluentui/react-components';
import { useId, useRef, useState } from 'react';
import type { JobOutline, ScheduleOutline } from '../../../model/api/replies';
import { clockAt, parseZone } from '../../../model/clock';
import { CATCH_UPS } from '../../../model/definitions';
import { closure } from '../../../model/plan/parts';
import { Problems } from '../../../model/problems';
import { firstSlots } from '../../../model/schedules/slots';
import { parseWhen } from '../../../model/schedules/when';
import { whenInWords } from '../../../model/schedules/words';
import { VARIABLE_PREFIX } from '../../../model/step-types';
import { useAction, useSchedules, useVariables } from '../../companion/queries';
import { usePane } from '../../context';
import { useNavigation } from '../../navigation';
import { ChoiceField, changedIn, TextField } from '../../parts/fields';
import { Failure } from '../../parts/messages';
import { Empty, Page } from '../../parts/page';
import { slotText } from '../../parts/status';
import { currentText } from '../variables/variables';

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

type Texts = Record<string, string>;

const textsOf = ({ fields, values }: ScheduleOutline): Texts => ({
  ...fields,
  ...Object.fromEntries(Object.entries(values).map(([name, text]) => [VARIABLE_PREFIX + name, text])),
});

/** The job, and those that it calls or sets off. They all get the schedule's values. */
const chainFrom = (job: string, jobs: JobOutline[]): Set<string> =>
  closure([job], (name) =>
    jobs.flatMap((other) =>
      other.name === name ? other.calls : other.upstreams.some((each) => each.job === name) ? other.name : [],
    ),
  );

function Values({
  job,
  was,
  texts,
  onChange,
}: {
  job: string;
  was: Texts;
  texts: Texts;
  onChange(texts: Texts): void;
}) {
  const chain = chainFrom(job, usePane().overview.jobs);
  const all = useVariables().data?.filter((each) =>
    each.job === null ? each.usedBy.some((use) => chain.has(use.job)) : chain.has(each.job),
  );
  if (!all) return null;
  const settable = all.filter(({ source, keep }) => source !== 'step' && keep !== 'success');
  const given = Object.keys({ ...was, ...texts }).flatMap((key) =>
    key.startsWith(VARIABLE_PREFIX) && (was[key] || texts[key]) ? key.slice(VARIABLE_PREFIX.length) : [],
  );
  const names = [...new Set([...settable.map(({ name }) => name), ...given])];
  return (
    <>
      {names.length > 0 && <h3>Values for this schedule</h3>}
      {names.map((name) => {
        const [key, variable] = [
          VARIABLE_PREFIX + name,
          all.find((each) => each.name === name && each.job === job) ?? all.find((each) => each.name === name),
        ];
        const isLost = !variable && texts[key];
        return (
          <TextField
            key={name}
            label={name}
            placeholder="The current value"
            help={variable && `Current value: ${currentText(variable).replaceAll('`', "'")}`}
            problem={
              isLost
                ? { cell: null, severity: 'warning', message: 'the job has no such variable. Clear this.' }
                : undefined
            }
            value={texts[key] ?? ''}
            onChange={(text) => onChange({ ...texts, [key]: text })}
          />
        );
      })}
    </>
  );
}

function Form({ schedule, job, timezone }: { schedule: ScheduleOutline | undefined; job: string; timezone: string }) {
  const { client, overview } = usePane();
  const { back, jump } = useNavigation();
  const was = schedule ? textsOf(schedule) : {};
  const row = schedule && { row: schedule.row, name: schedule.schedule };
  const [texts, setTexts] = useState<Texts>(schedule ? was : { job });
  const form = useId();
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
  const footer = (
    <>
      <Failure error={save.error} />
      <Button type="submit" form={form} appearance="primary" disabledFocusable={save.isPending}>
        Save
      </Button>
    </>
  );
  return (
    <Page title={schedule ? 'Edit schedule' : 'New schedule'} subtitle={row?.name} footer={footer}>
      <form
        id={form}
        className="flow"
        onSubmit={(event) => {
          event.preventDefault();
          // A page that is found by the old name would be empty.
          save.mutate(undefined, {
            onSuccess: 'schedule' in fields || 'job' in fields ? () => jump('schedules') : back,
          });
        }}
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
        <Values job={texts.job || job} was={was} texts={texts} onChange={setTexts} />
      </form>
    </Page>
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
