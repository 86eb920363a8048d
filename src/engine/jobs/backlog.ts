import type { RunRecord } from '../../store/run-record';
import type { Project } from '../project';
import { trigger } from './dependents';
import { type Order, orderOf } from './order';

/**
 * Makes this process the owner of what has been left undone: the runs that dead processes had queued, the waiting ones
 * and those behind them, the dependents of interrupted runs, and those that waited for a run which did not come.
 * `mayTake` has a say on each run that is there already.
 */
export function takeBacklog(project: Project, mayTake: (run: RunRecord) => boolean): Order[] {
  const { definitions, state } = project;
  const { queue } = state;
  // With an error in the workbook as a whole, a job may only seem to be gone.
  if (definitions.jobs.size === 0) return [];
  return state.together(() => {
    const held = new Set(queue.jobsThatAre('waiting'));
    const adopted = (project.isSaved ? queue.leftOver() : []).flatMap((run) => {
      const job = definitions.jobs.get(run.job);
      if (!job?.enabled) {
        queue.cancel(run.id, `The job was ${job ? 'disabled' : 'removed'} before this run's turn came.`);
        return [];
      }
      if ((run.status === 'queued' && held.has(run.job)) || !mayTake(run)) return [];
      held.delete(run.job);
      queue.adopt(run.id);
      return orderOf(run, job);
    });
    return [...adopted, ...queue.untriggered().flatMap((run) => trigger(run, project).orders)];
  });
}
