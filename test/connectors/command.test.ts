import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { deskWith, sql, step, variable } from '../support/desk';
import { needsPosix } from '../support/posix';
import { errorsOf, goingOn, logsOf } from '../support/steps';
import { needs } from './support/servers';
import { HOSTILE, saved, savedRows } from './support/sql-suite';

const command = (name, code, more = {}) => step(name, 'command', { code, ...more });

const SCRIPTS = {
  'rows.py': `import csv, sys
out = csv.writer(sys.stdout)
out.writerow(['code', 'text', 'twice'])
for row in csv.DictReader(sys.stdin):
    out.writerow([row['code'], row['text'][::-1], int(row['n']) * 2])
print('done', file=sys.stderr)`,
  'tell me.py': `import json, os, sys
json.dump([{'words': sys.argv[1:], 'env': dict(os.environ)}], sys.stdout)`,
  'fail.py': "import os\nraise ValueError('no such key: ' + os.environ['API_TOKEN'])",
  'family.py': `import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])
open('pids.tmp', 'w').write(f'{os.getpid()},{child.pid}')
os.rename('pids.tmp', 'pids')
time.sleep(60)`,
};

const alive = (desk) =>
  spawnSync('ps', ['-o', 'stat=', '-p', desk.text('pids')], { encoding: 'utf8' }).stdout.replace(/Z.*|\s/g, '');

test('a script gets rows, whole arguments and only its own environment, and gives rows', async (context) => {
  needsPosix('programs');
  needs(context, 'python3', 'apt install python3');
  const hostile = `$(touch owned) ; ${HOSTILE.slice(0, 7).join(' ')}`;
  const desk = await deskWith(
    {
      Steps: goingOn([
        sql('given', "from (values ('00123', 'é,\"x\"', 1), ('7', '=1+1', 2), ('Total', 'a', 3)) t(code, text, n)"),
        command('rows', 'python3 rows.py', { from: '${step_given}' }),
        command('told', 'python3 "tell me.py" ${hostile} --at={!system.TODAY} ${regions} C:\\x ""', {
          details: 'format: json\nenv: API_TOKEN, NOTE=is ${n}',
        }),
        command('fails', 'python3 fail.py', { details: 'env: API_TOKEN' }),
        command('absent', 'no-such-program'),
        command('chatty', 'python3 -c "print(1); print(2, 3, sep=\',\')"', { details: 'format: text' }),
        command('lone', 'python3 -c "print(42)"'),
        ...saved('rows', 'told', 'chatty'),
      ]),
      Variables: [
        ...[variable('hostile', hostile), variable('n', 5), variable('regions', 'North, South', { type: 'list' })],
        variable('db_password', '{!env.DB_PASSWORD}'),
      ],
    },
    SCRIPTS,
  );
  desk.env = { API_TOKEN: 't0ken-value', DB_PASSWORD: 'kept-back', OTHER: 'unasked', TZ: 'Asia/Tokyo' };
  const ended = await desk.run('--at', '2027-01-04');
  expect([errorsOf(ended), logsOf(ended).rows]).toEqual([
    {
      fails: 'python3 ended with code 1: ValueError: no such key: ********',
      absent: expect.stringMatching(/^cannot start no-such-program: it was not found/),
    },
    ['done'],
  ]);
  expect([...savedRows(desk, 'rows'), ...savedRows(desk, 'chatty')]).toEqual([
    { code: '00123', text: '"x",é', twice: 2 },
    { code: '7', text: '1+1=', twice: 4 },
    { code: 'Total', text: 'a', twice: 6 },
    { value: '1\n2,3\n' },
  ]);
  expect(logsOf(ended).lone).toEqual([expect.stringContaining('If it is a value, set format: text.')]);
  const [{ words, env }] = savedRows(desk, 'told');
  expect(words).toEqual([hostile, '--at=2027-01-04', 'North', 'South', 'C:\\x', '']);
  expect(env).toMatchObject({
    hostile,
    n: '5',
    regions: '["North","South"]',
    API_TOKEN: 't0ken-value',
    NOTE: 'is 5',
    TZ: 'Asia/Tokyo',
  });
  expect([JSON.stringify(env).match(/kept-back|unasked|RUN_WORKBOOK/), existsSync(desk.path('owned'))]).toEqual([
    null,
    false,
  ]);
});

test('a timeout or a cancel ends its children too, and one that was cancelled is in doubt', async (context) => {
  needsPosix('programs');
  needs(context, 'python3', 'apt install python3');
  const desk = await deskWith([command('slow', 'python3 family.py')], SCRIPTS);
  const { child, ended } = desk.start('book.xlsx');
  await vi.waitFor(() => expect(alive(desk)).not.toBe(''), { timeout: 20_000 });
  child.kill('SIGINT');
  await ended;
  expect([alive(desk), (await desk.run('--resume')).problems]).toEqual([
    '',
    [expect.stringContaining('may or may not have had its effect')],
  ]);

  const before = desk.text('pids');
  await desk.book({ Steps: [command('slow', 'python3 family.py', { timeout: '2s' })] });
  expect(errorsOf(await desk.run())).toEqual({ slow: 'it took longer than its timeout of 2 s, and was stopped.' });
  expect([desk.text('pids') === before, alive(desk)]).toEqual([false, '']);
});
