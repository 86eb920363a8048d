import { Button, Link, MenuItem } from '@fluentui/react-components';
import { isOver } from '../../../model/events';
import { stops } from '../../../model/problems';
import { useActivity, useSchedules } from '../../companion/queries';
import { usePane } from '../../context';
import { useNavigation } from '../../navigation';
import { ArrowRepeatAllRegular, CalendarClockRegular, EditRegular, PlayFilled, TableRegular } from '../../parts/icons';
import { ProblemBars, reasonIn } from '../../parts/messages';
import { Empty, MoreMenu, Page } from '../../parts/page';
import { dotted, runSummary, StatusIcon, statusLabel } from '../../parts/status';
import { CancelButton } from '../history/cancel-button';
import { Steps } from '../step-list/steps';
import { folderOf, nextRun } from './job-words';
import { useStarter } from './starter';

const MOST_PROBLEMS = 3;

export function JobPage({ name }: { name: string }) {
  const { overview, showCell } = usePane();
  const { open, jump } = useNavigation();
  const activity = useActivity().find(({ job }) => job === name);
  const starter = useStarter();
  const schedules = useSchedules().data?.schedules;
  const job = overview.jobs.find((each) => each.name === name);
  if (!job)
    return (
      <Page title={name}>
        <Empty title="This job is no longer in the workbook" />
      </Page>
    );

  const run = activity?.run;
  const isBusy = run !== undefined && !isOver(run);
  const isStarting = starter.isStarting(name, run);
  const [status, shownRun] = isStarting ? (['starting', undefined] as const) : [run?.status, run];
  const errors = overview.problems.filter((problem) => stops(problem, name));
  const canRun = starter.isReady && job.isEnabled && errors.length === 0 && !isBusy;
  const isShownAtStep = run?.steps.some(({ error }) => error && run.error?.startsWith(error.slice(0, 40)));
  const tools = (
    <MoreMenu label={`More about ${name}`}>
      <MenuItem icon={<EditRegular />} onClick={() => open({ is: 'job form', job: name })}>
        Job settings
      </MenuItem>
      <MenuItem icon={<CalendarClockRegular />} onClick={() => jump('schedules', { is: 'schedule form', job: name })}>
        New schedule
      </MenuItem>
      {showCell && (
        <MenuItem icon={<TableRegular />} onClick={() => showCell(job.cell)}>
          Show in the sheet
        </MenuItem>
      )}
    </MoreMenu>
  );
  return (
    <Page title={name} subtitle={dotted(folderOf(job), nextRun(job, overview.jobs, schedules))} tools={tools}>
      {job.fields.description && <p className="message">{job.fields.description}</p>}
      <div className="toolbar">
        <Button
          appearance="primary"
          icon={<PlayFilled />}
          disabledFocusable={!canRun}
          onClick={() => starter.ask({ job: name })}
        >
          Run
        </Button>
        {isBusy && <CancelButton run={run.id} />}
        {activity?.canResume && (
          <Button
            icon={<ArrowRepeatAllRegular />}
            disabledFocusable={!canRun}
            onClick={() => starter.start({ job: name, resume: true })}
          >
            Resume
          </Button>
        )}
        <Button disabledFocusable={!canRun} onClick={() => starter.ask({ job: name, dryRun: true })}>
          Dry run
        </Button>
      </div>
      {starter.element}
      <ProblemBars problems={errors.slice(0, MOST_PROBLEMS)} />
      {errors.length > MOST_PROBLEMS && <Link onClick={() => jump('problems')}>See all the problems</Link>}
      <div className="with-icon" role="status">
        {status && (
          <>
            <span aria-hidden className="status">
              <StatusIcon status={status} />
            </span>
            <span>{shownRun ? runSummary(shownRun) : statusLabel(status)}</span>
          </>
        )}
        {shownRun && (
          <Link className="at-end" onClick={() => open({ is: 'run', run: shownRun.id })}>
            Details
          </Link>
        )}
      </div>
      {run?.error && !isShownAtStep && <ProblemBars problems={[reasonIn(run, run.error)]} />}
      <Steps job={job} run={run} start={canRun ? starter.start : undefined} />
    </Page>
  );
}
