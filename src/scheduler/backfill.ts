import type { Engine } from '../engine/engine';
import { newId, type Order } from '../engine/jobs/order';
import type { Clock } from '../model/clock';
import { isOver, type RunListener, type RunReport } from '../model/events';

/** Runs the order once for each clock, oldest first. A failure does not stop it; a run that is cancelled or has to wait does. */
export async function backfill(
  engine: Engine,
  order: Order,
  clocks: Clock[],
  listener: RunListener,
  cancel: AbortSignal,
): Promise<{ runs: RunReport[]; left: Clock[] }> {
  const runs: RunReport[] = [];
  for (const [position, clock] of clocks.entries()) {
    const ran = await engine.run(
      [{ ...order, clock, ...(position > 0 && { id: newId(), chain: newId() }) }],
      listener,
      cancel,
    );
    runs.push(...ran);
    if (cancel.aborted || ran.some((run) => !isOver(run) || (run.status === 'cancelled' && !run.calledBy)))
      return { runs, left: clocks.slice(position + 1) };
  }
  return { runs, left: [] };
}
