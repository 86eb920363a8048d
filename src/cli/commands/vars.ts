import { namedJob } from '../../engine/choose-jobs';
import { changeKept, listed, variablesIn } from '../../engine/current-values';
import type { ListedVariable } from '../../model/api/replies';
import { stops } from '../../model/problems';
import { chainOf } from '../../model/schedules/schedule';
import { EXIT, type Outcome, printProblems } from '../outcome';
import { harmless, table } from '../terminal/text';
import { type EngineOptions, parseAssignment, withEngine } from '../with-engine';

export interface VarsOptions extends EngineOptions {
  job?: string;
  set?: string[];
  reset?: string[];
}

function listText(list: ListedVariable[]): string {
  if (list.length === 0) return 'No variables.';
  const rows = list.map(({ job, name, value, source, keep, cell }) => [
    job ?? '(global)',
    name,
    value === null ? '' : harmless(typeof value === 'string' ? value : JSON.stringify(value)).replaceAll('\n', '↵'),
    source,
    keep,
    cell ?? '',
  ]);
  return table(['job', 'variable', 'value', 'from', 'keep', 'cell'], rows, () => false);
}

export function vars(file: string, options: VarsOptions): Promise<Outcome> {
  return withEngine(file, options, async (engine) => {
    const { definitions, state } = engine.project;
    const { schedule } = engine.request;
    const all = schedule ? chainOf(schedule, definitions) : [...definitions.jobs.values()];
    const jobs = (options.job === undefined ? all : [namedJob(definitions, options.job)]).map(({ name }) => name);
    state.together(() => {
      const before = variablesIn(engine, jobs);
      for (const name of options.reset ?? []) changeKept(engine, before, name.trim().normalize(), undefined);
      for (const text of options.set ?? []) changeKept(engine, before, ...parseAssignment('--set', text));
    });
    const after = variablesIn(engine, jobs).map((each) => listed(each, (problem) => printProblems([problem])));
    const variables = [...new Map(after.map((each) => [`${each.job} ${each.name}`, each])).values()];
    const problems = engine.project.problems
      .list()
      .filter((problem) => jobs.some((name) => stops(problem, name)))
      .map((problem) => ({ ...problem, message: engine.secrets.mask(problem.message) }));
    printProblems(problems);
    if (!options.json) console.log(listText(variables));
    return { exit: EXIT.success, problems, variables };
  });
}
