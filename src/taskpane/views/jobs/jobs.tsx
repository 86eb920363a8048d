import { Badge, Button, SearchBox, ToggleButton } from '@fluentui/react-components';
import { useState } from 'react';
import type { JobOutline } from '../../../model/api/replies';
import { count, stops } from '../../../model/problems';
import { useActivity, useSchedules } from '../../companion/queries';
import { usePane } from '../../context';
import { useNavigation } from '../../navigation';
import { AddRegular, FolderRegular, PlayFilled } from '../../parts/icons';
import { Empty, IconButton, Page, Row } from '../../parts/page';
import { runSummary, type Status, StatusIcon, statusLabel } from '../../parts/status';
import type { GraphEdge } from '../graph';
import { ListOrGraph } from '../list-or-graph';
import { CONDITIONS, folderOf, nextRun } from './job-words';
import { useStarter } from './starter';

const edgesOf = ({ name, upstreams, calls }: JobOutline): GraphEdge[] => [
  ...upstreams.map(({ job, condition }): GraphEdge => {
    const line = ({ AFTER_SUCCESS: 'solid', AFTER_FAIL: 'dashed', AFTER_FINISH: 'dotted' } as const)[condition];
    return { from: job, to: name, line, meaning: `${name} runs when ${job} ${CONDITIONS[condition]}` };
  }),
  ...calls.map((called): GraphEdge => ({ from: name, to: called, line: 'solid', meaning: `${name} calls ${called}` })),
];

const LEGEND = { solid: 'on success, or called', dashed: 'on failure', dotted: 'either way' };

export function Jobs() {
  const { overview } = usePane();
  const { open, next } = useNavigation();
  const runs = new Map(useActivity().map(({ job, outcome }) => [job, outcome]));
  const starter = useStarter();
  const schedules = useSchedules().data?.schedules;
  const [search, setSearch] = useState('');
  const [chosenTag, setTag] = useState<string>();

  const tags = [...new Set(overview.jobs.flatMap((job) => job.tags.map((each) => each.toLowerCase())))].sort();
  const tag = tags.find((each) => each === chosenTag);
  const jobs = overview.jobs.filter((job) => {
    const text = [
      job.name,
      job.fields.folder,
      job.fields.description,
      ...job.tags,
      ...job.steps.map(({ draft }) => draft.name),
    ]
      .join(' ')
      .toLowerCase();
    const hasTag = !tag || job.tags.some((each) => each.toLowerCase() === tag);
    return (
      hasTag &&
      search
        .toLowerCase()
        .split(/\s+/)
        .every((word) => text.includes(word))
    );
  });
  const statusOf = ({ name, isEnabled }: JobOutline): Status => {
    if (!isEnabled) return 'disabled';
    if (starter.isStarting(name, runs.get(name))) return 'starting';
    return overview.problems.some((problem) => stops(problem, name))
      ? 'invalid'
      : (runs.get(name)?.status ?? 'not_run');
  };
  const isCurrent = ({ name }: JobOutline) => next?.is === 'job' && next.job === name;
  const graph = () => ({
    nodes: jobs.map((job) => ({
      id: job.name,
      title: job.name,
      note: statusLabel(statusOf(job)),
      status: statusOf(job),
      isCurrent: isCurrent(job),
      onOpen: () => open({ is: 'job', job: job.name }),
    })),
    edges: jobs.flatMap(edgesOf),
    legend: LEGEND,
  });
  const rowOf = (job: JobOutline) => {
    const [run, status] = [runs.get(job.name), statusOf(job)];
    const canRun = starter.isReady && !['disabled', 'invalid', 'running'].includes(status);
    const tools = (
      <IconButton
        label={`Run ${job.name}`}
        icon={<PlayFilled />}
        disabled={!canRun}
        onClick={() => starter.ask({ job: job.name })}
      />
    );
    return (
      <Row
        key={job.name}
        icon={<StatusIcon status={status} />}
        title={job.name}
        tools={tools}
        isCurrent={isCurrent(job)}
        onOpen={() => open({ is: 'job', job: job.name })}
      >
        <span className="quiet">
          {status === 'invalid' || status === 'starting' ? statusLabel(status) : run ? runSummary(run) : 'Not run yet'}
        </span>{' '}
        <span className="quiet">{nextRun(job, overview.jobs, schedules)}</span>{' '}
        {job.tags.length > 0 && (
          <span className="chips">
            {job.tags.map((each) => (
              <Badge key={each} size="small" appearance="tint" color="informative">
                {each}
              </Badge>
            ))}
          </span>
        )}
      </Row>
    );
  };
  const newJob = (
    <Button size="small" icon={<AddRegular />} onClick={() => open({ is: 'job form' })}>
      New job
    </Button>
  );

  if (overview.jobs.length === 0)
    return (
      <Page title="Jobs" tools={newJob}>
        <Empty title="No jobs yet">Choose New job, or type a row in the Steps sheet.</Empty>
      </Page>
    );
  return (
    <Page
      title="Jobs"
      subtitle={jobs.length < overview.jobs.length && `${jobs.length} of ${count(overview.jobs.length, 'job')}`}
      tools={newJob}
    >
      {starter.element}
      <SearchBox
        className="wide"
        aria-label="Search jobs"
        placeholder="Search jobs and steps"
        value={search}
        onChange={(_, { value }) => setSearch(value)}
      />
      {tags.length > 0 && (
        <fieldset className="chips" aria-label="Filter by tag">
          {tags.map((each) => (
            <ToggleButton
              key={each}
              size="small"
              shape="circular"
              checked={each === tag}
              appearance={each === tag ? 'primary' : 'outline'}
              onClick={() => setTag(each === tag ? undefined : each)}
            >
              {each}
            </ToggleButton>
          ))}
        </fieldset>
      )}
      <ListOrGraph graph={graph} tools={null}>
        {jobs.length === 0 && <Empty title="No job matches" />}
        {[...new Set(jobs.map(folderOf))].sort().map((folder) => (
          <div key={folder}>
            {folder && (
              <h3 className="with-icon">
                <FolderRegular /> {folder}
              </h3>
            )}
            <ul className="rows">{jobs.filter((job) => folderOf(job) === folder).map(rowOf)}</ul>
          </div>
        ))}
      </ListOrGraph>
    </Page>
  );
}
