import { Button } from '@fluentui/react-components';
import type { RunDetail } from '../../../model/api/replies';
import { isOver } from '../../../model/events';
import { useActivity, useRun } from '../../companion/queries';
import { useNavigation } from '../../navigation';
import { ArrowRepeatAllRegular } from '../../parts/icons';
import { Failure, ProblemBars, reasonIn } from '../../parts/messages';
import { Facts, Page, Row } from '../../parts/page';
import { changesText, runCause, runSummary, StatusIcon, stepFigures } from '../../parts/status';
import { useStarter } from '../jobs/starter';
import { shownText } from '../variables/typed-field';
import { CancelButton } from './cancel-button';
import { RunLog } from './run-log';

const MOST_STEPS = 300;

function Timeline({ run }: { run: RunDetail }) {
  const { open, next } = useNavigation();
  const ends = run.steps.map(({ startMs = 0, ms }) => startMs + (ms ?? 0));
  const whole = Math.max(1, ...ends, isOver(run) ? 0 : Date.now() - Date.parse(run.started));
  const percent = (ms: number) => `${(100 * ms) / whole}%`;
  const steps = run.steps
    .map((step, position) => ({ ...step, position }))
    .filter(({ position, status }) => position < MOST_STEPS || status === 'failed');
  return (
    <>
      <ul className="rows" aria-label="Timeline">
        {steps.map((step) => {
          const { name, position, status, startMs, ms } = step;
          const onOpen = run.results.includes(name)
            ? () => open({ is: 'result', job: run.job, step: name, run: run.id })
            : undefined;
          return (
            <Row
              key={position}
              icon={<StatusIcon status={status} />}
              title={name}
              note={stepFigures(step)}
              isCurrent={next?.is === 'result' && next.step === name}
              onOpen={onOpen}
            >
              {startMs !== undefined && (
                <span className="track">
                  <span
                    data-status={status}
                    style={{
                      marginLeft: `min(${percent(startMs)}, 100% - 3px)`,
                      width: percent(ms ?? whole - startMs),
                    }}
                  />
                </span>
              )}
              {step.changes && <span className="quiet">{changesText(step)}</span>}
            </Row>
          );
        })}
      </ul>
      {steps.length < run.steps.length && (
        <p className="quiet">The first {MOST_STEPS} are shown. run-workbook history lists them all.</p>
      )}
    </>
  );
}

export function RunPage({ id }: { id: string }) {
  const { data: run, error } = useRun(id);
  const { replace } = useNavigation();
  const starter = useStarter((started) => replace({ is: 'run', run: started.id }));
  const canResume = useActivity().some((each) => each.canResume && each.run.id === id);
  if (!run)
    return (
      <Page title="Run" subtitle={id}>
        <Failure error={error} />
      </Page>
    );
  const errors = [...new Set([run, ...run.steps].flatMap((each) => each.error ?? []))];
  const facts = { Trigger: runCause(run), Clock: `${run.clock.slice(0, 19).replace('T', ' ')} ${run.zone}` };
  return (
    <Page title={`Run of ${run.job}`} subtitle={run.id}>
      <div className="with-icon" role="status">
        <StatusIcon status={run.status} /> <b>{runSummary(run)}</b>
      </div>
      <Facts entries={Object.entries(facts)} />
      <ProblemBars problems={errors.map((each) => reasonIn(run, each))} />
      {(canResume || !isOver(run)) && (
        <div className="toolbar">
          {isOver(run) ? (
            <Button
              icon={<ArrowRepeatAllRegular />}
              disabledFocusable={!starter.isReady}
              onClick={() => starter.start({ job: run.job, resume: true })}
            >
              Resume
            </Button>
          ) : (
            <CancelButton run={run.id} />
          )}
        </div>
      )}
      {starter.element}
      {run.steps.length > 0 && <h3>Steps</h3>}
      <Timeline run={run} />
      {Object.keys(run.variables).length > 0 && (
        <>
          <h3>Variables</h3>
          <Facts entries={Object.entries(run.variables).map(([name, value]) => [name, shownText(value)])} />
        </>
      )}
      {run.log.length > 0 && <h3>Log</h3>}
      <RunLog log={run.log} />
    </Page>
  );
}
