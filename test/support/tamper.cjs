// Preloaded into the command, to do to it what TAMPER describes.
const fs = require('node:fs');
const { basename, dirname } = require('node:path');

const { killAt, clockFile, windowsLock, scanner } = JSON.parse(process.env.TAMPER);
const { renameSync, openSync, rmSync } = fs;

if (killAt)
  fs.renameSync = (from, to) => {
    const isMeant = basename(to) === killAt.file;
    if (!isMeant || killAt.moment === 'after') renameSync(from, to);
    if (isMeant) process.kill(process.pid, 'SIGKILL');
  };

if (windowsLock || scanner) {
  // It picks its binary by platform, so it loads before it changes.
  require('@duckdb/node-bindings');
  Object.defineProperty(process, 'platform', { value: 'win32' });
}

const refuse = (code) => {
  throw Object.assign(new Error(code), { code });
};

if (windowsLock) {
  const isLocked = (path) => basename(String(path)) === windowsLock;
  fs.renameSync = (from, to) => (isLocked(to) ? refuse('EPERM') : renameSync(from, to));
  fs.openSync = (path, flags, ...rest) =>
    flags === 'r+' && isLocked(path) ? refuse('EBUSY') : openSync(path, flags, ...rest);
}

// A virus scanner has each file open at the first two tries to rename it, and keeps the folders of dead processes.
if (scanner) {
  const tries = new Map();
  fs.renameSync = (from, to) => {
    tries.set(from, (tries.get(from) ?? 0) + 1);
    return tries.get(from) > 2 ? renameSync(from, to) : refuse(tries.get(from) === 1 ? 'EBUSY' : 'EPERM');
  };
  fs.rmSync = (path, options) => (basename(dirname(path)) === 'scratch' ? refuse('EPERM') : rmSync(path, options));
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
