import type { LogLevel } from '../model/events';

export const MEMORY_LIMIT_MB = 512;

/** More than is shown, so that a secret is still whole when it is masked. */
export const LONGEST_MESSAGE = 50_000;

/** Data crosses as JSON text, in which each number that a double would round is wrapped up as its digits. */
export interface ScriptCall {
  /** Calls with the same name here may share an engine. */
  realm: string;
  code: string;
  /** By step name. */
  results: [name: string, json: string][];
  globals: [name: string, json: string][];
  /** The run's zone is UTC, so an instant and a local time are the same thing. */
  isUtc: boolean;
  /** Of a mongodb step, whose script may also await. */
  database?: {
    /** By step name, the columns that MongoDB has types of its own for. */
    columns: Record<string, Record<string, 'date' | 'decimal'>>;
    /** Its first number is raised once the answer to a request has been posted. */
    flag: Int32Array;
  };
}

export interface ScriptReturn {
  json: string;
  rowCount: number;
  /** The step whose rows these are some of, if that is known. */
  source?: string;
  /** The script returned a cursor: this is its request, and `json` means nothing. */
  cursor?: string;
  /** Those that the script changed. */
  globals: [name: string, json: string, wasDate: boolean][];
}

export type ScriptMessage =
  | { log: string; level: LogLevel }
  | { request: string }
  | { returned: ScriptReturn }
  | { failure: string; isWorkerSpent: boolean };
