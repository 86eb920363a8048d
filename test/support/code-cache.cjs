// Preloaded into the command, which the tests start some thousand times, so that V8 compiles its code only once.
// Node's own cache leaves out the functions that are compiled only when they first run, and saves far less.
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const Module = require('node:module');
const { basename, dirname, join } = require('node:path');
const { Script } = require('node:vm');

// Optimising the sandbox's engine costs far more than the tests' short scripts gain by it.
if (!require('node:worker_threads').isMainThread)
  require('node:v8').setFlagsFromString('--wasm-tiering-budget=500000000');

const FOLDER = join(__dirname, '../../node_modules/.cache/compiled');
const compile = Module.prototype._compile;

Module.prototype._compile = function (source, filename) {
  if (!basename(filename).startsWith('chunk-')) return compile.call(this, source, filename);
  const cache = join(FOLDER, basename(filename));
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(Module.wrap(source), { filename, cachedData });
  // Only now are the functions that have run compiled too.
  if (process.env.FILLS_CODE_CACHE) process.on('exit', () => writeFileSync(cache, script.createCachedData()));
  const wrapper = script.runInThisContext();
  return wrapper.call(this.exports, this.exports, Module.createRequire(filename), this, filename, dirname(filename));
};
