import type { Order } from '../../engine/jobs/order';
import { clockText } from '../../model/clock';
import { count } from '../../model/problems';
import { type Period, slotsOver } from '../../model/schedules/period';
import { namedSchedule } from '../../model/schedules/schedule';
import { backfill as runSlots } from '../../scheduler/backfill';
import type { Outcome } from '../outcome';
import { type RunCall, runWith } from './run';

export const backfill = (file: string, flags: RunCall & Period & { schedule: string }): Promise<Outcome> =>
  runWith(file, { ...flags, isBackfill: true }, async (engine, [order], listener, cancel) => {
    const clocks = slotsOver(namedSchedule(engine.project.definitions, flags.schedule), engine.zone, flags);
    const { runs, left } = await runSlots(engine, order as Order, clocks, listener, cancel);
    if (left[0])
      console.error(
        `Left out: ${count(left.length, 'slot')}. To run them, backfill again with --since ${clockText(left[0])}.`,
      );
    return runs;
  });
