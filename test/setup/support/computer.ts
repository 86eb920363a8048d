import { X509Certificate } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { preloading } from '../../support/command';
import { Desk } from '../../support/desk';
import { needsPosix } from '../../support/posix';

const PROGRAMS = {
  win32: ['certutil.exe', 'reg.exe', 'schtasks.exe'],
  darwin: ['security', 'launchctl'],
  linux: ['certutil', 'systemctl'],
};

/** A pretended computer. Its PATH and System32 hold only stand-ins, so no real trust store is within reach. */
export class Computer extends Desk {
  user = join(this.root, 'user');
  system = join(this.root, 'system');
  bin = join(this.root, 'System32');
  excelContainer = join(this.user, 'Library/Containers/com.microsoft.Excel');
  // A name that a shell, or a console's code page, would mangle.
  home = join(this.root, `José's $data & more`);

  constructor(readonly platform) {
    needsPosix('programs');
    super();
    for (const folder of [this.bin, this.user, join(this.system, 'trusted'), join(this.system, 'registry')])
      mkdirSync(folder, { recursive: true });
    if (platform === 'darwin') mkdirSync(this.excelContainer, { recursive: true });
    for (const name of PROGRAMS[platform]) symlinkSync(join(import.meta.dirname, 'stand-in.sh'), join(this.bin, name));
    this.env = {
      PATH: this.bin,
      SystemRoot: this.root,
      HOME: this.user,
      SYSTEM: this.system,
      NODE_OPTIONS: preloading(join(import.meta.dirname, 'pretend.cjs')),
    };
    this.pretend({});
  }

  pretend(facts) {
    this.env.PRETEND = JSON.stringify({ platform: this.platform, ...facts });
  }

  /** Makes every system program fail when it gets this argument. */
  refuse(argument) {
    this.env.REFUSE = argument;
  }

  async install(...args) {
    const { code, stdout, stderr } = await this.command('install', ...args);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return stdout;
  }

  file(name) {
    return join(this.home, name);
  }

  read(name) {
    return readFileSync(this.file(name), 'utf8');
  }

  certificate(name) {
    return new X509Certificate(this.read(`certificate/${name}.crt`));
  }

  get thumbprint() {
    return this.certificate('ca').fingerprint.replaceAll(':', '');
  }

  get trusted() {
    return readdirSync(join(this.system, 'trusted'));
  }

  get registry() {
    return readdirSync(join(this.system, 'registry'));
  }

  get calls() {
    const log = join(this.system, 'calls');
    const lines = existsSync(log) ? readFileSync(log, 'utf8').trimEnd().split('\n') : [];
    return lines.map((line) => line.split('\t'));
  }
}
