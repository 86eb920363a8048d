import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '../../store/store';
import type { Book } from '../books/book';
import type { Shelf } from '../books/shelf';
import type { Previews } from '../previews';
import type { Runner } from '../runner';

/** What every route under /api/workbooks/:workbook has. */
export interface OfWorkbook {
  Variables: { book: Book; env: string | undefined; store: Store; shelf: Shelf; runner: Runner; previews: Previews };
}

const QUIETEST_MS = 400;
const BUSIEST_MS = 40;

/** Waits until it is worth looking at the store again. Other processes bring no news, so that is soon in any case. */
export async function nextLook(book: Book): Promise<void> {
  await Promise.all([
    once(book.news, 'news', { signal: AbortSignal.timeout(QUIETEST_MS) }).catch(() => {}),
    sleep(BUSIEST_MS),
  ]);
}
