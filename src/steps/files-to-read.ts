import { isRemote, type LocalFile } from '../files/find';
import type { Value } from '../model/value';
import type { StepContext } from './context';

/** The files that a path or a pattern names. Those on a server are fetched. */
export async function filesToRead(written: string, context: StepContext, connection?: Value): Promise<LocalFile[]> {
  if (!isRemote(written)) return context.files.toRead(written);
  return (await import('./remote-files')).fetchFiles(written, connection, context);
}
