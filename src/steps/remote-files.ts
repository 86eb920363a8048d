import pLimit from 'p-limit';
import { decisive, Refused } from '../connectors/faults';
import { Remote, type RemoteFile } from '../connectors/storage';
import { ChangedMeanwhile } from '../connectors/storage/storage';
import type { LocalFile } from '../files/find';
import { discard } from '../files/folders';
import { versionOf } from '../files/landing';
import type { LogLevel } from '../model/events';
import { Fault } from '../model/problems';
import type { Value } from '../model/value';
import type { StepContext } from './context';

const MOST_ATTEMPTS = 5;

export const remoteAt = (
  address: string,
  connection: Value | undefined,
  { connections, tables }: StepContext,
): Remote => new Remote(address, connection, connections, tables.signal);

/** A place for a remote file's content, with its extension, since that tells the format. */
export const localCopyOf = (label: string, { tables }: StepContext): LocalFile => ({
  path: tables.scratchFile(/(\.\w{1,10})?(\.gz)?$/i.exec(label)?.[0]),
  label,
});

/** Starts over if someone else changes a file while `work` has it. */
async function untilUndisturbed<T>(label: string, work: () => Promise<T>): Promise<T> {
  for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof ChangedMeanwhile)) throw error;
    }
  }
  throw new Refused(`something else keeps changing ${label}. Run again once it has stopped.`);
}

export async function fetchFiles(
  address: string,
  connection: Value | undefined,
  context: StepContext,
): Promise<LocalFile[]> {
  const remote = remoteAt(address, connection, context);
  return untilUndisturbed(remote.label, async () => {
    const files = await remote.files();
    const copies = new Map<RemoteFile, LocalFile>(files.map((file) => [file, localCopyOf(file.label, context)]));
    await remote.use(async (storage) => {
      for (const [file, { path }] of copies) await storage.download(file, path);
    });
    context.files.sawRemote(files, remote.label);
    return [...copies.values()];
  });
}

/** Has `write` do to a local copy what it would to any file, and puts the outcome on the server. */
export async function writeRemote(
  { to, connection, needsOld, isAppend }: { to: string; connection?: Value; needsOld: boolean; isAppend: boolean },
  context: StepContext,
  write: (copy: LocalFile, context: StepContext) => Promise<void>,
): Promise<void> {
  const remote = remoteAt(to, connection, context);
  const { key, label } = remote;
  // Not every server says when two writes cross, so those of one run take turns.
  const inTurn = context.connections.shared(['writing', label], () => pLimit(1));
  await inTurn(untilUndisturbed, label, async () => {
    const copy = localCopyOf(label, context);
    const old = needsOld || key.endsWith('/') ? await remote.use((storage) => storage.find(key)) : undefined;
    if (old?.isFolder) throw new Fault(`${label} is a folder. Name a file in it.`);
    if (old) await remote.use((storage) => storage.download(old, copy.path));
    const before = versionOf(copy.path);
    const news: [LogLevel, string][] = [];
    await write(copy, { ...context, aboutToLand: async () => {}, log: (...entry) => void news.push(entry) });
    if (versionOf(copy.path) !== before) {
      const written = await remote.use(async (storage) => {
        const upload = () => storage.upload(copy.path, key, isAppend ? (old?.version ?? null) : undefined);
        await (isAppend ? context.irrevocably(() => decisive(upload())) : upload());
        // Some servers take a file away as soon as it is there, or let a client only write.
        return storage.find(key).catch(() => undefined);
      });
      if (written) context.files.sawRemote([{ ...written, label }]);
    }
    discard(copy.path);
    for (const entry of news) context.log(...entry);
  });
}
