import { constants, renameSync } from 'node:fs';
import { access, open, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { withDraft } from './drafts';
import { unlessMissing, withFile } from './errors';
import { type LocalFile, realPathOf } from './find';
import { makeFolderFor } from './folders';
import { heldByProgram, isLockError, patiently } from './held';

export type Content = AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>;

/** Is handed the last step of a write, to make its own checks first. It is called again if the file is locked. */
export type Commit = (rename: () => void, draft: string) => Promise<void> | void;

/** Has a rename outlast a power cut. Windows cannot, and journals it by itself. */
async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}

/** Writes a file beside its target and renames it into place, so that it appears whole or not at all. */
export function replaceFile(
  file: LocalFile,
  content: Content,
  signal?: AbortSignal,
  commit: Commit = (rename) => rename(),
): Promise<void> {
  return withFile('write', file.label, async () => {
    const target = await realPathOf(file);
    const real = { path: target, label: file.label };
    const before = await stat(target).catch(unlessMissing);
    // A rename would get round the read-only mark that someone put on the file.
    if (before) await access(target, constants.W_OK);
    const removeNewFolders = await makeFolderFor(real);
    await withDraft(target, async (draft) => {
      const handle = await open(draft, 'wx', before?.mode);
      try {
        if (before) {
          // Not every disk or user may; the file is then as any new one there.
          await handle.chmod(before.mode).catch(() => {});
          await handle.chown(before.uid, before.gid).catch(() => {});
        }
        for await (const piece of content) {
          signal?.throwIfAborted();
          await handle.writeFile(piece);
        }
        await handle.sync();
      } finally {
        await handle.close();
      }
      signal?.throwIfAborted();
      await patiently(() => commit(() => renameSync(draft, target), draft), signal).catch((error) => {
        throw isLockError(error) ? heldByProgram(real) : error;
      });
    }).catch(async (error) => {
      await removeNewFolders();
      throw error;
    });
    await syncFolder(dirname(target)).catch(() => {});
  });
}
