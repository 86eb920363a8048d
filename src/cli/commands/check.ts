import { count } from '../../model/problems';
import { reachOf } from '../../model/reach';
import { startDatabaseEarly } from '../../tables/database';
import { EXIT, type Outcome, printProblems } from '../outcome';
import { harmless, pad, paint } from '../terminal/text';
import { type EngineOptions, withEngine } from '../with-engine';

export function check(file: string, options: EngineOptions): Promise<Outcome> {
  startDatabaseEarly();
  return withEngine(file, options, async (engine) => {
    const { definitions, file: workbook } = engine.project;
    const jobs = [...definitions.jobs.values()];
    engine.checkOverrides(jobs);
    const problems = await engine.check();
    const errors = new Set(
      problems.flatMap(({ severity, cell, message }) => (severity === 'error' ? cell + message : [])),
    ).size;
    const reaches = reachOf(definitions, workbook.label);
    if (!options.json) {
      printProblems(problems);
      const size = `${count(jobs.length, 'job')}, ${count(jobs.flatMap(({ steps }) => steps).length, 'step')}`;
      console.log(
        `${harmless(workbook.label)}: ${size}, ${errors > 0 ? paint('red', count(errors, 'error')) : paint('green', 'no errors')}.`,
      );
      for (const [kind, names] of Object.entries(reaches)) {
        for (const name of names) console.log(`  ${paint('dim', pad(kind, 12))} ${harmless(name)}`);
      }
    }
    return { exit: errors > 0 ? EXIT.invalid : EXIT.success, problems, reaches };
  });
}
