// npm runs this to build the package, after `npm ci`, before `npm pack`, and when it is installed from a git URL.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const WEBPACK = join('node_modules', 'webpack', 'bin', 'webpack.js');
const node = (args) => execFileSync(process.execPath, args, { stdio: 'inherit' });

/**
 * Before a global install from git, npm means to install the clone's tools. It passes --global on, so it installs none.
 * Instead it replaces the package's place, with the dependencies that it has put there, by a link to the doomed clone.
 */
function placeTakenByLink() {
  const folder = process.platform === 'win32' ? '' : 'lib';
  const place = join(process.env.npm_config_global_prefix ?? '', folder, 'node_modules', 'run-workbook');
  const isFromGit = process.env._PACOTE_NO_PREPARE_ !== undefined;
  return isFromGit && existsSync(place) && realpathSync(place) === realpathSync('.') ? place : undefined;
}

function copyDependenciesTo(place) {
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  for (const [path, { dev }] of Object.entries(packages))
    if (path && !dev && existsSync(path)) cpSync(path, join(place, path), { recursive: true });
}

const place = placeTakenByLink();
if (place) {
  unlinkSync(place);
  mkdirSync(place);
}
const HERE = ['--global=false', '--location=project', '--prefix=.'];
if (!existsSync(WEBPACK)) node([process.env.npm_execpath, 'ci', ...HERE, '--include=dev', '--ignore-scripts']);
if (place) copyDependenciesTo(place);
node([WEBPACK]);
