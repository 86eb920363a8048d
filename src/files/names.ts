import { win32 } from 'node:path';

const DEVICE = /^(con|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\.|$)/i;

/**
 * Why Windows cannot have a file at this whole path. Node gets round its checks, and would make a file that Explorer
 * cannot open or delete, or with a colon a hidden stream in another file.
 */
export function flawOnWindows(path: string): string | undefined {
  for (const name of path.slice(win32.parse(path).root.length).split(/[\\/]/)) {
    const [character] = /[<>:"|?*]/.exec(name) ?? [];
    if (character) return `Windows allows no ${character} in a name. Leave it out.`;
    if ([...name].some((each) => each < ' ')) return 'Windows allows no tab or line break in a name. Leave it out.';
    if (/[. ]$/.test(name)) return `Windows allows no dot or space at the end of "${name}". Leave it out.`;
    if (DEVICE.test(name)) return `Windows keeps the name ${name} for a device. Choose another.`;
  }
  return undefined;
}

/** It starts with a drive or a share, which other systems would take for a folder's name. */
export const isWindowsPath = (written: string): boolean => /^([a-z]:[\\/]|\\\\[^\\/]+\\)/i.test(written);
