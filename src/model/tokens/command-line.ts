import { Fault } from '../problems';
import { textOf } from '../value';
import { HOLE, type Lookup, renderText, skeletonOf, splitTemplate } from './render';
import { onlyToken, type Template } from './token';

/** A backslash is only itself, as it is in a Windows path. */
const WORD = /(?:"[^"]*"|'[^']*'|“[^“”]*”|[^\s"'“])+|\S/g;
const QUOTED = /"([^"]*)"|'([^']*)'|“([^”]*)”/g;
const SHELL_OPERATOR = /^(\|\|?|&&?|;|\d?>>?(&\d)?|<)$/;
const INTERPRETER =
  /(^|[/\\])((ba|da|z|k|fi)?sh|cmd|powershell|pwsh|python[\d.]*|py|node|perl|ruby|php|r|rscript)(\.exe)?$/i;
const CODE_FOLLOWS = /^(-[a-z]?[ce]|-p|-r|--eval|-command|\/[ck])$/i;

function cutIntoWords(line: string): string[] {
  return (line.match(WORD) ?? []).map((word) => {
    if (/^["'“]$/.test(word)) throw new Fault(`a ${word} quote in the command is never closed. Close it.`);
    if (SHELL_OPERATOR.test(word))
      throw new Fault(`the command runs with no shell, so ${word} means nothing. Put that in a script, or quote it.`);
    return word.replace(QUOTED, '$1$2$3');
  });
}

function refuseValuesInCode([program = '', ...words]: string[]): void {
  const flag = INTERPRETER.test(program) ? words.findIndex((word) => CODE_FOLLOWS.test(word)) : -1;
  // What follows a script's name is that script's own, and these shells take all the rest as code.
  if (flag < 0 || words.slice(0, flag).some((word) => /\.\w+$/.test(word))) return;
  const takesRest = /(cmd|powershell|pwsh)(\.exe)?$/i.test(program);
  if (words.slice(flag + 1, takesRest ? undefined : flag + 2).some((word) => word.includes(HOLE)))
    throw new Fault(
      `a token in the code after ${words[flag]} would let a value become code. Read it from the environment, or pass it as a further argument.`,
    );
}

/** A program and its arguments. A value is never cut into several, unless it is a list that stands alone. */
export function scanCommandLine(template: Template): (lookup: Lookup) => string[] {
  const words = splitTemplate(template, cutIntoWords);
  refuseValuesInCode(words.map(skeletonOf));
  return (lookup) =>
    words.flatMap((word) => {
      const token = onlyToken(word);
      const value = token && lookup(token);
      return value?.type === 'list' ? value.items.map(textOf) : renderText(word, lookup);
    });
}
