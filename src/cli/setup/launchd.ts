import { homedir } from 'node:os';
import { join } from 'node:path';
import { type LoginItem, xmlText } from './login';
import { runTo, succeeds } from './system-program';

const LABEL = 'run-workbook.companion';

/** launchd's own lacks the folders where Python and R are installed. */
const PATH = '/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin';

export function launchAgent(): LoginItem {
  const file = join(homedir(), 'Library', 'LaunchAgents', `${LABEL}.plist`);
  const log = join(homedir(), 'Library', 'Logs', 'run-workbook.log');
  const domain = `gui/${process.getuid?.()}`;
  const string = (text: string) => `<string>${xmlText(text)}</string>`;
  const unload = () => void succeeds('launchctl', 'bootout', domain, file);
  return {
    name: 'launchd',
    file,
    log,
    // Without MaterializeDatalessFiles, an agent cannot read what OneDrive or iCloud keeps only online.
    text: (command, home) => `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${string(LABEL)}
  <key>ProgramArguments</key><array>${command.map(string).join('')}</array>
  <key>EnvironmentVariables</key><dict><key>RUN_WORKBOOK_HOME</key>${string(home)}<key>PATH</key>${string(PATH)}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>MaterializeDatalessFiles</key><true/>
  <key>StandardOutPath</key>${string(log)}
  <key>StandardErrorPath</key>${string(log)}
</dict>
</plist>
`,
    load() {
      unload();
      runTo('start the companion at login', 'launchctl', 'bootstrap', domain, file);
    },
    unload,
  };
}
