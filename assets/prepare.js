// npm runs this to build the package, after `npm ci`, before `npm pack`, and when it is installed from a git URL.
import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const WEBPACK = join('node_modules', 'webpack', 'bin', 'webpack.js');
const node = (args) => execFileSync(process.execPath, args, { stdio: 'inherit' });

/**
 * For `npm install --global git+…`, npm means to install the clone's tools. It passes --global on, so it installs none,
 * and instead links the package's place to the clone, which it then deletes.
 */
function mendGlobalInstall() {
  const { npm_execpath: npm, npm_config_global_prefix: prefix } = process.env;
  const place = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'run-workbook');
  const isFromGit = process.env._PACOTE_NO_PREPARE_ !== undefined;
  if (
    isFromGit &&
    lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink() &&
    realpathSync(place) === realpathSync('.')
  ) {
    unlinkSync(place);
    mkdirSync(place);
  }
  node([npm, 'ci', '--global=false', '--location=project', '--prefix=.', '--include=dev', '--ignore-scripts']);
}

if (!existsSync(WEBPACK)) mendGlobalInstall();
node([WEBPACK]);
