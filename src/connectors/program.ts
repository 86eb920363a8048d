import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../files/errors';
import { SYSTEM_FOLDER } from '../files/system-folder';
import { Fault, messageOf } from '../model/problems';
import { beforeDying } from '../threads/dying';
import type { Site } from './connections';

const IS_WINDOWS = process.platform === 'win32';

/** What a program needs in order to start, find its libraries and speak the user's language. None is a secret. */
const ORDINARY =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|LANG|LANGUAGE|LC_\w+|(DY)?LD_LIBRARY_PATH|SSL_CERT_(FILE|DIR)|VIRTUAL_ENV|CONDA_PREFIX|PYTHON(PATH|HOME)|PYENV_(ROOT|VERSION)|R_(HOME|LIBS\w*)|JAVA_HOME|PATHEXT|SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|TE?MP|USER(PROFILE|NAME|DOMAIN)|HOME(DRIVE|PATH)|(LOCAL)?APPDATA|(COMMON)?PROGRAM(DATA|FILES.*|W6432)|ALLUSERSPROFILE|COMPUTERNAME|PROCESSOR_ARCHITECTURE|NUMBER_OF_PROCESSORS|PSMODULEPATH)$/i;

/** A job's variable never takes the place of one of the system's, which on Windows differ from it only in case. */
export function environmentFor(
  { environment, clock }: Site,
  variables: Map<string, string>,
  named: Map<string, string>,
) {
  const byName = (entries: Iterable<[string, string | undefined]>) =>
    [...entries].map((entry) => [IS_WINDOWS ? entry[0].toUpperCase() : entry[0], entry] as const);
  const usual = { PYTHONUTF8: '1', ...(!IS_WINDOWS && { TZ: clock.zone.name }) };
  const ordinary = Object.entries(environment).filter(([name]) => ORDINARY.test(name));
  return Object.fromEntries(new Map([Object.entries(usual), variables, ordinary, named].flatMap(byName)).values());
}

function killAll(child: ChildProcess): void {
  const { pid } = child;
  if (pid === undefined) return;
  try {
    if (!IS_WINDOWS) process.kill(-pid, 'SIGKILL');
    // Once it has ended, Windows may give its id to another.
    else if (child.exitCode === null) {
      spawnSync(join(SYSTEM_FOLDER, 'taskkill.exe'), ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
      // A policy may forbid taskkill.
      child.kill();
    }
  } catch {
    // They have all ended.
  }
}

const NOT_A_PROGRAM = 'it may not be run. Put the program that runs it first, as in python clean.py.';
const TOO_LONG = "its arguments or the job's variables are too long. Hand it long values as rows, with from.";

const CANNOT_START: Record<string, string> = {
  ENOENT: `it was not found. Install it, or give its path; one in the workbook's folder starts with ./.${
    IS_WINDOWS ? ' If it is a .cmd or .bat file, write cmd /c before it.' : ''
  }`,
  EACCES: NOT_A_PROGRAM,
  ENOEXEC: NOT_A_PROGRAM,
  EFTYPE: NOT_A_PROGRAM,
  EINVAL: 'Windows runs it only through a shell. Write cmd /c before it, and pass values in the environment.',
  E2BIG: TOO_LONG,
  ENAMETOOLONG: TOO_LONG,
  ERR_INVALID_ARG_VALUE: 'it is blank, or a value holds a NUL character.',
};

export interface Launch {
  words: string[];
  folder: string;
  environment: NodeJS.ProcessEnv;
  /** The files of its standard input and output. */
  input: string | undefined;
  output: string;
  onMessage(line: string): void;
}

function start({ words: [program = '', ...words], folder, environment, input, output }: Launch): ChildProcess {
  const files = [input === undefined ? 'ignore' : openSync(input, 'r'), openSync(output, 'w')] as const;
  try {
    // In a group of its own, so that all it starts can be ended with it.
    return spawn(program, words, {
      cwd: folder,
      env: environment,
      stdio: [...files, 'pipe'],
      detached: !IS_WINDOWS,
      windowsHide: true,
    });
  } finally {
    for (const file of files) if (file !== 'ignore') closeSync(file);
  }
}

/** Gives its exit code, or the signal that ended it. */
export async function runProgram(launch: Launch, signal: AbortSignal): Promise<number | string> {
  signal.throwIfAborted();
  let kill = () => {};
  try {
    const child = start(launch);
    kill = () => killAll(child);
    signal.addEventListener('abort', kill);
    beforeDying.add(kill);
    const closed = new Promise((resolve) => child.on('close', resolve));
    createInterface(child.stderr as Readable).on('line', launch.onMessage);
    const ending = await new Promise<number | string>((resolve, reject) =>
      child.on('error', reject).on('exit', (code, name) => resolve(code ?? String(name))),
    );
    // Something that it has left running may hold the pipe open.
    await Promise.race([closed, sleep(500, null, { ref: false })]);
    child.stderr?.destroy();
    return ending;
  } catch (error) {
    throw new Fault(`cannot start ${launch.words[0]}: ${CANNOT_START[codeOf(error) ?? ''] ?? messageOf(error)}`);
  } finally {
    signal.removeEventListener('abort', kill);
    beforeDying.delete(kill);
  }
}
