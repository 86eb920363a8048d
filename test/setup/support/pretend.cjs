// Preloaded into the command, to show it the computer that PRETEND describes.
const Module = require('node:module');

const { platform, node, daysAhead = 0, brokenModule } = JSON.parse(process.env.PRETEND);

if (process.argv.includes('doctor')) {
  // It picks its binary by platform, so it loads before it changes.
  require('@duckdb/node-bindings');
}
// It would look for the temporary folder as the other system does.
require('node:os');
Object.defineProperty(process, 'platform', { value: platform });
if (node) Object.defineProperty(process.versions, 'node', { value: node });

const RealDate = Date;
const now = () => RealDate.now() + daysAhead * 86_400_000;
if (daysAhead)
  globalThis.Date = new Proxy(RealDate, {
    construct: (_, args) => new RealDate(...(args.length > 0 ? args : [now()])),
    get: (_, key) => (key === 'now' ? now : RealDate[key]),
  });

const realRequire = Module.prototype.require;
Module.prototype.require = function (name) {
  if (name === brokenModule) throw new Error('invalid ELF header\nand more');
  return realRequire.call(this, name);
};
