import type { Sqlite } from './sqlite';

/** The part of the store that belongs to one workbook in one environment. */
export interface Scope {
  sqlite: Sqlite;
  workbook: number;
  env: string;
}

/** Takes the parameters that `ofJob` gives. */
export const OF_JOB = 'workbook = ? AND env = ? AND job = ?';

export const ofJob = ({ workbook, env }: Scope, job: string) => [workbook, env, job];

export const IS_UNFINISHED = "status IN ('queued', 'running', 'waiting')";

/** A run of the whole job that began and has ended. */
export const IS_OUTCOME = `kind IN ('full', 'resumed') AND basis IS NOT NULL AND NOT ${IS_UNFINISHED}`;
