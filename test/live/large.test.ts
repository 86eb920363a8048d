import { describe, expect, test } from 'vitest';
import { lacksChromium } from '../support/browser';
import { PAYLOAD_LIMIT } from '../support/excel';
import { livePort } from './ports';

const ORDERS = `
  select range as id, 'customer ' || chr((97 + range % 26)::int) as customer, lpad(range::varchar, 7, '0') as code,
    date '2026-01-01' + (range % 365)::int as day, timestamp '2026-01-01' + to_seconds(range) as moment,
    (range / 100)::decimal(12,2) as amount, range / 8 as share, range % 2 = 0 as is_paid, range % 9 as units, 'north' as region
  from range(100000)`;

describe.skipIf(lacksChromium)('much data in the open workbook', () => {
  test("100,000 rows of 10 columns go in and out within the web's limit, with progress", { tags: 'long' }, async () => {
    const { write, readTable, tables, excel, heard } = await livePort({ Sheet1: [] });
    await write('Orders', ORDERS);
    const { sql, rowCount } = await readTable('Orders');
    expect([rowCount, await tables.rows(`${ORDERS} except from ${sql}`)]).toEqual([100_000, []]);
    expect(excel.largestPayload).toBeLessThan(PAYLOAD_LIMIT / 2);
    const told = (await heard('onWriting')).flat();
    expect(told.slice(-2)).toEqual([{ sheet: 'Orders', done: 100_000, total: 100_000 }, undefined]);
    const done = told.slice(0, -1).map((progress) => progress.done);
    expect(done).toEqual(done.toSorted((a, b) => a - b));
    expect(new Set(done).size).toBeGreaterThan(10);
  });

  test('long text is written and read by its bytes, not by its rows', async () => {
    const { write, readTable, tables, excel } = await livePort({ Sheet1: [] });
    await write('Notes', `select repeat('語', 30000) as note from range(60)`);
    expect(excel.largestPayload).toBeLessThan(PAYLOAD_LIMIT);
    const { sql } = await readTable('Notes');
    expect(await tables.row(`select count(*)::int, min(length(note))::int from ${sql}`)).toEqual([60, 30_000]);
  });
});
