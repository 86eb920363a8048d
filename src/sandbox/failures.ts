import { LONGEST_MESSAGE, MEMORY_LIMIT_MB, type ScriptMessage } from './protocol';

/** What QuickJS calls a script in a stack trace. */
export const FILE_NAME = 'script';

/** What was thrown inside the sandbox. Any other error is the engine's own. */
export class Thrown {
  constructor(readonly value: unknown) {}
}

const MISSING = /^'(require|process|fetch|XMLHttpRequest|setTimeout|setInterval|Intl)' is not defined/;
const WAY_OUT =
  'A script has no modules, files, network, environment, timers or Intl. Use other steps, and tokens, for those';

export function explain(error: unknown): ScriptMessage {
  const isThrown = error instanceof Thrown;
  const thrown = (isThrown ? error.value : error) as Partial<Error> | string | null;
  const { name, message, stack = '' } = typeof thrown === 'object' ? (thrown ?? {}) : { message: String(thrown) };
  const line = new RegExp(`\\b${FILE_NAME}:(\\d+)`).exec(stack)?.[1];
  const place = line ? `line ${line}: ` : '';
  // A script's own error may use the same words.
  const ofEngine = !isThrown || name === 'InternalError' || name === 'RangeError' ? (message ?? '') : '';
  if (/stack overflow|call stack/.test(ofEngine))
    return { failure: `${place}the script's functions call each other too deeply. Use a loop.`, isWorkerSpent: true };
  // With no memory left to make an error from, QuickJS throws null.
  if (!isThrown || thrown === null || /out of memory|string too long/.test(ofEngine)) {
    const failure = `${place}the script needs more than its ${MEMORY_LIMIT_MB} MB of memory. Filter or group the rows in a sql step first.`;
    return { failure, isWorkerSpent: true };
  }
  const hint = MISSING.test(message ?? '') ? `. ${WAY_OUT}` : '';
  const text = `${name && name !== 'Error' ? `${name}: ` : ''}${message ?? JSON.stringify(thrown)}${hint}`;
  return { failure: place + text.slice(0, LONGEST_MESSAGE).replace(/(?<![.!?])$/, '.'), isWorkerSpent: false };
}
