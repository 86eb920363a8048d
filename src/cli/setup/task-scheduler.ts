import { readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { discard } from '../../files/folders';
import { SYSTEM_FOLDER } from '../../files/system-folder';
import { homeFolder } from '../../store/home';
import { type LoginItem, xmlText } from './login';
import { runTo, succeeds } from './system-program';

/** A task cannot set variables, so Node reads them from this file. */
const environmentFile = (home: string): string => join(home, 'login.env');

export function scheduledTask(): LoginItem {
  const schtasks = join(SYSTEM_FOLDER, 'schtasks.exe');
  const { username } = userInfo();
  const user = xmlText(process.env.USERDOMAIN ? `${process.env.USERDOMAIN}\\${username}` : username);
  // All of a computer's users share one list of tasks.
  const task = ['/TN', `run-workbook ${username}`];
  const file = join(homeFolder(), 'login-task.xml');
  return {
    name: 'Task Scheduler',
    file,
    // The repetition starts it again if it has ended. By default a task stops on battery, and after three days.
    text: (
      [node = '', ...args],
      home,
    ) => `<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <LogonTrigger><Repetition><Interval>PT5M</Interval></Repetition><UserId>${user}</UserId></LogonTrigger>
  </Triggers>
  <Principals>
    <Principal id="user"><UserId>${user}</UserId><LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions Context="user">
    <Exec>
      <Command>${xmlText(join(SYSTEM_FOLDER, 'conhost.exe'))}</Command>
      <Arguments>--headless ${xmlText([node, `--env-file=${environmentFile(home)}`, ...args].map((each) => `"${each}"`).join(' '))}</Arguments>
    </Exec>
  </Actions>
</Task>
`,
    load(home) {
      writeFileSync(environmentFile(home), `RUN_WORKBOOK_HOME=\`${home}\`\n`);
      const wide = `${file}.utf16`;
      writeFileSync(wide, `\ufeff<?xml version="1.0" encoding="UTF-16"?>\n${readFileSync(file, 'utf8')}`, 'utf16le');
      try {
        succeeds(schtasks, '/End', ...task);
        runTo('start the companion at login', schtasks, '/Create', ...task, '/XML', wide, '/F');
        runTo('start the companion', schtasks, '/Run', ...task);
      } finally {
        discard(wide);
      }
    },
    unload() {
      succeeds(schtasks, '/End', ...task);
      succeeds(schtasks, '/Delete', ...task, '/F');
      discard(environmentFile(homeFolder()));
    },
  };
}
