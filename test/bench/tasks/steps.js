import assert from 'node:assert/strict';
import { copyFileSync, rmSync } from 'node:fs';
import { saveJob } from '../data.js';
import {
  at,
  compare,
  counted,
  measure,
  measureOurs,
  nodePeer,
  ours,
  prints,
  pythonPeer,
  report,
  scaled,
} from '../timing.js';

export async function steps() {
  const count = scaled(1000);
  const code = (number) => (number === 1 ? 'select 1 as n' : `select n + 1 as n from \${step_s${number - 1}}`);
  await saveJob([
    ...Array.from({ length: count }, (_, index) => [`s${index + 1}`, 'sql', { code: code(index + 1) }]),
    ['print', 'log', { code: `\${step_s${count}.n}` }],
  ]);
  compare(
    `A chain of ${counted(count)} tiny SQL steps, each result kept`,
    { ...ours('jobs.xlsx'), ...pythonPeer('Luigi with file targets', 'luigi', 'steps', String(count)) },
    prints(String(count)),
    () => rmSync(at('targets'), { recursive: true, force: true }),
  );
}

export function starter() {
  measureOurs('init', 'starter.xlsx');
  copyFileSync(at('starter.xlsx'), at('new.xlsx'));
  const reports = new Set();
  compare(
    'The starter job, on a new workbook with no history',
    {
      ...ours('starter.xlsx'),
      ...pythonPeer('pandas', 'pandas, openpyxl', 'starter', 'starter.xlsx', 'starter-orders.csv'),
    },
    () => assert.equal(reports.add(measure(...nodePeer('cells', 'starter.xlsx', 'Report').cells).printed).size, 1),
    () => {
      copyFileSync(at('new.xlsx'), at('starter.xlsx'));
      rmSync(at('home'), { recursive: true, force: true });
    },
  );
}

export async function loop() {
  await saveJob(
    [
      ['rows', 'sql', { code: 'from range(${rounds}) t(n)' }],
      ['each', 'for_each', { from: '${step_rows}' }],
      ['add', 'javascript', { code: 'etl.globals.total += {!row.n}; return { n: {!row.n} }', inside: 'each' }],
      ['print', 'log', { code: '${total}' }],
    ],
    { rounds: 0, total: 0 },
  );
  console.log('\nA loop with one script inside, run once');
  for (const rounds of [10_000, 100_000].map(scaled)) {
    const { seconds, megabytes, printed } = measureOurs('jobs.xlsx', '--var', `rounds=${rounds}`);
    prints(String((rounds * (rounds - 1)) / 2))(printed);
    report(`${counted(rounds)} rounds`, seconds, megabytes);
  }
}
