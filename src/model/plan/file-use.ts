import type { Step } from '../definitions';
import { unquote } from '../keywords';
import { schemasOf, typeOf } from '../step-types';
import { infoOf } from '../step-types/declare';
import { scanText } from '../tokens/token';

export interface FileUse {
  access: 'reads' | 'writes';
  /** As written, tokens and all; undefined for the workbook itself. */
  path: string | undefined;
}

export const fileUses = (step: Step): FileUse[] =>
  [...schemasOf(step.type)].flatMap(([key, schema]) => {
    const access = infoOf(schema).file;
    const path = step.settings.get(key)?.value.text.trim();
    if (!access || (key === 'attach' && !path)) return [];
    return { access, path: path && unquote(path) };
  });

/** The fixed start and end of a file's name; all between may be anything. Folders are left out: `./a` is `a`. */
function nameShapes(path: string | undefined): string[][] {
  if (path === undefined)
    return [
      ['', '.xlsx'],
      ['', '.xlsm'],
    ];
  const pattern = scanText(path)
    .map((part) => (typeof part === 'string' ? part : '/*'))
    .join('');
  return [(pattern.split(/[/\\]/).at(-1) ?? '').toLowerCase().split(/[*?]/)];
}

function canMatch(a: string[], b: string[]): boolean {
  if (a.length === 1 && b.length === 1) return a[0] === b[0];
  const [startA = '', startB = '', endA = '', endB = ''] = [a[0], b[0], a.at(-1), b.at(-1)];
  return (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA));
}

/** Two connections that are spelled differently may still be one. */
function serviceOf(step: Step): string | undefined {
  const { reaches } = typeOf(step);
  return reaches === 'database' && !step.settings.has('connection') ? undefined : reaches;
}

/** Only such a step, or an effect, can be in conflict with another. */
export const reachesOut = (step: Step): boolean =>
  Boolean(serviceOf(step) ?? typeOf(step).anyFile) || fileUses(step).length > 0;

function shareService(a: Step, b: Step): boolean {
  const [reader, writer] = a.effect ? [b, a] : [a, b];
  const service = writer.effect && !reader.effect && serviceOf(reader);
  return Boolean(service) && (service === serviceOf(writer) || typeOf(writer).anyFile === 'writes');
}

/** A test for whether two steps might touch one file or service, one of them writing. In doubt it says yes. */
export function conflicts(steps: Step[]): (a: Step, b: Step) => boolean {
  const shapesOf = (step: Step) => {
    const { anyFile } = typeOf(step);
    const uses = anyFile ? [{ access: anyFile, path: '*' }] : fileUses(step);
    // What is moved into a folder may have any name.
    const widened = uses.map((use) =>
      step.type === 'move_file' ? { ...use, path: use.path?.replace(/(^|[/\\])[^./\\]*$/, '*') } : use,
    );
    return widened.flatMap(({ access, path }) => nameShapes(path).map((shape) => ({ access, shape })));
  };
  const shapes = new Map(steps.map((step) => [step, shapesOf(step)]));
  return (a, b) =>
    shareService(a, b) ||
    (shapes.get(a) ?? []).some((mine) =>
      shapes.get(b)?.some((theirs) => mine.access !== theirs.access && canMatch(mine.shape, theirs.shape)),
    );
}
