import { Connections } from '../../connectors/connections';
import type { Clock } from '../../model/clock';
import type { Job } from '../../model/definitions';
import type { Plan } from '../../model/plan/plan';
import type { Secrets } from '../../model/secrets';
import { string } from '../../model/value';
import type { Database } from '../../tables/database';
import type { Environment } from '../environment';
import type { Project } from '../project';

/** What all the runs of one request share. */
export interface Workshop {
  project: Project;
  environment: Environment;
  secrets: Secrets;
  /** Throws if the job has errors. */
  planOf(job: Job): Plan;
  /** Another, which is yet to check its jobs and is to be closed, if formulas in the definitions come out otherwise. */
  asOf(clock: Clock): Promise<Workshop>;
  check(jobs: Job[]): Promise<unknown>;
  now(): Clock;
  openDatabase(zone: string): Database;
  close(): void;
}

export const connectionsOf = ({ project, environment, secrets }: Workshop, clock: Clock): Connections =>
  new Connections({
    folder: project.folder,
    clock,
    environment,
    hide: (secret) => secrets.notice(string(secret ?? ''), true),
    mask: (text) => secrets.mask(text),
  });
