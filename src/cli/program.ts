import { Command, Option } from 'commander';
import manifest from '../../package.json';
import type { Outcome } from './outcome';

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const envOption = () => new Option('--env <name>', 'lay .env.NAME over .env, with a history of its own');
const jsonOption = () => new Option('--json', 'print one JSON document on standard output, and nothing else there');

const varOption = () =>
  new Option('--var <name=value>', "override a variable's value; may be repeated").argParser(collect);

const withInputs = (command: Command): Command =>
  command
    .addOption(varOption())
    .addOption(envOption())
    .option('--at <time>', "set the run's clock, as in 2027-01-04 or 2027-01-04T09:30+09:00")
    .addOption(jsonOption());

const EPILOGUE = `
Examples:
  run-workbook init sales.xlsx
  run-workbook sales.xlsx --var minimum=500
  run-workbook sales.xlsx --dry-run
  run-workbook show sales.xlsx sales totals
  run-workbook serve sales.xlsx

Exit codes: 0 success, 1 a run failed or was cancelled, 2 the workbook or the call is invalid and nothing ran,
3 a run is waiting for a file that is open.`;

/** A run takes one word, its file. Says what the others were probably meant as. */
async function whyTooMany(
  { args: [first = '', second = ''], commands }: Command,
  overrides: string[] = [],
): Promise<string> {
  const { unknown } = await import('../model/problems');
  const bare = overrides.find((each) => !each.includes('='));
  if (bare) return `--var takes NAME=VALUE, with no space. Write --var ${bare}=${second.replace(/^=$/, 'VALUE')}.`;
  if (first === 'run') return `a run needs no command. Write run-workbook ${second}.`;
  const names = commands.map((command) => command.name());
  if (!/\.\w+$/.test(first)) return unknown('command', first, names);
  if (names.includes(second)) return `the command comes first. Write run-workbook ${second} ${first}.`;
  return `one workbook at a time. To choose a job, write --job ${second}.`;
}

/** Each command's code is loaded when it is called, so that none pays for another's libraries. */
export function createProgram(finish: (outcome: Outcome) => void): Command {
  const program = new Command('run-workbook')
    .description("Runs the jobs that are written as rows in a workbook's Steps sheet.")
    .usage('FILE [options]\n       run-workbook COMMAND FILE [options]')
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError() {} })
    .addHelpText('after', EPILOGUE);

  program
    .command('init')
    .description('make a new workbook with a job that is ready to run, or add the definition sheets to yours')
    .argument('<file>')
    .option(
      '--example <name>',
      'starter, month-end, pipeline, loop, incremental, database, api or mailout (default: starter in a new workbook, none in yours)',
    )
    .action(async (file, options) => finish(await (await import('./commands/init')).init(file, options)));

  withInputs(program.command('check'))
    .description('list the problems in a workbook, and what it reaches')
    .argument('<file>')
    .action(async (file, options) => finish(await (await import('./commands/check')).check(file, options)));

  program
    .command('history')
    .description('list the runs, newest first, or show one with its log')
    .argument('<file>')
    .argument('[run]', "a run's id, or the start of it")
    .option('--job <name>', 'only runs of this job; each filter may be repeated', collect)
    .option('--status <status>', 'only runs that ended so, as in failed', collect)
    .option('--folder <path>', 'only jobs in this folder, or in one inside it', collect)
    .option('--tag <word>', 'only jobs with this tag', collect)
    .option('--schedule <name>', 'only what this schedule started, or missed')
    .option('--limit <count>', 'how many runs to list', '50')
    .addOption(envOption())
    .addOption(jsonOption())
    .action(async (file, run, options) =>
      finish(await (await import('./commands/history')).history(file, run, options)),
    );

  program
    .command('show')
    .description("print a step's latest result")
    .usage('[options] <file> [job] <step>')
    .argument('<file>')
    .argument('[job]', 'needed only if several jobs have such a step')
    .argument('[step]')
    .option('--run <id>', 'its result in this run instead')
    .addOption(new Option('--format <format>', 'how to print it').choices(['table', 'csv', 'json']).default('table'))
    .addOption(envOption())
    .action(async (file, job, step, options) =>
      finish(await (await import('./commands/show')).show(file, step ? { job, step } : { step: job }, options)),
    );

  program
    .command('vars')
    .description('list the variables with the values that the next run starts from, or change a kept one')
    .argument('<file>')
    .option('--job <name>', "only this job's variables")
    .option('--schedule <name>', "as this schedule's runs have them")
    .option('--set <name=value>', 'keep this value for the next run; may be repeated', collect)
    .option('--reset <name>', 'drop a kept value, so that the cell counts again; may be repeated', collect)
    .addOption(envOption())
    .addOption(jsonOption())
    .action(async (file, options) => finish(await (await import('./commands/vars')).vars(file, options)));

  program
    .command('schedules')
    .description('list the schedules in words, with their next times')
    .argument('<file>')
    .option('--next <count>', 'how many times to list for each', '3')
    .option('--at <time>', 'list the times after this one, instead of after now')
    .addOption(envOption())
    .addOption(jsonOption())
    .action(async (file, options) => finish(await (await import('./commands/schedules')).schedules(file, options)));

  program
    .command('due')
    .description('run what the schedules have due, then exit; for cron or Task Scheduler')
    .argument('<files...>')
    .option('--at <time>', 'act as if it were this time')
    .addOption(envOption())
    .addOption(jsonOption())
    .action(async (files, options) => finish(await (await import('./commands/due')).due(files, options)));

  program
    .command('backfill')
    .description("run a schedule's slots over a past period, oldest first, and keep no values")
    .argument('<file>')
    .requiredOption('--schedule <name>', 'the schedule')
    .requiredOption('--since <date>', 'the first day, or a time')
    .requiredOption('--until <date>', 'the last day, or a time')
    .option('--alone', 'trigger no dependent jobs')
    .option('--dry-run', 'change nothing, and say what each write would do')
    .addOption(varOption())
    .addOption(envOption())
    .addOption(jsonOption())
    .action(async (file, options) => finish(await (await import('./commands/backfill')).backfill(file, options)));

  program
    .command('serve')
    .description('start the companion: the scheduler, the task pane for Excel or a browser, and the HTTP API')
    .argument('[files...]', 'workbooks whose schedules to run, now and whenever it is started again')
    .option('--port <number>', 'where to listen, on this computer only')
    .option('--forget', 'stop running the schedules of these workbooks, and exit')
    .addOption(envOption())
    .addOption(new Option('--as-helper').hideHelp())
    .action(async (files, options) =>
      finish(
        await (options.asHelper
          ? (await import('./commands/helper')).helper()
          : (await import('./commands/serve')).serve(files, options)),
      ),
    );

  program
    .command('install')
    .description('add the task pane to Excel, with a trusted certificate for https://localhost')
    .option('--port <number>', 'the port where Excel looks for the companion')
    .option('--at-login', 'also start the companion now and at each login, so that schedules run by themselves')
    .action(async (options) => finish(await (await import('./commands/install')).install(options)));

  program
    .command('uninstall')
    .description('undo install, and keep the history')
    .action(async () => finish((await import('./commands/uninstall')).uninstall()));

  program
    .command('doctor')
    .description('check all that the task pane needs, and say how to mend each fault')
    .argument('[file]', "test this workbook's connections instead")
    .addOption(envOption())
    .addOption(jsonOption())
    .action(async (file, options) => finish(await (await import('./commands/doctor')).doctor(file, options)));

  program
    .argument('[file]', 'the workbook to run')
    .option('--job <name>', 'the job to run; may be repeated', collect)
    .addOption(new Option('--all', 'run every job that waits for no other').conflicts(['job', 'schedule']))
    .addOption(
      new Option('--to <step>', 'run this step and all that it depends on').conflicts(['only', 'from', 'resume']),
    )
    .addOption(new Option('--only <step>', 'run just this step, on earlier results').conflicts(['from', 'resume']))
    .addOption(
      new Option('--from <step>', 'run this step and all that depend on it, on earlier results').conflicts('resume'),
    )
    .option('--schedule <name>', "run this schedule's job now, with its values and time zone")
    .option('--resume', 'run what the last failed run left undone')
    .addOption(
      new Option('--in-doubt <choice>', 'with --resume: what to do about an append that a crash left in doubt').choices(
        ['repeat', 'skip'],
      ),
    )
    .option('--alone', 'trigger no dependent jobs')
    .option('--dry-run', 'change nothing, and say what each write would do');
  return withInputs(program)
    .allowExcessArguments()
    .action(async (file, options) => {
      if (file === undefined) program.help({ error: true });
      if (program.args.length > 1) program.error(await whyTooMany(program, options.var));
      finish(await (await import('./commands/run')).run(file, options));
    });
}
