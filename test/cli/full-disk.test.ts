import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { append, linesOf } from '../jobs/support';
import { scheduled } from '../schedules/support';
import { COMMAND, deskWith, sql, step, variable } from '../support/desk';

const PRIVATE_MOUNTS = ['--user', '--map-root-user', '--mount'];
const canMount = spawnSync('unshare', [...PRIVATE_MOUNTS, 'mount', '-t', 'tmpfs', 'tmpfs', '/mnt']).status === 0;

/** Runs a copy of the desk's files on a disk of 512 KB that only this run can see, and copies back what is left there. */
function runOnSmallDisk(desk, { withState }) {
  const script = `
    mkdir ../small && mount -t tmpfs -o size=512k tmpfs ../small && cp * ../small
    ${withState ? 'export RUN_WORKBOOK_HOME=../small/state' : ''}
    "$0" "$1" ../small/book.xlsx; code=$?
    rm -rf ../small/state; cp -r ../small after; exit $code`;
  const env = { ...process.env, RUN_WORKBOOK_HOME: desk.home };
  return spawnSync('unshare', [...PRIVATE_MOUNTS, 'sh', '-c', script, process.execPath, COMMAND], {
    cwd: desk.folder,
    env,
    encoding: 'utf8',
  });
}

test.for([
  ['a sheet', step('out', 'write_sheet', { from: '${step_rows}', to: 'Report' }), false],
  ['a file', step('out', 'write_file', { from: '${step_rows}', to: 'old.csv' }), false],
  [
    'a sheet, with the history on that disk too',
    step('out', 'write_sheet', { from: '${step_rows}', to: 'Report' }),
    true,
  ],
])(
  'a full disk while writing %s gives one message and leaves every file as it was',
  async ([, write, withState], { skip }) => {
    if (!canMount) skip('needs Linux, and the right to make a private mount');
    const desk = await deskWith([sql('rows', 'select md5(range::varchar) as text from range(50000)'), write], {
      'old.csv': 'text\nold\n',
    });
    const { status, stderr } = runOnSmallDisk(desk, { withState });
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/^error Steps!E3: step "out": .*the disk is full( or failing)?\. Free some space.*\n$/),
    ]);
    expect(readdirSync(desk.path('after')).sort()).toEqual(['book.xlsx', 'old.csv']);
    for (const name of ['book.xlsx', 'old.csv'])
      expect(readFileSync(desk.path(`after/${name}`)).equals(desk.bytes(name))).toBe(true);
  },
);

test('a companion whose disk fills up, history and all, loses no slot and no row once there is room again', async ({
  skip,
}) => {
  if (!canMount) skip('needs Linux, and the right to make a private mount');
  const steps = [
    step('n', 'set_variable', { code: '${n} + 1' }),
    sql('row', 'select ${n} as n'),
    append('row', 'all.csv'),
    step('out', 'write_sheet', { from: '${step_row}', to: 'Report' }),
  ];
  const desk = await scheduled(
    { job: steps },
    [{ job: 'job', when: 'every second', catch_up: 'all' }],
    [variable('n', 0, { keep: 'success' })],
  );
  const script = `
    mkdir ../small && mount -t tmpfs -o size=8m tmpfs ../small && cp * ../small && cd ../small
    export RUN_WORKBOOK_HOME=state
    "$0" "$1" serve --port 0 book.xlsx >../log 2>&1 & companion=$!
    successes() { grep -c success ../log; }
    until [ "$(successes)" -ge 1 ]; do sleep 0.05; done
    cat /dev/zero >ballast 2>/dev/null
    until grep -q 'disk is full' ../log; do cat /dev/zero >>ballast 2>/dev/null; sleep 0.05; done
    sleep 1.5; before=$(successes); rm ballast
    until [ "$(successes)" -ge $((before + 3)) ]; do sleep 0.05; done
    kill $companion; wait $companion
    "$0" "$1" history book.xlsx --json >history.json; rm -r state; cp * ../work`;
  spawnSync('unshare', [...PRIVATE_MOUNTS, '--pid', '--kill-child', 'sh', '-c', script, process.execPath, COMMAND], {
    cwd: desk.folder,
    timeout: 40_000,
    killSignal: 'SIGKILL',
  });
  const log = desk.text('../log');
  expect(log).not.toContain('has a bug');
  const { runs, missed } = JSON.parse(desk.text('history.json'));
  const slots = runs.flatMap(({ kind, clock }) => (kind === 'full' ? Date.parse(clock) / 1000 : [])).sort();
  const counted = runs.filter(({ status }) => status === 'success').map((_, at) => String(at + 1));
  expect([missed, slots, runs.filter(({ status }) => status === 'running')], log).toEqual([
    [],
    slots.map((_, at) => slots[0] + at),
    [],
  ]);
  expect([linesOf(desk, 'all.csv'), await desk.cells('Report')]).toEqual([counted, [['n'], [counted.length]]]);
});
