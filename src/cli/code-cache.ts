import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import Module from 'node:module';
import { basename, dirname, join } from 'node:path';
import { Script } from 'node:vm';
import envPaths from 'env-paths';
import { discard } from '../files/folders';

/** Webpack's hash of the build. */
declare const __webpack_hash__: string;

/** Not in the temporary folder, where other users could put code. */
const BUILDS = join(
  process.env.NODE_COMPILE_CACHE ?? envPaths('run-workbook', { suffix: '' }).cache,
  'run-workbook-code',
);

type Compile = (this: Module, source: string, filename: string, ...rest: unknown[]) => unknown;

function read(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

function save(folder: string, scripts: Map<string, Script>): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const [path, script] of scripts) {
      writeFileSync(`${path}.${process.pid}`, script.createCachedData());
      renameSync(`${path}.${process.pid}`, path);
    }
    for (const build of readdirSync(BUILDS)) if (build !== basename(folder)) discard(join(BUILDS, build));
  } catch {
    // Without a cache, the command only starts more slowly.
  }
}

/**
 * Keeps what V8 has compiled by the time that `command` first succeeds, for its later starts.
 * Node's own cache is taken before the code runs, so it lacks nearly all functions and saves a third as much.
 */
export function cacheCompiledCode(command: string): void {
  if (process.env.NODE_DISABLE_COMPILE_CACHE) return;
  const folder = join(BUILDS, __webpack_hash__);
  const unsaved = new Map<string, Script>();
  const loader = Module.prototype as unknown as { _compile: Compile };
  const compile = loader._compile;
  loader._compile = function (source, filename, ...rest) {
    if (dirname(filename) !== __dirname) return compile.call(this, source, filename, ...rest);
    const path = join(folder, `${command}-${process.version}-${basename(filename)}`);
    const cachedData = read(path);
    const script = new Script(Module.wrap(source), { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) unsaved.set(path, script);
    return script.runInThisContext()(this.exports, Module.createRequire(filename), this, filename, dirname(filename));
  };
  process.on('exit', (code) => code === 0 && unsaved.size > 0 && save(folder, unsaved));
}
