import { Button, Select } from '@fluentui/react-components';
import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { duration, isOver, type MissedSlots, missedInWords, RUN_STATUSES, type RunReport } from '../../../model/events';
import { useActivity } from '../../companion/queries';
import { usePane } from '../../context';
import { useNavigation } from '../../navigation';
import { Failure, problemIn } from '../../parts/messages';
import { Empty, Page, Row } from '../../parts/page';
import { dotted, moment, runCause, StatusIcon, statusLabel } from '../../parts/status';
import { sentence } from '../../parts/wording';

const PAGE = 50;

export const MissedRow = ({ missed }: { missed: MissedSlots }) => (
  <Row icon={<StatusIcon status="skipped" />} title={missed.schedule} note={moment(missed.last)} onOpen={undefined}>
    <span className="small odd">{sentence(missedInWords(missed))}</span>
  </Row>
);

export function History() {
  const { client } = usePane();
  const { open, next } = useNavigation();
  const jobs = useActivity().map(({ job }) => job);
  const [filter, setFilter] = useState<{ job?: string; status?: string }>({});
  const { data, error, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: ['history', client.id, client.env, filter],
    queryFn: ({ pageParam: before }) =>
      client.get<{ runs: RunReport[]; missed: MissedSlots[] }>(['runs'], { ...filter, before, limit: PAGE }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ runs }) => runs[PAGE - 1]?.id,
    placeholderData: keepPreviousData,
    meta: { runs: true },
  });
  const runs = data?.pages.flatMap((page) => page.runs);
  // Slots that did not run stand among the runs, as far back as those are shown.
  const oldest = hasNextPage ? Date.parse(runs?.at(-1)?.started ?? '') : 0;
  const missed = data?.pages[0]?.missed.filter(({ last }) => Date.parse(last) >= oldest) ?? [];
  const missedAbove = (position: number) => {
    const [newer = Infinity, older = -Infinity] = [runs?.[position - 1], runs?.[position]].map(
      (run) => run && Date.parse(run.started),
    );
    return missed
      .filter(({ last }) => Date.parse(last) >= older && Date.parse(last) < newer)
      .map((each) => <MissedRow key={`${each.schedule} ${each.first} ${each.count}`} missed={each} />);
  };
  return (
    <Page title="History">
      <div className="toolbar halves">
        <Select
          aria-label="Job"
          value={filter.job ?? ''}
          onChange={(_, { value }) => setFilter({ ...filter, job: value || undefined })}
        >
          <option value="">All jobs</option>
          {jobs.map((job) => (
            <option key={job}>{job}</option>
          ))}
        </Select>
        <Select
          aria-label="Status"
          value={filter.status ?? ''}
          onChange={(_, { value }) => setFilter({ ...filter, status: value || undefined })}
        >
          <option value="">Any status</option>
          {RUN_STATUSES.map((status) => (
            <option key={status} value={status}>
              {statusLabel(status)}
            </option>
          ))}
        </Select>
      </div>
      <Failure error={error} />
      {runs?.length === 0 &&
        missed.length === 0 &&
        (jobs.length > 0 ? (
          <Empty title="No run matches" />
        ) : (
          <Empty title="No runs yet">Runs from this page and from the command line appear here.</Empty>
        ))}
      <ul className="rows" aria-label="Runs">
        {runs?.flatMap((run, position) => [
          ...missedAbove(position),
          <Row
            key={run.id}
            icon={<StatusIcon status={run.status} />}
            title={run.job}
            note={moment(run.started)}
            isCurrent={next?.is === 'run' && next.run === run.id}
            onOpen={() => open({ is: 'run', run: run.id })}
          >
            <span className="quiet">{dotted(runCause(run), duration(run.ms))}</span>{' '}
            {run.error && (
              <span className={isOver(run) ? 'error clamped' : 'small odd clamped'}>
                {sentence(problemIn(run.error).message)}
              </span>
            )}
          </Row>,
        ])}
        {missedAbove(runs?.length ?? 0)}
      </ul>
      {hasNextPage && <Button onClick={() => fetchNextPage()}>Show older runs</Button>}
    </Page>
  );
}
