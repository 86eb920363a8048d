import { statSync } from 'node:fs';
import { join } from 'node:path';
import { findFiles, isSameFile, type LocalFile, localFile } from '../files/find';
import { refuseIfTaken } from '../files/move';
import { Fault } from '../model/problems';
import type { StepContext } from './context';

/** Where files are moved from or to. */
export interface End<File extends { label: string }> {
  /** The files that it names. `missed` have arrived or changed since the run read them. */
  find(): Promise<{ files: File[]; missed: File[] }>;
  /** Undefined if there is nothing of that name. */
  isFolder(): Promise<boolean | undefined>;
  /** Itself, or with a name, that file in it. Throws if there is one already. */
  vacancy(name?: string): Promise<File>;
}

export function localEnd(written: string, { folder, files, workbooks }: StepContext): End<LocalFile> {
  return {
    async find() {
      const found = await findFiles(written, folder);
      if ((await Promise.all(found.map((file) => isSameFile(file, workbooks.own)))).includes(true))
        throw new Fault(
          'this would move the very workbook that is being run. Narrow the pattern, or keep the files in a folder of their own.',
        );
      const missed = await files.missed();
      return { files: found, missed: found.filter(({ path }) => missed.has(path)) };
    },
    isFolder: async () => statSync(localFile(written, folder).path, { throwIfNoEntry: false })?.isDirectory(),
    async vacancy(name) {
      const place = localFile(written, folder);
      const target = name === undefined ? place : localFile(join(place.path, name), folder);
      refuseIfTaken(target);
      return target;
    },
  };
}
