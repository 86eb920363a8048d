import type { Session } from '../connections';
import { Refused } from '../faults';

export interface Stored {
  /** Its path on the server. */
  key: string;
  /** Changes with its content. */
  version: string;
  isFolder?: boolean;
}

/** A write found another version than the one that it was to replace. */
export class ChangedMeanwhile extends Refused {
  constructor() {
    super('something else has changed the file meanwhile. Run again.');
  }
}

/** A bucket, or a server's files. */
export interface Storage extends Session {
  /** The files whose keys start with `prefix`, down to `depth` folders below that. It may give others too. */
  list(prefix: string, depth: number): Promise<Stored[]>;
  find(key: string): Promise<Stored | undefined>;
  download(file: Stored, path: string): Promise<void>;
  /** The file appears whole or not at all. With `over`, only in place of that version, or with null, of no file. */
  upload(path: string, key: string, over?: string | null): Promise<void>;
  /** It overwrites nothing. False if the server cannot do it by itself. */
  rename(file: Stored, key: string): Promise<boolean>;
  remove(file: Stored): Promise<void>;
}
