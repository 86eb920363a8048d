import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../model/problems';
import type { Post } from '../store/served';
import { Helper } from './helper';
import { type Crew, keyOf, Station } from './station';

const TICK_MS = 1000;
const TICKS_PER_PRUNING = 60;

/**
 * Runs the schedules of all served workbooks until the process is to end. It reads the wall clock each second and
 * sets no timer for a slot, so sleep and a changed clock need no handling of their own.
 */
export async function runSchedules(
  own: Crew,
  hasPanes: () => boolean,
  onFault: (error: unknown) => void,
): Promise<void> {
  const { store, control } = own;
  const stations = new Map<string, Station>();
  const helper = new Helper((post) => stations.get(keyOf(post))?.advance(), onFault);
  // Only this process can reach a pane.
  const crew: Crew = { ...own, delegate: () => (hasPanes() ? undefined : (post) => helper.callTo(post)) };
  let told: string | undefined;
  const tell = (error: unknown) => {
    if (told !== messageOf(error)) onFault(error);
    told = messageOf(error);
  };
  const tick = () => {
    store.refresh();
    const byKey = (posts: Post[]) => new Map(posts.map((post) => [keyOf(post), post]));
    const [served, undone] = [byKey(store.served.list()), byKey(store.served.withBacklog())];
    for (const [key, post] of [...served, ...undone])
      if (!stations.has(key)) stations.set(key, new Station(post, crew));
    for (const [key, station] of stations) {
      station.firesSchedules = served.has(key);
      if (!served.has(key) && !undone.has(key) && station.isIdle) stations.delete(key);
      else if (!station.isLooking) void station.look(undone.has(key));
    }
  };
  for (let ticks = 0; !control.drain.aborted; ticks++) {
    try {
      tick();
    } catch (error) {
      tell(error);
    }
    if (ticks % TICKS_PER_PRUNING === 0) store.prune().catch(tell);
    await sleep(TICK_MS - (Date.now() % TICK_MS) + 1, undefined, { signal: control.drain }).catch(() => {});
  }
  await Promise.all([helper.stop(), ...[...stations.values()].map((station) => station.finished())]);
}
