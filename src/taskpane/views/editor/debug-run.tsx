import { useEffect, useRef } from 'react';
import { isOver } from '../../../model/events';
import type { Problem } from '../../../model/problems';
import { useRun } from '../../companion/queries';
import { Failure, ProblemBars, problemIn } from '../../parts/messages';
import { changesText, dotted, StatusIcon, statusLabel, stepFigures } from '../../parts/status';
import { withoutStepName } from '../../parts/wording';
import { CancelButton } from '../history/cancel-button';
import { RunLog } from '../history/run-log';
import { Preview } from '../results/preview';

/** A draft has no cell yet, or one that says something else. An earlier step's failure keeps its own. */
function withoutPlace(problem: Problem, step: string): Problem {
  const message = withoutStepName(problem.message, step);
  return message === problem.message ? problem : { ...problem, cell: null, message };
}

/** How a draft fared. */
export function DebugRun({ id, step }: { id: string; step: string }) {
  const { data: run, error } = useRun(id);
  const element = useRef<HTMLElement>(null);
  // Its rows arrive a moment after it does.
  useEffect(() => {
    const observer = new ResizeObserver(() => element.current?.scrollIntoView({ block: 'nearest' }));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  const report = run?.steps.findLast(({ name }) => name === step);
  const failure = run?.error ?? report?.error;
  const status = run?.status === 'success' && report ? report.status : run?.status;
  return (
    <section ref={element} className="flow close debug" aria-label="Debug run">
      <Failure error={error} />
      {run && status && (
        <>
          <div className="with-icon" role="status">
            <StatusIcon status={status} /> <b>{statusLabel(status)}</b>{' '}
            <span className="at-end quiet">
              {isOver(run) ? dotted(report && stepFigures(report), 'nothing changed') : <CancelButton run={id} />}
            </span>
          </div>
          {report?.changes && <p>{changesText(report)}.</p>}
          {failure && <ProblemBars problems={[withoutPlace(problemIn(failure), step)]} />}
          <RunLog log={run.log.filter((entry) => entry.step === step)} />
          {isOver(run) && run.results.includes(step) && <Preview job={run.job} step={step} run={id} />}
        </>
      )}
    </section>
  );
}
