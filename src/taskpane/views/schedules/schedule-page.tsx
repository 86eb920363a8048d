import { Button, MenuItem } from '@fluentui/react-components';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { RunDetail } from '../../../model/api/replies';
import type { MissedSlots, RunReport } from '../../../model/events';
import { count } from '../../../model/problems';
import { replyOptions, useAction, useSchedules } from '../../companion/queries';
import { usePane } from '../../context';
import { useNavigation } from '../../navigation';
import { EditRegular, HistoryRegular, PlayFilled, TableRegular } from '../../parts/icons';
import { Failure, ProblemBars } from '../../parts/messages';
import { Empty, Facts, MoreMenu, Page, Row } from '../../parts/page';
import { runSummary, StatusIcon, slotText } from '../../parts/status';
import { MissedRow } from '../history/history';
import { BackfillDialog } from './backfill-dialog';
import { CATCH_UP_WORDS, OVERLAP_WORDS } from './schedule-form';
import { problemsOfSchedule, usePausing } from './schedules';

const RECENT = 10;

function RecentRuns({ name, job }: { name: string; job: string }) {
  const { open, next } = useNavigation();
  const query = { job, schedule: name, limit: RECENT };
  const { data } = useQuery(
    replyOptions<{ runs: RunReport[]; missed: MissedSlots[] }>(usePane().client, ['runs'], ['runs'], query),
  );
  if (!data) return null;
  return (
    <>
      {data.runs.length > 0 && <h3>Recent runs</h3>}
      <ul className="rows" aria-label="Recent runs">
        {data.runs.map((run) => (
          <Row
            key={run.id}
            icon={<StatusIcon status={run.status} />}
            title={slotText(run.clock, run.zone)}
            isCurrent={next?.is === 'run' && next.run === run.id}
            onOpen={() => open({ is: 'run', run: run.id })}
          >
            <span className="quiet">{runSummary(run)}</span>
          </Row>
        ))}
      </ul>
      {data.missed.length > 0 && <h3>Not run</h3>}
      <ul className="rows" aria-label="Not run">
        {data.missed.map((each) => (
          <MissedRow key={`${each.first} ${each.count}`} missed={each} />
        ))}
      </ul>
    </>
  );
}

export function SchedulePage({ name }: { name: string }) {
  const { client, connection, overview, showCell } = usePane();
  const { open } = useNavigation();
  const { data } = useSchedules();
  const pausing = usePausing();
  const [isBackfilling, setBackfilling] = useState(false);
  const running = useAction('runs', async () => {
    await connection.tellLocation();
    open({ is: 'run', run: (await client.post<RunDetail>(['runs'], { schedule: name })).id });
  });
  const schedule = data?.schedules.find((each) => each.schedule === name);
  if (!schedule)
    return <Page title={name}>{data && <Empty title="This schedule is no longer in the workbook" />}</Page>;

  const { job, words, timezone, next, values, stopped, behind, isEnabled } = schedule;
  const problems = problemsOfSchedule(overview, schedule);
  const canRun = overview.standing === 'ready' && !problems.some(({ severity }) => severity === 'error');
  const hasTimes = !schedule.when?.startsWith('file ');
  const tools = (
    <MoreMenu label={`More about ${name}`}>
      {hasTimes && (
        <MenuItem icon={<HistoryRegular />} disabled={!canRun} onClick={() => setBackfilling(true)}>
          Backfill a period
        </MenuItem>
      )}
      {showCell && (
        <MenuItem icon={<TableRegular />} onClick={() => showCell(schedule.cell)}>
          Show in the sheet
        </MenuItem>
      )}
    </MoreMenu>
  );
  const timeFacts = {
    'Time zone': timezone,
    'After downtime': CATCH_UP_WORDS[schedule.catchUp],
    'If still running': OVERLAP_WORDS[schedule.overlap],
  };
  return (
    <Page title={name} subtitle={`Runs ${job}`} tools={tools}>
      <p className="message">{words}</p>
      <div className="toolbar tight">
        <Button
          appearance="primary"
          icon={<PlayFilled />}
          disabledFocusable={!canRun || running.isPending}
          onClick={() => running.mutate()}
        >
          Run now
        </Button>
        <Button icon={<EditRegular />} onClick={() => open({ is: 'schedule form', schedule: name })}>
          Edit
        </Button>
        <Button disabledFocusable={pausing.isPending} onClick={() => pausing.mutate(schedule)}>
          {isEnabled ? 'Pause' : 'Turn on'}
        </Button>
      </div>
      <Failure error={running.error ?? pausing.error} />
      <ProblemBars problems={problems} />
      {stopped && <p className="quiet">It does not run, as {stopped}.</p>}
      {behind > 0 && <p className="small odd">{count(behind, 'slot')} still to run.</p>}
      {next.length > 0 && (
        <>
          <h3>Next times</h3>
          <ul className="times" aria-label="Next times">
            {next.map((slot) => (
              <li key={slot}>{slotText(slot, timezone)}</li>
            ))}
          </ul>
        </>
      )}
      {hasTimes && <Facts entries={Object.entries(timeFacts)} />}
      {Object.keys(values).length > 0 && (
        <>
          <h3>Its own values</h3>
          <Facts entries={Object.entries(values)} />
        </>
      )}
      <RecentRuns name={name} job={job} />
      {isBackfilling && <BackfillDialog schedule={schedule} onClose={() => setBackfilling(false)} />}
    </Page>
  );
}
