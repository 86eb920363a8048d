// Loaded into the companion, to tell its parent what it has used so far.
const { isMainThread } = require('node:worker_threads');

if (isMainThread) {
  process.on('message', () => {
    const { user, system } = process.cpuUsage();
    process.send({ cpuMs: (user + system) / 1000, megabytes: process.memoryUsage.rss() / 2 ** 20, time: Date.now() });
  });
  process.channel.unref();
}
