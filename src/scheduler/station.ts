import { stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { Engine } from '../engine/engine';
import { takeBacklog } from '../engine/jobs/backlog';
import { type Control, Dispatcher } from '../engine/jobs/dispatcher';
import type { Order } from '../engine/jobs/order';
import { isDoneWaiting } from '../engine/jobs/waiting';
import { fileFault } from '../files/errors';
import type { LocalFile } from '../files/find';
import type { RunListener } from '../model/events';
import { jobsStartedBy } from '../model/jobs/job-graph';
import { messageOf } from '../model/problems';
import type { RunRecord } from '../store/run-record';
import type { Post } from '../store/served';
import type { Store } from '../store/store';
import type { Workbooks } from '../workbook/port';
import { Roster } from './roster';

const READ_AGAIN_MS = 30_000;
const RETRY_MS = { first: 2000, longest: 60_000 };

/** So many chains start together. One that takes longer than its lease no longer holds up the others. */
const inGate = pLimit(8);
const LEASE_MS = 1000;

const versionAt = (path: string): Promise<string> =>
  stat(path).then(
    ({ ino, size, mtimeMs, ctimeMs }) => `[${[ino, size, mtimeMs, ctimeMs]}]`,
    () => '[]',
  );

/** What all the stations of one process share. */
export interface Crew {
  store: Store;
  control: Required<Control>;
  now(): number;
  /** What to call if the runs are to be left to another process just now. */
  delegate?(): ((post: Post) => void) | undefined;
  workbooks(file: LocalFile): Workbooks;
  listener(file: LocalFile): RunListener;
  /** Something has gone wrong outside any run. It is told once, until things have gone well in between. */
  onTrouble(file: LocalFile, error: unknown): void;
}

export const keyOf = ({ path, env }: Post): string => `${env}/${path}`;

/** Runs the schedules of one workbook in one environment, and what other processes have left undone there. */
export class Station {
  readonly file: LocalFile;
  /** Undefined while the workbook cannot be read. */
  roster: Roster | undefined;
  private lastRead = { version: '', time: 0 };
  private unreadable: unknown;
  private told: string | undefined;
  private readonly inTurn = pLimit(1);
  private readonly chains = new Set<Promise<unknown>>();
  /** By run, when it may be taken again, lest one that never gets anywhere keep the process busy. */
  private readonly retries = new Map<string, { time: number; pause: number }>();

  constructor(
    readonly post: Post,
    private readonly crew: Crew,
    /** Without this it only finishes what is under way. */
    public firesSchedules = true,
  ) {
    this.file = { path: post.path, label: basename(post.path) };
  }

  get isIdle(): boolean {
    return this.chains.size + this.inTurn.activeCount + this.inTurn.pendingCount === 0;
  }

  /** Reads the workbook, with no second try. */
  async open(): Promise<Roster | undefined> {
    await this.step(() => false);
    this.recordTrouble();
    return this.roster;
  }

  /** Claims what has become due, and starts what can start. */
  look(hasBacklog: boolean): Promise<void> {
    const isQuiet = !hasBacklog && Boolean(this.roster?.isQuiet(this.crew.now()));
    return this.step(
      async (roster) => (this.firesSchedules && (await roster.look(this.crew.now))) || hasBacklog,
      isQuiet,
    );
  }

  /** Starts what has had to wait for a run that has now begun or ended. */
  advance(): void {
    void this.step(() => true);
  }

  /** Looks for files alone. */
  lookForFiles(): Promise<void> {
    return this.step((roster) => roster.listFiles().then(() => true));
  }

  /** A slow disk must not have looks pile up. */
  get isLooking(): boolean {
    return this.inTurn.activeCount > 0;
  }

  async finished(): Promise<void> {
    while (!this.isIdle) await Promise.all([...this.chains, this.inTurn(() => {})]);
  }

  /** Has the history say why the workbook's schedules do not run. */
  private recordTrouble(): void {
    if (this.roster || !this.unreadable) return;
    const { schedules } = this.crew.store.state(this.post.path, null, this.post.env);
    for (const known of schedules.all()) schedules.hinder(known, messageOf(this.unreadable));
    this.tell(this.unreadable);
  }

  private step(hasWork: (roster: Roster) => Promise<boolean> | boolean, isQuiet = false): Promise<void> {
    const { drain } = this.crew.control;
    return this.inTurn(async () => {
      const roster = drain.aborted ? undefined : await this.read(isQuiet);
      if (!roster) return;
      if ((await hasWork(roster)) && !drain.aborted) this.startAll(roster);
      this.told = undefined;
    }).catch((error) => this.tell(error));
  }

  /** While nothing is due, only the workbook itself is watched. */
  private async read(isQuiet: boolean): Promise<Roster | undefined> {
    const { post, crew, lastRead } = this;
    if (this.roster?.isFromAnotherDay) lastRead.version = '';
    const own = await versionAt(post.path);
    if (isQuiet && lastRead.version.startsWith(own)) return this.roster;
    const names = ['.env', ...(post.env ? [`.env.${post.env}`] : [])];
    const version = own + (await Promise.all(names.map((name) => versionAt(join(dirname(post.path), name))))).join();
    if (version === lastRead.version && (this.roster || performance.now() - lastRead.time < READ_AGAIN_MS)) {
      // A file is missing or half written for a moment whenever it is saved, so only a second look counts.
      this.recordTrouble();
      return this.roster;
    }
    this.lastRead = { version, time: performance.now() };
    this.roster = await Roster.read(post, crew.store, ({ file }) => crew.workbooks(file), this.roster).catch(
      (error) => {
        this.unreadable = fileFault(error, 'read', this.file.label);
        return undefined;
      },
    );
    return this.roster;
  }

  private startAll(roster: Roster): void {
    const { project } = roster;
    const delegate = this.crew.delegate?.();
    const orders = project.state.together(() => {
      const taken = [
        ...takeBacklog(project, (run) => isDoneWaiting(run, project) && this.mayTry(run)),
        ...(this.firesSchedules ? roster.take(this.crew.now()) : []),
      ];
      for (const { id } of delegate ? taken : []) project.state.queue.release(id);
      return taken;
    });
    if (!delegate) this.runChains(roster, orders);
    else if (orders.length > 0) delegate(this.post);
  }

  private runChains(roster: Roster, orders: Order[]): void {
    for (const chain of new Set(orders.map((order) => order.chain))) {
      const own = orders.filter((order) => order.chain === chain);
      const done = new Promise<void>((resolve) => {
        void inGate(() =>
          Promise.race([this.runChain(roster, own).then(resolve), sleep(LEASE_MS, undefined, { ref: false })]),
        );
      }).then(() => {
        this.chains.delete(done);
        return this.step(() => true);
      });
      this.chains.add(done);
    }
  }

  private mayTry({ id }: RunRecord): boolean {
    const now = performance.now();
    for (const [other, { time }] of this.retries) if (now > time + RETRY_MS.longest) this.retries.delete(other);
    const last = this.retries.get(id);
    if (last && now < last.time) return false;
    const pause = last ? Math.min(last.pause * 2, RETRY_MS.longest) : RETRY_MS.first;
    this.retries.set(id, { time: now + pause, pause });
    return true;
  }

  private async runChain({ project: saved, environment }: Roster, orders: Order[]): Promise<void> {
    const { crew, post } = this;
    const [{ cause, clock }] = orders as [Order];
    const project = { ...saved, problems: saved.problems.copy(), workbooks: crew.workbooks(saved.file) };
    const { schedule, triggerFile, overrides } = cause;
    const request = { env: post.env || undefined, at: undefined, overrides, schedule, triggerFile, zone: clock?.zone };
    const engine = new Engine(project, environment, crew.store, request);
    const report = crew.listener(this.file);
    const listener: RunListener = (event) => {
      report(event);
      // Another slot of the job may now queue behind this one.
      if (event.type === 'run_started' && project.state.slots.pending().some(({ inOrder }) => !inOrder)) this.advance();
    };
    try {
      await engine
        .check(
          jobsStartedBy(
            project.definitions,
            orders.map(({ job }) => job),
            true,
          ),
        )
        .catch((error) => project.problems.error(null, messageOf(fileFault(error, 'write', 'a temporary file'))));
      await new Dispatcher(engine, listener, crew.control).runQueued(orders);
    } catch (error) {
      this.tell(error);
    } finally {
      engine.close();
    }
  }

  private tell(error: unknown): void {
    if (this.told !== messageOf(error)) this.crew.onTrouble(this.file, error);
    this.told = messageOf(error);
  }
}
