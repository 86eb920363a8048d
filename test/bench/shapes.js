import { rmSync } from 'node:fs';
import { saveJob } from './data.js';
import { at, counted, measureOurs, prints, scaled } from './timing.js';

export const numbers = (count) => Array.from({ length: count }, (_, index) => index);

export const made = (select, count) => ['rows', 'sql', { code: `select ${select} from range(${count}) t(n)` }];

/** A loop of `count` rounds with these steps inside. */
export const inRounds = (count, ...steps) => [
  made('n', count),
  ['each', 'for_each', { from: '${step_rows}' }],
  ...steps.map(([name, type, cells]) => [name, type, { ...cells, inside: 'each' }]),
];

export const isChosen = (name) => new RegExp(process.env.ONLY ?? '').test(name);

export const timing = (count, { seconds, megabytes }) =>
  `${counted(count).padStart(10)}: ${seconds.toFixed(2).padStart(6)} s ${megabytes.toFixed(0).padStart(5)} MB`;

/**
 * Ten times the input should take no more than ten times as long. Each kind has its smaller size, and gives steps
 * that end with `last`, which has `count` rows unless it says otherwise.
 */
export async function timeShapes(title, kinds) {
  console.log(`\n${title}, at one and at ten times their size, run once`);
  for (const [name, [size, prepare]] of Object.entries(kinds)) {
    if (!isChosen(name)) continue;
    const timings = [];
    for (const count of [size, size * 10].map(scaled)) {
      for (const file of ['out.xlsx', 'out.db', 'many', 'made']) rmSync(at(file), { recursive: true, force: true });
      const [steps, rows = count, variables] = await prepare(count);
      await saveJob(
        [
          ...steps,
          ['total', 'sql', { code: 'select count(*) as n from ${step_last}' }],
          ['print', 'log', { code: 'counted ${step_total.n}' }],
        ],
        variables,
      );
      const measured = measureOurs('jobs.xlsx', '--job', 'main');
      prints(`counted ${rows}`)(measured.printed);
      timings.push(timing(count, measured));
    }
    console.log(`  ${name.padEnd(40)}${timings.join('  ')}`);
  }
}
