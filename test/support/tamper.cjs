// Preloaded into the command, to do to it what TAMPER describes.
const fs = require('node:fs');
const { basename } = require('node:path');

const { killAt, clockFile, windowsLock } = JSON.parse(process.env.TAMPER);
const { renameSync, openSync } = fs;

if (killAt)
  fs.renameSync = (from, to) => {
    const isMeant = basename(to) === killAt.file;
    if (!isMeant || killAt.moment === 'after') renameSync(from, to);
    if (isMeant) process.kill(process.pid, 'SIGKILL');
  };

if (windowsLock) {
  // It picks its binary by platform, so it loads before it changes.
  require('@duckdb/node-bindings');
  Object.defineProperty(process, 'platform', { value: 'win32' });
  const refuse = (path, code) => {
    if (basename(String(path)) === windowsLock) throw Object.assign(new Error(code), { code });
  };
  fs.renameSync = (from, to) => refuse(to, 'EPERM') ?? renameSync(from, to);
  fs.openSync = (path, flags, ...rest) =>
    (flags === 'r+' ? refuse(path, 'EBUSY') : undefined) ?? openSync(path, flags, ...rest);
}

// The wall clock is ahead by what the file says. Timers run on as they do through sleep.
if (clockFile) {
  const RealDate = Date;
  const now = () => RealDate.now() + Number(fs.readFileSync(clockFile, 'utf8'));
  globalThis.Date = new Proxy(RealDate, {
    construct: (_, args) => new RealDate(...(args.length > 0 ? args : [now()])),
    get: (_, key) => (key === 'now' ? now : RealDate[key]),
  });
}
