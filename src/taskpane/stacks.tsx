import { type RefObject, useEffect, useEffectEvent, useState } from 'react';
import { usePane } from './context';
import { useExcel } from './excel-events';
import { type Navigation, NavigationContext, stepAt, stepView, type Tab, type View } from './navigation';
import { Boundary } from './parts/boundary';
import { useMedia } from './parts/use-media';
import { Tabs } from './tabs';
import { StepEditor } from './views/editor/step-editor';
import { History } from './views/history/history';
import { RunPage } from './views/history/run-page';
import { JobForm } from './views/jobs/job-form';
import { JobPage } from './views/jobs/job-page';
import { Jobs } from './views/jobs/jobs';
import { Problems } from './views/problems';
import { ResultPage } from './views/results/result-page';
import { ScheduleForm } from './views/schedules/schedule-form';
import { SchedulePage } from './views/schedules/schedule-page';
import { Schedules } from './views/schedules/schedules';
import { VariableForm } from './views/variables/variable-form';
import { Variables } from './views/variables/variables';

function pageOf(view: View) {
  switch (view.is) {
    case 'jobs':
      return <Jobs />;
    case 'job':
      return <JobPage name={view.job} />;
    case 'job form':
      return <JobForm name={view.job} />;
    case 'step':
      return <StepEditor {...view} />;
    case 'result':
      return <ResultPage {...view} />;
    case 'schedules':
      return <Schedules />;
    case 'schedule':
      return <SchedulePage name={view.schedule} />;
    case 'schedule form':
      return <ScheduleForm name={view.schedule} job={view.job} />;
    case 'variables':
      return <Variables />;
    case 'variable':
      return <VariableForm wanted={view.variable} />;
    case 'history':
      return <History />;
    case 'run':
      return <RunPage id={view.run} />;
    case 'problems':
      return <Problems />;
  }
}

/** The tabs, and the top of the chosen one's stack: one view in a pane, and two side by side where there is room. */
export function Stacks({ ownSelection }: { ownSelection: RefObject<string | undefined> }) {
  const { overview } = usePane();
  const [tab, setTab] = useState<Tab>('jobs');
  const [stacks, setStacks] = useState<Partial<Record<Tab, View[]>>>({});
  const shown = useMedia('(min-width: 880px)') ? 2 : 1;
  const jump = (to: Tab, ...views: View[]) => {
    setTab(to);
    setStacks((all) => ({ ...all, [to]: views }));
  };

  const selected = useExcel('selected');
  const followSelection = useEffectEvent(({ sheet, row }: NonNullable<typeof selected>) => {
    if (ownSelection.current === `${sheet} ${row}`) return;
    ownSelection.current = undefined;
    const step = stepAt(overview, sheet, row);
    // Whoever works through the problems is not to lose the list at each cell.
    if (step && !(tab === 'problems' && overview.problems.length > 0))
      jump('jobs', { is: 'job', job: step.job }, stepView(step));
  });
  useEffect(() => selected && followSelection(selected), [selected]);

  const above = stacks[tab] ?? [];
  const stack: View[] = [{ is: tab }, ...above];
  const navigationAt = (depth: number): Navigation => ({
    open: (view) => jump(tab, ...above.slice(0, depth), view),
    replace: (...views) => jump(tab, ...above.slice(0, depth - 1), ...views),
    back: depth > 0 ? () => jump(tab, ...above.slice(0, depth - 1)) : undefined,
    jump,
    next: above[depth],
  });
  return (
    <>
      <Tabs chosen={tab} onChoose={(to) => (to === tab ? jump(tab) : setTab(to))} />
      <main className="stack" data-columns={Math.min(shown, stack.length)}>
        {stack.map((view, depth) => (
          <NavigationContext key={JSON.stringify(stack.slice(0, depth + 1))} value={navigationAt(depth)}>
            <div className="column" hidden={depth < stack.length - shown}>
              <Boundary>{pageOf(view)}</Boundary>
            </div>
          </NavigationContext>
        ))}
      </main>
    </>
  );
}
