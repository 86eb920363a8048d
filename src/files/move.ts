import { createReadStream, lstatSync, renameSync } from 'node:fs';
import { chmod, stat, unlink, utimes } from 'node:fs/promises';
import { Fault } from '../model/problems';
import { codeOf, fileFault, withFile } from './errors';
import type { LocalFile } from './find';
import { discard, makeFolderFor } from './folders';
import { heldByProgram, patiently } from './held';
import { replaceFile } from './replace';

export const taken = (label: string): Fault =>
  new Fault(
    `${label} already exists, and is left as it is. Put {!system.NOW} or {!system.RUN_ID} in the target's path.`,
  );

export function refuseIfTaken(target: LocalFile): void {
  if (lstatSync(target.path, { throwIfNoEntry: false })) throw taken(target.label);
}

/** Moves a file without overwriting another. `exclusively` keeps other runs from taking the name meanwhile. */
export function moveTo(source: LocalFile, target: LocalFile, exclusively: (work: () => void) => void): Promise<void> {
  const commit = (rename: () => void) =>
    exclusively(() => {
      refuseIfTaken(target);
      rename();
    });
  return withFile('write', target.label, async () => {
    await makeFolderFor(target);
    try {
      await patiently(() => commit(() => renameSync(source.path, target.path)));
    } catch (error) {
      if (codeOf(error) === 'EBUSY') throw heldByProgram(source);
      if (codeOf(error) !== 'EXDEV') throw fileFault(error, 'write', `${target.label} from ${source.label}`);
      await moveAcrossDisks(source, target, commit);
    }
  });
}

async function moveAcrossDisks(source: LocalFile, target: LocalFile, commit: (rename: () => void) => void) {
  const before = await stat(source.path);
  await replaceFile(target, bytesOf(source), undefined, commit);
  // Not every disk keeps these.
  await Promise.allSettled([chmod(target.path, before.mode), utimes(target.path, before.atime, before.mtime)]);
  const after = await stat(source.path);
  try {
    if (after.size !== before.size || after.mtimeMs !== before.mtimeMs)
      throw new Fault(`${source.label} is still being written, and is left where it is. Run again once it is whole.`);
    await withFile('write', source.label, () => patiently(() => unlink(source.path)));
  } catch (error) {
    // Left there, the copy would block the next attempt.
    discard(target.path);
    throw error;
  }
}

async function* bytesOf({ path, label }: LocalFile): AsyncGenerator<Buffer> {
  try {
    yield* createReadStream(path);
  } catch (error) {
    throw fileFault(error, 'read', label);
  }
}
