import { parseRange } from '../../../model/address';
import type { JobOutline, StepOutline } from '../../../model/api/replies';
import type { RunReport, StepReport } from '../../../model/events';
import type { Reason } from '../../../model/plan/plan';
import type { Problem } from '../../../model/problems';
import type { Status } from '../../parts/status';

/** A step, with what the other rows and the latest run say of it. */
export interface StepFacts extends StepOutline {
  report: StepReport | undefined;
  status: Status;
  /** A block repeats the error of the step inside it that failed, which this leaves out. */
  ownError: string | undefined;
  problems: Problem[];
  /** The blocks around it, innermost first. */
  blocks: StepOutline[];
  waits: { step: StepOutline; reason: Reason }[];
}

export function factsOf({ steps, isEnabled }: JobOutline, run: RunReport | undefined, all: Problem[]): StepFacts[] {
  const byRow = new Map(steps.map((step) => [step.row, step]));
  const byName = new Map(steps.map((step) => [step.draft.name, step]));
  const reports = new Map(run?.steps.map((report) => [report.name, report]));
  const places = all.map((problem) => ({ problem, range: parseRange(problem.cell ?? '') }));
  return steps.map((step) => {
    const { name, type } = step.draft;
    // Rows may have been added since the run.
    const inPlace = run?.steps[step.position ?? -1];
    const named = inPlace?.name === name ? inPlace : reports.get(name);
    const report = step.position !== null && named?.type === type ? named : undefined;
    const problems = places.flatMap(({ problem, range }) =>
      range?.sheet === step.sheet && range.area.top === step.row ? problem : [],
    );
    const blocks: StepOutline[] = [];
    const around = ({ draft }: StepOutline) => byName.get(draft.columns.inside?.trim() ?? '');
    for (let block = around(step); block?.draft.name && !blocks.includes(block); block = around(block))
      blocks.push(block);
    let status: Status = report?.status ?? (step.position === null && isEnabled ? 'disabled' : 'not_run');
    if (problems.some(({ severity }) => severity === 'error')) status = 'invalid';
    const waits = step.needs.flatMap(({ row, reason }) => {
      const other = byRow.get(row);
      return other ? { step: other, reason } : [];
    });
    const error = report?.error ?? undefined;
    const isPassedOn =
      error &&
      steps.some(({ draft }) => draft.columns.inside?.trim() === name && reports.get(draft.name)?.error === error);
    return { ...step, report, status, ownError: isPassedOn ? undefined : error, problems, blocks, waits };
  });
}
