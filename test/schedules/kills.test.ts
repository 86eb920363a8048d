import { appendFileSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { append, linesOf } from '../jobs/support';
import { sql, step, variable } from '../support/desk';
import { Parts } from '../workbooks/support/parts';
import { structuralFaults } from '../workbooks/support/structure';
import { due, history, scheduled } from './support';

const KILLS = Number(process.env.KILLS ?? 20);

const loading = (from, to) => [
  step('source', 'read_file', { from }),
  sql('new', 'from ${step_source} where id > ${mark}'),
  append('new', to),
  step('sheet', 'write_sheet', { from: '${step_source}', to: to.replace('.csv', '') }),
  step('mark', 'set_variable', { code: 'select max(id) from ${step_new}' }),
];

const hour = (number) => new Date(Date.UTC(2027, 0, 4, number)).toISOString();

test(`${KILLS} kills damage no workbook, lose or double no row, and leave nothing undone`, {
  tags: 'long',
  timeout: 20_000 + KILLS * 3000,
}, async () => {
  const desk = await scheduled(
    {
      load: loading('source.csv', 'first.csv'),
      copy: { after: 'AFTER_SUCCESS(load)', steps: loading('first.csv', 'second.csv') },
    },
    [{ job: 'load', when: 'hourly' }],
    ['load', 'copy'].map((job) => variable('mark', 0, { keep: 'success', job })),
    { 'source.csv': 'id\n1\n' },
  );
  let [hours, ids, kills] = [0, 1, 0];
  /** Starts the next slot, and kills the process that long after its first word. Gives how long it lived after that. */
  const runSlot = async (delay?) => {
    appendFileSync(desk.path('source.csv'), `${++ids}\n`);
    const { child, ended } = desk.start('due', 'book.xlsx', '--at', hour(++hours));
    await Promise.race([new Promise((resolve) => child.stdout.once('data', resolve)), ended]);
    const started = performance.now();
    if (delay !== undefined) await Promise.race([ended, sleep(delay).then(() => child.kill('SIGKILL'))]);
    const { code, signal, stderr } = await ended;
    if (signal) kills++;
    else expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return performance.now() - started;
  };
  await due(desk, hour(0));
  const length = await runSlot();
  for (const thousandths of await fc.sample(fc.noBias(fc.nat(1200)), {
    seed: Number(process.env.SEED ?? 5),
    numRuns: KILLS * 20,
  })) {
    if (kills === KILLS) break;
    await runSlot((thousandths / 1000) * length);
    expect(structuralFaults(new Parts(desk.bytes()))).toEqual([]);
  }
  await runSlot();

  const all = Array.from({ length: ids }, (_, at) => String(at + 1));
  expect([
    kills,
    linesOf(desk, 'first.csv'),
    linesOf(desk, 'second.csv'),
    (await desk.cells('second')).flat().slice(1).map(String),
  ]).toEqual([KILLS, all, all, all]);
  const { runs, document } = await history(desk);
  expect(runs.filter(({ status }) => status !== 'success' && status !== 'interrupted')).toEqual([]);
  const clocksOf = (isWanted) =>
    runs
      .filter(isWanted)
      .map(({ clock }) => clock)
      .sort();
  expect(clocksOf(({ job, kind }) => job === 'copy' && kind === 'full')).toEqual(
    clocksOf(({ job, status }) => job === 'load' && status === 'success'),
  );
  const slots = clocksOf(({ job, kind }) => job === 'load' && kind === 'full');
  const missed = document.missed.reduce((sum, { count }) => sum + count, 0);
  expect([new Set(slots).size, slots.length + missed]).toEqual([slots.length, hours]);
  expect(readdirSync(desk.folder)).toEqual(['book.xlsx', 'first.csv', 'second.csv', 'source.csv']);
});
