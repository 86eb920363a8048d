import { Field, Input } from '@fluentui/react-components';
import { useState } from 'react';
import type { ScheduleOutline } from '../../../model/api/replies';
import { clockAt, dateOf } from '../../../model/clock';
import { count, Problems } from '../../../model/problems';
import { type Period, slotsOver } from '../../../model/schedules/period';
import { parseWhen } from '../../../model/schedules/when';
import { useAction } from '../../companion/queries';
import { usePane } from '../../context';
import { FormDialog } from '../../parts/form-dialog';
import { Failure, ProblemBars } from '../../parts/messages';

const LABELS = { since: 'First day', until: 'Last day' };

export function BackfillDialog({ schedule, onClose }: { schedule: ScheduleOutline; onClose(): void }) {
  const { client, connection } = usePane();
  const name = schedule.schedule;
  const now = clockAt(Date.now(), schedule.timezone);
  const [period, setPeriod] = useState<Period>({
    since: dateOf(now.minus({ days: 7 })).text,
    until: dateOf(now.minus({ days: 1 })).text,
  });
  const starting = useAction('runs', async () => {
    await connection.tellLocation();
    await client.post(['backfills'], { schedule: name, ...period });
  });
  const problems = new Problems();
  const slots =
    period.since &&
    period.until &&
    problems.attempt(null, () => slotsOver({ name, when: parseWhen(schedule.when ?? '') }, now.zone, period));
  return (
    <FormDialog
      title={`Backfill ${name}`}
      verb={slots ? `Run ${count(slots.length, 'slot')}` : 'Run'}
      isDisabled={!slots || starting.isPending}
      onSubmit={() => starting.mutate(undefined, { onSuccess: onClose })}
      onClose={onClose}
    >
      <p className="quiet">
        Runs {schedule.job} for each of its times in these days, oldest first, with that time as its clock. Times that
        have run already run again, and no value is kept.
      </p>
      {(['since', 'until'] as const).map((key) => (
        <Field key={key} label={LABELS[key]} required>
          <Input type="date" value={period[key]} onChange={(_, { value }) => setPeriod({ ...period, [key]: value })} />
        </Field>
      ))}
      <ProblemBars problems={problems.list()} />
      <Failure error={starting.error} />
    </FormDialog>
  );
}
