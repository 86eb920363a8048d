import type { JobOutline } from '../../../model/api/replies';
import { closure } from '../../../model/plan/parts';
import { VARIABLE_PREFIX } from '../../../model/step-types';
import { useVariables } from '../../companion/queries';
import { usePane } from '../../context';
import { TextField } from '../../parts/fields';
import { currentText } from '../variables/variables';

/** By column of the Schedules sheet. */
export type Texts = Record<string, string>;

/** The job, and those that it calls or sets off. They all get the schedule's values. */
const chainFrom = (job: string, jobs: JobOutline[]): Set<string> =>
  closure([job], (name) =>
    jobs.flatMap((other) =>
      other.name === name ? other.calls : other.upstreams.some((each) => each.job === name) ? other.name : [],
    ),
  );

interface Props {
  job: string;
  was: Texts;
  texts: Texts;
  onChange(texts: Texts): void;
}

/** A field for each variable that a schedule may give a value of its own. */
export function ScheduleValues({ job, was, texts, onChange }: Props) {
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
