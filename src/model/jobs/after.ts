import type { RunStatus } from '../events';
import { keyword, parseChoice, parseName } from '../keywords';
import { Fault } from '../problems';

const CONDITIONS = ['AFTER_SUCCESS', 'AFTER_FAIL', 'AFTER_FINISH'] as const;
export const WAITS = ['WAIT_ALL', 'WAIT_ANY'] as const;

export type Wait = (typeof WAITS)[number];

export interface Upstream {
  job: string;
  condition: (typeof CONDITIONS)[number];
}

/** What triggers a dependent job. */
export interface After {
  cell: string;
  upstreams: Upstream[];
  wait: Wait;
  /** How far apart the clocks of paired outcomes may lie, in milliseconds. Undefined asks for the same date. */
  within: number | undefined;
}

export const parseWait = (text: string): Wait =>
  parseChoice('wait', keyword(text).replace(/^(all|any)$/, 'wait_$1'), WAITS);

export function parseAfter(text: string, stated: Wait | undefined): Pick<After, 'upstreams' | 'wait'> {
  const upstreams: Upstream[] = [];
  const rest = text.replace(/([^\s,|()][^,|()]*)(?:\(([^()]*)\))?/g, (whole, written: string, jobs?: string) => {
    if (jobs === undefined) return whole;
    const condition = parseChoice('condition', written, CONDITIONS);
    if (/(^|[,|])\s*([,|]|$)/.test(jobs))
      throw new Fault(`a job's name is missing in ${condition}(${jobs}). Write it, or remove the spare mark.`);
    for (const job of jobs.split(/[,|]/)) upstreams.push({ job: parseName(job), condition });
    return '';
  });
  if (/[^\s,|]/.test(rest) || upstreams.length === 0) {
    const job = /^[^()]+$/.test(text) ? text : 'job';
    throw new Fault(
      `"${text}" does not say what to wait for. Write AFTER_SUCCESS(${job}), AFTER_FAIL(${job}) or AFTER_FINISH(${job}).`,
    );
  }
  if (!stated && text.includes(',') && text.includes('|')) {
    throw new Fault(
      '"," waits for all and "|" for any, so they cannot be mixed. Use one of them, or say which in the wait column.',
    );
  }
  return { upstreams, wait: stated ?? (text.includes('|') ? 'WAIT_ANY' : 'WAIT_ALL') };
}

/** A cancelled run meets no condition: whoever stopped it does not want more to start. */
export function meets(status: RunStatus, condition: Upstream['condition']): boolean {
  if (status === 'success') return condition !== 'AFTER_FAIL';
  return (status === 'failed' || status === 'interrupted') && condition !== 'AFTER_SUCCESS';
}
