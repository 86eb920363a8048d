import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Fault } from '../model/problems';
import { unlessMissing, withFile } from './errors';
import type { LocalFile } from './find';
import { discard } from './folders';
import { replaceFile } from './replace';

/** Puts the files, given by name, beside a workbook and then saves that. It overwrites none, and leaves none if saving fails. */
export async function addBeside(
  workbook: LocalFile,
  files: Record<string, string>,
  save: () => Promise<void>,
): Promise<void> {
  const missing: (LocalFile & { text: string })[] = [];
  for (const [name, text] of Object.entries(files)) {
    const [path, label] = [join(dirname(workbook.path), name), join(dirname(workbook.label), name)];
    const found = await withFile('read', label, () => readFile(path, 'utf8').catch(unlessMissing));
    if (found === undefined) missing.push({ path, label, text });
    else if (found !== text)
      throw new Fault(
        `the example needs the name ${label}, which another file has. Rename that file, or the workbook.`,
      );
  }
  try {
    for (const file of missing) await replaceFile(file, [file.text]);
    await save();
  } catch (error) {
    for (const { path } of missing) discard(path);
    throw error;
  }
}
