const IN_DOUBT = /, then run with --resume --in-doubt repeat.*/;
const SECRET_WITHHELD = /Give it again: --var .*/;

/** The engine names its options as the command line does. A test holds this list against the engine's messages. */
export const PANE_WORDS: [RegExp, string][] = [
  [IN_DOUBT, ', and choose.'],
  [SECRET_WITHHELD, 'Give it again.'],
  [/with --to (\S+)\./, 'with Run to on "$1".'],
  [/Run it without --resume\./, 'Choose Run.'],
  [/--resume carries it on\./, 'Resume carries it on.'],
  [/, and use --resume\./, ', and choose Resume.'],
  [/, or use --var for one run/, ', or give another value when you run it'],
  [/To go back to the cell, use --reset .*/, 'To go back to the cell, choose Reset.'],
  [/^--var: /, ''],
];

/** These two refusals have buttons that answer them. */
export const isInDoubt = (refusal: string): boolean => IN_DOUBT.test(refusal);
export const lacksSecret = (refusal: string): boolean => SECRET_WITHHELD.test(refusal);

/** Sheets that have just been added have nothing to run, which is no cause for alarm. */
export const isBlankStart = (problem: string): boolean => problem.startsWith('the sheet has no steps.');

export function sentence(message: string): string {
  const text = PANE_WORDS.reduce((worded, [pattern, words]) => worded.replace(pattern, words), message);
  // A file's or a setting's name keeps its spelling.
  return /^\p{L}+ /u.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}

/** Beside the step itself, its error need not name it. */
export const withoutStepName = (message: string, step: string): string => message.replace(`step "${step}": `, '');
