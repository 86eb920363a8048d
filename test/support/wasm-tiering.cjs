// Optimising the sandbox's engine costs far more than the tests' short scripts gain by it.
if (!require('node:worker_threads').isMainThread)
  require('node:v8').setFlagsFromString('--wasm-tiering-budget=500000000');
