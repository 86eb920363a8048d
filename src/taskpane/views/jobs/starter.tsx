import { Button } from '@fluentui/react-components';
import { useState } from 'react';
import type { RunDetail, VariableOutline } from '../../../model/api/replies';
import type { RunRequest } from '../../../model/api/requests';
import { useAction } from '../../companion/queries';
import { usePane } from '../../context';
import { Failure } from '../../parts/messages';
import { isInDoubt, lacksSecret } from '../../parts/wording';
import { RunDialog } from './run-dialog';

export type Wish = RunRequest & { job: string };

/** Starts runs. `element` shows the form for a job's variables, and why a run was refused. */
export function useStarter(onStarted?: (run: RunDetail) => void) {
  const { client, connection, overview } = usePane();
  const [asking, setAsking] = useState<{ wish: Wish; variables: VariableOutline[] }>();
  const [started, setStarted] = useState<string>();
  const post = async (wish: Wish) => {
    await connection.tellLocation();
    const run = await client.post<RunDetail>(['runs'], wish);
    setAsking(undefined);
    setStarted(run.id);
    onStarted?.(run);
  };
  const action = useAction(
    'runs',
    async ({ wish, asks }: { wish: Wish; asks?: (variable: VariableOutline) => boolean }) => {
      setStarted(undefined);
      const all = asks
        ? (await client.get<{ variables: VariableOutline[] }>(['variables'], { job: wish.job })).variables
        : [];
      const variables = all.filter(
        (each) => each.source !== 'step' && each.usedBy.some(({ job }) => job === wish.job) && asks?.(each),
      );
      return variables.length > 0 ? setAsking({ wish, variables }) : post(wish);
    },
  );
  const start = (wish: Wish) => action.mutate({ wish });
  const close = () => {
    setAsking(undefined);
    action.reset();
  };
  const last = action.variables?.wish;
  const refusal = action.error?.message ?? '';
  const element = asking ? (
    <RunDialog {...asking} error={action.error} isBusy={action.isPending} onRun={start} onClose={close} />
  ) : (
    <>
      <Failure error={action.error} />
      {last && isInDoubt(refusal) && (
        <div className="toolbar">
          <Button onClick={() => start({ ...last, inDoubt: 'repeat' })}>It is missing: do it again</Button>
          <Button onClick={() => start({ ...last, inDoubt: 'skip' })}>It is there: go on</Button>
        </div>
      )}
      {last && lacksSecret(refusal) && (
        <Button onClick={() => action.mutate({ wish: last, asks: ({ isSecret }) => isSecret })}>Give it again</Button>
      )}
    </>
  );
  return {
    isReady: overview.standing === 'ready' && !action.isPending,
    /** From the click until the job's `latest` run is the new one. */
    isStarting: (job: string, latest: { id: string } | undefined) =>
      action.isPending && last?.job === job && !(started && started === latest?.id),
    start,
    /** The same, once the user has seen the job's variables, if it has any. */
    ask: (wish: Wish) => action.mutate({ wish, asks: () => true }),
    element,
  };
}
