import { TestRunner } from 'vitest';

const LACKS = {
  signals: 'Windows has no signals: one that is sent ends the process at once',
  'owner files': 'on Windows a lock tells that a workbook is open, and an owner file does not',
  modes: 'Windows has no file modes',
  links: 'Windows lets only some users make symbolic links',
  programs: 'it runs programs that Windows does not have',
};

/** On Windows, skips the rest of the running test, and says why. */
export function needsPosix(what: keyof typeof LACKS): void {
  if (process.platform === 'win32') TestRunner.getCurrentTest().context.skip(LACKS[what]);
}
