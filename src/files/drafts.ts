import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { discard } from './folders';

const NOTE = '.draft';

let notesFolder: (() => string) | undefined;

/** From now on each draft is noted in this folder, so that it can be found if the process is killed. */
export function noteDraftsIn(folder: () => string): void {
  notesFolder = folder;
}

/** Gives `work` the path for a temporary file beside the target, and removes whatever is there afterwards. */
export async function withDraft(target: string, work: (draft: string) => Promise<void>): Promise<void> {
  const name = randomBytes(6).toString('hex');
  const draft = join(dirname(target), `.${basename(target).slice(0, 40)}.${name}.tmp`);
  const note = notesFolder && join(notesFolder(), name + NOTE);
  try {
    if (note) await writeFile(note, draft);
    await work(draft);
  } finally {
    if (discard(draft) && note) discard(note);
  }
}

/** Removes the drafts that a process has noted in its folder, once it is done with them. */
export function removeDrafts(folder: string): void {
  for (const note of readdirSync(folder).filter((name) => name.endsWith(NOTE))) {
    const draft = readFileSync(join(folder, note), 'utf8');
    if (draft.endsWith(`.${basename(note, NOTE)}.tmp`)) discard(draft);
  }
}
