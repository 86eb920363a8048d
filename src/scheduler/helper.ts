import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { Fault } from '../model/problems';
import type { Post } from '../store/served';
import { die } from '../threads/dying';
import { type Crew, keyOf, Station } from './station';

const IDLE_MS = 15_000;

type ToHelper = { post: Post } | 'stop';
/** `idleAfter` counts the posts that it has been sent. */
type FromHelper = { news: Post } | { idleAfter: number };

/**
 * The process in which the companion has its scheduled runs carried out. A job that crashes it, or that the system kills for
 * its memory, then leaves the schedules running. It ends when it has nothing to do, which gives all its memory back.
 */
export class Helper {
  private current: { child: ChildProcess; sent: number } | undefined;
  private readonly living = new Set<Promise<unknown>>();

  constructor(
    /** A run has begun or ended there. */
    private readonly onNews: (post: Post) => void,
    private readonly onFault: (error: unknown) => void,
  ) {}

  /** Has it take the workbook's runs that no process has. */
  callTo(post: Post): void {
    this.current ??= this.start();
    this.current.sent++;
    this.send({ post });
  }

  async stop(): Promise<void> {
    this.dismiss();
    await Promise.all(this.living);
  }

  private dismiss(): void {
    this.send('stop');
    this.current = undefined;
  }

  /** If it has just died, its runs stay in the queue for the next. */
  private send(message: ToHelper): void {
    this.current?.child.send(message, () => {});
  }

  private start() {
    const options = { execArgv: [], windowsHide: true };
    const own = { child: fork(String(process.argv[1]), ['serve', '--as-helper'], options), sent: 0 };
    own.child.on('message', (message: FromHelper) => {
      if ('news' in message) this.onNews(message.news);
      else if (this.current === own && message.idleAfter === own.sent) this.dismiss();
    });
    const ended = once(own.child, 'exit')
      .then(([code, signal]) => {
        if (code !== 0)
          throw new Fault(
            `the process that runs scheduled jobs ended with ${signal ?? `code ${code}`}. Its runs count as interrupted.`,
          );
      })
      .catch(this.onFault)
      .finally(() => {
        this.living.delete(ended);
        if (this.current === own) this.current = undefined;
      });
    this.living.add(ended);
    return own;
  }
}

/** The helper's own side. `stop` drains its runs. */
export async function help(crew: Crew, stop: () => void): Promise<void> {
  const stations = new Map<string, Station>();
  const tell = (message: FromHelper) => process.send?.(message, () => {});
  let [received, busyAt] = [0, performance.now()];
  const stationAt = (post: Post) =>
    new Station(
      post,
      {
        ...crew,
        listener: (file) => (event) => {
          crew.listener(file)(event);
          if (event.type === 'run_started' || event.type === 'run_finished') tell({ news: post });
        },
      },
      false,
    );
  process.on('message', (message: ToHelper) => {
    if (message === 'stop') return stop();
    const station = stations.get(keyOf(message.post)) ?? stationAt(message.post);
    stations.set(keyOf(message.post), station);
    [received, busyAt] = [received + 1, performance.now()];
    void station.look(true);
  });
  // With the companion gone, a new one must not find these runs still going.
  const giveUp = () => die('SIGKILL');
  process.once('disconnect', giveUp);
  if (!process.connected) giveUp();
  const watch = setInterval(() => {
    try {
      crew.store.refresh();
    } catch {
      // The companion looks at the same store, and reports it.
    }
    if ([...stations.values()].some(({ isIdle }) => !isIdle)) busyAt = performance.now();
    else if (performance.now() - busyAt > IDLE_MS) tell({ idleAfter: received });
  }, 1000);
  if (!crew.control.drain.aborted) await once(crew.control.drain, 'abort');
  await Promise.all([...stations.values()].map((station) => station.finished()));
  clearInterval(watch);
  process.off('disconnect', giveUp);
  process.disconnect?.();
}
