import { keepPreviousData, QueryClient, useMutation, useQuery } from '@tanstack/react-query';
import type { JobActivity, Overview, RunDetail, SchedulesReply, VariableOutline } from '../../model/api/replies';
import { usePane } from '../context';
import type { Client, Query } from './client';

export type Subject = 'definitions' | 'runs' | 'saved';

/** The companion is on this computer, so being offline means nothing, and its events say when to ask again. */
export const queries = new QueryClient({
  defaultOptions: {
    queries: { networkMode: 'always', retry: false, refetchOnWindowFocus: false, staleTime: Number.POSITIVE_INFINITY },
    mutations: { networkMode: 'always' },
  },
});

const refreshing = new Map<Subject, { isWanted: boolean; done: Promise<void> }>();

/** Asks again for all that follows the subject. However fast news comes, one round of asking is under way at a time. */
export function refresh(subject: Subject): Promise<void> {
  const turn = refreshing.get(subject) ?? { isWanted: true, done: Promise.resolve() };
  turn.isWanted = true;
  if (refreshing.has(subject)) return turn.done;
  refreshing.set(subject, turn);
  const filter = { predicate: ({ meta }: { meta?: object }) => subject in (meta ?? {}) };
  turn.done = (async () => {
    while (turn.isWanted) {
      turn.isWanted = false;
      await queries.cancelQueries(filter);
      await queries.invalidateQueries(filter);
    }
    refreshing.delete(subject);
  })();
  return turn.done;
}

export const replyOptions = <Reply>(client: Client, follows: Subject[], path: string[], query?: Query) => ({
  queryKey: [client.id, client.env, path, query],
  queryFn: ({ signal }: { signal: AbortSignal }) => client.get<Reply>(path, query, signal),
  meta: Object.fromEntries(follows.map((subject) => [subject, true])),
});

export const overviewOptions = (client: Client) => replyOptions<Overview>(client, ['definitions'], []);

export const useActivity = (): JobActivity[] =>
  useQuery(replyOptions<{ jobs: JobActivity[] }>(usePane().client, ['runs'], ['activity'])).data?.jobs ?? [];

export const runOptions = (client: Client, id: string) => replyOptions<RunDetail>(client, ['runs'], ['runs', id]);

export const useRun = (id: string) => useQuery(runOptions(usePane().client, id));

/** For what changes with the sheets and when a run ends, but not with each of its steps. */
function useSlowOptions<Reply>(path: string) {
  const { client, overviewAt } = usePane();
  const ends = useActivity().map(({ run }) => run.id + run.status);
  return {
    queryKey: [path, client.id, client.env, overviewAt, ends],
    queryFn: () => client.get<Reply>([path]),
    placeholderData: keepPreviousData,
    gcTime: 0,
  };
}

export const useVariables = () =>
  useQuery({ ...useSlowOptions<{ variables: VariableOutline[] }>('variables'), select: ({ variables }) => variables });

/** The next times move on with the clock, too. */
export const useSchedules = () =>
  useQuery({ ...useSlowOptions<SchedulesReply>('schedules'), meta: { saved: true }, refetchInterval: 30_000 });

/** Something that the user asks for. It counts as under way until what it changed is shown. */
export const useAction = <Input = void, Output = unknown>(
  changes: Subject | undefined,
  act: (input: Input) => Promise<Output>,
) => useMutation({ mutationFn: act, onSuccess: () => changes && refresh(changes) });
