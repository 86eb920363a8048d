import { once } from 'node:events';
import pLimit from 'p-limit';
import { codeOf } from '../../files/errors';
import { MS_PER_DAY } from '../../model/cells/serial-dates';
import type { Clock } from '../../model/clock';
import { Threads } from '../../threads/threads';
import { unlessAborted } from '../../threads/unless-aborted';
import type { Book } from '../book';
import type { Formula } from '../formulas/collect';
import { Damaged } from '../package/zip';
import { type CalculationCall, type CalculationReply, cellKey, type Outcome } from './protocol';

const MOST_MEMORY_MB = 2048;

const threads = new Threads('formulas.cjs', { maxOldGenerationSizeMb: MOST_MEMORY_MB });

/** Each thread loads the functions and the workbook for itself. */
const inTurn = pLimit(3);

export type Outcomes = Map<Formula, Outcome>;

export interface Occasion {
  clock: Clock;
  signal?: AbortSignal;
  /** After so many seconds, the formulas count as ones that cannot be calculated. */
  patience?: number;
}

async function onThread(call: CalculationCall, { signal, patience }: Occasion): Promise<Outcome[]> {
  signal?.throwIfAborted();
  const failing = (failure: string) => call.wanted.map(() => ({ failure }));
  const timeout = patience ? AbortSignal.timeout(patience * 1000) : undefined;
  const worker = threads.take();
  let reply: CalculationReply;
  try {
    worker.postMessage(call);
    [reply] = await once(worker, 'message', { signal: AbortSignal.any([signal ?? [], timeout ?? []].flat()) });
  } catch (error) {
    void worker.terminate();
    signal?.throwIfAborted();
    if (timeout?.aborted) return failing(`takes more than ${patience} seconds to calculate`);
    if (codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY') return failing('takes more than 2 GB of memory to calculate');
    throw error;
  }
  threads.putAside(worker);
  if ('damage' in reply) throw new Damaged(reply.damage);
  return reply.outcomes;
}

/** Works out those of the wanted formulas that are stale, on a thread that can be stopped. */
export async function calculate(
  book: Book,
  wanted: Formula[],
  stale: Set<Formula>,
  occasion: Occasion,
): Promise<Outcomes> {
  const asked = wanted.filter((formula) => stale.has(formula));
  if (asked.length === 0) return new Map();
  const { clock } = occasion;
  const call: CalculationCall = {
    bytes: book.bytes,
    now: (clock.toMillis() + clock.offset * 60_000) / MS_PER_DAY + book.dates.epoch,
    stale: new Map(),
    wanted: asked.map(({ sheet, row, column }) => ({ sheet, row, column })),
  };
  for (const formula of stale) call.stale.getOrInsertComputed(formula.sheet, () => new Set()).add(cellKey(formula));
  const outcomes = await unlessAborted(inTurn(onThread, call, occasion), occasion.signal);
  return new Map(asked.map((formula, at) => [formula, outcomes[at] as Outcome]));
}
