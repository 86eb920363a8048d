import { setTimeout as sleep } from 'node:timers/promises';
import type { JobChoice } from '../engine/choose-jobs';
import type { Engine, RunOptions } from '../engine/engine';
import { concerns, prepare } from '../engine/prepare';
import type { LocalFile } from '../files/find';
import type { WorkbookInfo } from '../model/api/replies';
import type { RunListener } from '../model/events';
import { type Period, slotsOver } from '../model/schedules/period';
import { namedSchedule } from '../model/schedules/schedule';
import type { Grid } from '../model/sheets/grid';
import { backfill } from '../scheduler/backfill';
import type { Asked, Book } from './books/book';
import { Refusal } from './refusal';

const OBSTACLES: Record<WorkbookInfo['standing'], string | undefined> = {
  ready: undefined,
  unsaved: 'the workbook has never been saved, so its paths start nowhere and its history has no home. Save it first.',
  unlinked: 'the workbook has a web address. Say in the pane which file on this computer it is.',
  untrusted: 'the workbook is not trusted yet. Look at what it reaches in the pane, and agree there.',
};

export function refuseUnlessReady(book: Book): void {
  const obstacle = OBSTACLES[book.info().standing];
  if (obstacle) throw new Refusal(403, obstacle);
}

export interface Wish {
  grids: Grid[];
  request: Asked;
  choice: JobChoice;
  options: RunOptions;
  /** The request's schedule is to be backfilled over it. */
  period?: Period;
}

async function orderFor(engine: Engine, { request, choice, options, period }: Wish) {
  const prepared = await prepare(engine, choice, options);
  const [order] = prepared.orders ?? [];
  if (!order)
    throw new Refusal(
      422,
      prepared.problems.filter((each) => each.severity === 'error' && concerns(prepared, each)),
    );
  if (order.isWaiting)
    throw new Refusal(409, 'the job has a run that is waiting for a file. It goes on by itself once that is free.');
  const clocks =
    period && slotsOver(namedSchedule(engine.project.definitions, request.schedule ?? ''), engine.zone, period);
  return { order, clocks };
}

/** Has runs go on after the call that started them has been answered. */
export class Runner {
  private readonly active = new Set<Promise<unknown>>();

  constructor(
    private readonly cancel: AbortSignal,
    private readonly listener: (file: LocalFile) => RunListener,
    private readonly onFault: (error: unknown) => void,
  ) {}

  /** Gives the run's id, once the history has it. Of a backfill, that is the first. */
  async start(book: Book, wish: Wish): Promise<string> {
    refuseUnlessReady(book);
    const { grids, request, period } = wish;
    const engine = await book.engine(grids, { ...request, isBackfill: Boolean(period) }, await book.hasSaved(grids));
    const { order, clocks } = await orderFor(engine, wish).catch((error) => {
      engine.close();
      throw error;
    });
    const listener = this.listener(book.file);
    const work = clocks
      ? backfill(engine, order, clocks, listener, this.cancel)
      : engine.run([order], listener, this.cancel);
    const running = work.finally(() => engine.close());
    const ended = running
      .then(() => book.recognise())
      .catch(this.onFault)
      .finally(() => this.active.delete(ended));
    this.active.add(ended);
    // Runs that a dead process left queued go first.
    while (!engine.project.state.progress.run(order.id)) {
      if (!this.active.has(ended)) return running.then(() => order.id);
      await sleep(2);
    }
    return order.id;
  }

  async finished(): Promise<void> {
    await Promise.all(this.active);
  }
}
