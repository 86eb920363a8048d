import { constants, renameSync } from 'node:fs';
import { access, mkdir, open, realpath, rmdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { withDraft } from './drafts';
import { unlessMissing, withFile } from './errors';
import type { LocalFile } from './find';
import { heldByProgram, isLockError } from './held';

export type Content = AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>;

/** Is handed the last step of a write, to make its own checks first. */
export type Commit = (rename: () => void, draft: string) => Promise<void> | void;

async function removeEmptyFolders(innermost: string, outermost: string): Promise<void> {
  for (let folder = innermost; folder.startsWith(outermost); folder = dirname(folder))
    await rmdir(folder).catch(() => {});
}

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
    const target = (await realpath(file.path).catch(unlessMissing)) ?? file.path;
    const before = await stat(target).catch(unlessMissing);
    // A rename would get round the read-only mark that someone put on the file.
    if (before) await access(target, constants.W_OK);
    const firstMade = await mkdir(dirname(target), { recursive: true });
    const rename = (draft: string) => {
      try {
        renameSync(draft, target);
      } catch (error) {
        throw isLockError(error) ? heldByProgram({ path: target, label: file.label }) : error;
      }
    };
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
      await commit(() => rename(draft), draft);
    }).catch(async (error) => {
      if (firstMade) await removeEmptyFolders(dirname(target), firstMade);
      throw error;
    });
    await syncFolder(dirname(target)).catch(() => {});
  });
}
