import { homedir } from 'node:os';
import { join } from 'node:path';
import type { LoginItem } from './login';
import { runTo, succeeds } from './system-program';

const UNIT = 'run-workbook.service';

const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;

export const systemdUnit = (): LoginItem => ({
  name: 'systemd',
  file: join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd', 'user', UNIT),
  log: `journalctl --user -u ${UNIT}`,
  // Variables are filled into the arguments, and not into the program's own path.
  text: ([program = '', ...args], home) => `[Unit]
Description=run-workbook companion

[Service]
ExecStart=${[program, ...args.map((each) => each.replace(/\$/g, '$&$&'))].map(quoted).join(' ')}
Environment=${quoted(`RUN_WORKBOOK_HOME=${home}`)}
Restart=always
RestartSec=10

[Install]
WantedBy=default.target
`,
  load() {
    for (const args of [['daemon-reload'], ['enable', UNIT], ['restart', UNIT]])
      runTo('start the companion at login', 'systemctl', '--user', ...args);
  },
  unload: () => void succeeds('systemctl', '--user', 'disable', '--now', UNIT),
});
