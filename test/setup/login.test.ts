import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DOMParser } from '@xmldom/xmldom';
import { expect, test } from 'vitest';
import { COMMAND } from '../support/desk';
import { Computer } from './support/computer';

const callsOf = (computer, program) =>
  computer.calls.filter(([name]) => name === program).map(([, ...args]) => args.join(' '));
const textsIn = (xml, name) =>
  [...new DOMParser().parseFromString(xml, 'text/xml').getElementsByTagName(name)].map((each) => each.textContent);

test('on Linux a user unit starts the companion, doctor sees when it leads elsewhere, and uninstall removes it', async () => {
  const computer = new Computer('linux');
  const unit = join(computer.user, '.config/systemd/user/run-workbook.service');
  computer.refuse('enable');
  expect([(await computer.command('install', '--at-login')).code, existsSync(unit)]).toEqual([2, false]);
  computer.refuse('nothing');
  await computer.install('--at-login');
  const text = readFileSync(unit, 'utf8');
  expect(text).toContain(
    `ExecStart="${process.execPath}" "${COMMAND}" "serve"\nEnvironment="RUN_WORKBOOK_HOME=${computer.home}"`,
  );
  writeFileSync(unit, text.replace(process.execPath, '/old/node'));
  expect((await computer.command('doctor')).stdout).toMatch(/fault +At login .*starts another Node/);
  await computer.install();
  expect(readFileSync(unit, 'utf8')).toBe(text);
  await computer.command('uninstall');
  expect([existsSync(unit), callsOf(computer, 'systemctl').slice(-3)]).toEqual([
    false,
    ['enable', 'restart', 'disable --now'].map((verb) => `--user ${verb} run-workbook.service`),
  ]);
});

test('on a Mac a launch agent does', async () => {
  const computer = new Computer('darwin');
  const agent = join(computer.user, 'Library/LaunchAgents/run-workbook.companion.plist');
  await computer.install('--at-login');
  expect(textsIn(readFileSync(agent, 'utf8'), 'string').slice(1, 6)).toEqual([
    process.execPath,
    COMMAND,
    'serve',
    computer.home,
    expect.stringContaining('/opt/homebrew/bin:'),
  ]);
  expect(readFileSync(agent, 'utf8')).toContain('<key>MaterializeDatalessFiles</key><true/>');
  await computer.command('uninstall');
  expect([existsSync(agent), callsOf(computer, 'launchctl').map((call) => call.split(' ')[0])]).toEqual([
    false,
    ['bootout', 'bootstrap', 'bootout'],
  ]);
});

test('on Windows a task does, with a file that gives Node the data folder', async () => {
  const computer = new Computer('win32');
  await computer.install('--at-login');
  const task = readFileSync(join(computer.system, 'task.xml'), 'utf16le').slice(1);
  const option = `--env-file=${computer.file('login.env')}`;
  expect(textsIn(task, 'Arguments')).toEqual([`--headless "${process.execPath}" "${option}" "${COMMAND}" "serve"`]);
  expect(
    execFileSync(process.execPath, [option, '-p', 'process.env.RUN_WORKBOOK_HOME'], { env: {} }).toString().trim(),
  ).toBe(computer.home);
  await computer.command('uninstall');
  expect(callsOf(computer, 'schtasks.exe').map((call) => call.split(' ')[0])).toEqual([
    '/End',
    '/Create',
    '/Run',
    '/End',
    '/Delete',
  ]);
});
