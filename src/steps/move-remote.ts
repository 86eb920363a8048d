import { unlink } from 'node:fs/promises';
import type { Remote, RemoteFile } from '../connectors/storage';
import { withFile } from '../files/errors';
import { isRemote, type LocalFile } from '../files/find';
import { discard } from '../files/folders';
import { patiently } from '../files/held';
import { versionOf } from '../files/landing';
import { moveTo, taken } from '../files/move';
import { Fault } from '../model/problems';
import type { SettingsOf } from '../model/step-types';
import type { StepContext } from './context';
import { type End, localEnd } from './move-ends';
import type { Mover } from './move-file';
import { localCopyOf, remoteAt } from './remote-files';

type OnServer = RemoteFile & { remote: Remote };
type AnyFile = LocalFile | OnServer;

function remoteEnd(remote: Remote, context: StepContext): End<OnServer> {
  const look = (key: string) => remote.use((storage) => storage.find(key));
  return {
    async find() {
      const files = (await remote.files()).map((file) => ({ ...file, remote }));
      return { files, missed: context.files.missedAmong(files) };
    },
    async isFolder() {
      const found = await look(remote.key);
      return found && Boolean(found.isFolder);
    },
    async vacancy(name) {
      const key = name === undefined ? remote.key : remote.key.replace(/([^/])$/, '$1/') + name;
      if (await look(key)) throw taken(remote.labelOf(key));
      return { key, version: '', label: remote.labelOf(key), remote };
    },
  };
}

/** The source goes only once the target is whole, and only if it is still what was copied. */
async function move(source: AnyFile, target: AnyFile, context: StepContext): Promise<void> {
  const isBeside = 'remote' in source && 'remote' in target && source.remote.isBeside(target.remote);
  if (isBeside && (await source.remote.use((storage) => storage.rename(source, target.key)))) return;
  const local = 'remote' in source ? localCopyOf(source.label, context) : source;
  const versionNow = async () =>
    'remote' in source
      ? (await source.remote.use((storage) => storage.find(source.key)))?.version
      : versionOf(source.path);
  const copied = 'remote' in source ? source.version : versionOf(source.path);
  if ('remote' in source) await source.remote.use((storage) => storage.download(source, local.path));
  if ('remote' in target) await target.remote.use((storage) => storage.upload(local.path, target.key, null));
  else await moveTo(local, target, context.exclusively);
  if ((await versionNow()) !== copied)
    throw new Fault(`${source.label} has changed while it was copied to ${target.label}, and is left where it is too.`);
  if (!('remote' in source)) return withFile('write', source.label, () => patiently(() => unlink(source.path)));
  await source.remote.use((storage) => storage.remove(source));
  discard(local.path);
}

export function remoteMover({ from, to, connection }: SettingsOf<'move_file'>, context: StepContext): Mover<AnyFile> {
  const end = (written: string) =>
    isRemote(written) ? remoteEnd(remoteAt(written, connection, context), context) : localEnd(written, context);
  return { from: end(from), to: end(to), move: (source, target) => move(source, target, context) };
}
