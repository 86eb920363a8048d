import type { Job } from '../definitions';
import { TRIGGERS } from '../events';
import { type After, parseAfter, parseWait } from '../jobs/after';
import { parseChoice, parseDuration, parseName, parseYesNo, splitList } from '../keywords';
import { nearest, type Problems, unknown } from '../problems';
import type { Row } from './rows';

/** A name close to a real job's is a slip that would change that job; any other may be a job still to be written. */
export function reportMissingJob(name: string, cell: string, jobs: Map<string, Job>, problems: Problems): void {
  const meant = nearest(name, jobs.keys());
  if (meant) problems.of(meant).error(cell, unknown('job', name, [meant]));
  else problems.warning(cell, `the job "${name}" has no steps. Add them in the Steps sheet, or remove this row.`);
}

function readAfter(row: Row, { trigger }: Job, problems: Problems): After | undefined {
  const wait = row.read('wait', parseWait, problems);
  const within = row.read('within', parseDuration, problems);
  const after = row.read('after', (text) => parseAfter(text, wait), problems);
  if (trigger === 'DEPENDENCY' && !row.has('after')) {
    problems.error(
      row.cell('after', 'trigger'),
      'the job is a DEPENDENCY of nothing. Write what it waits for in after: AFTER_SUCCESS(job).',
    );
  }
  if (after && trigger && trigger !== 'DEPENDENCY') {
    problems.warning(
      row.cell('after'),
      `the trigger is ${trigger}, so after is not used. Clear the trigger to use it.`,
    );
    return undefined;
  }
  const isJoin = after?.wait === 'WAIT_ALL' && after.upstreams.length > 1;
  if (after && within !== undefined && !isJoin)
    problems.warning(
      row.cell('within'),
      'within is not used, as the job does not wait for all of several jobs. Clear it.',
    );
  return after && { ...after, within, cell: row.cell('after') };
}

export function readJobsSheet(rows: Row[], jobs: Map<string, Job>, all: Problems): void {
  const seen = new Map<string, string>();
  for (const row of rows) {
    const cell = row.cell('job');
    if (!row.has('job')) all.error(cell, 'the row does not name its job. Write the name here.');
    const name = row.read('job', parseName, all);
    if (name === undefined) continue;
    const problems = all.of(name);
    const job = jobs.get(name);
    if (seen.has(name))
      problems.error(cell, `the job "${name}" is already in ${seen.get(name)}. Remove one of the rows.`);
    seen.set(name, cell);
    if (!job) {
      reportMissingJob(name, cell, jobs, all);
      continue;
    }
    job.cell = cell;
    job.enabled = row.read('enabled', parseYesNo, problems) ?? true;
    job.timeout = row.read('timeout', parseDuration, problems) || undefined;
    job.folder = row.read('folder', String, problems);
    job.tags = row.read('tags', splitList, problems) ?? [];
    job.description = row.read('description', String, problems);
    if (!job.enabled) continue;
    // Until these can be read, nobody knows which jobs it follows, so a problem in them stops them all.
    job.trigger = row.read('trigger', (text) => parseChoice('trigger', text, TRIGGERS), all);
    job.after = readAfter(row, job, all);
  }
}
