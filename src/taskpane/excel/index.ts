import pLimit from 'p-limit';
import type { LiveRequest } from '../../model/api/live';
import type { Host, HostListener } from '../host';
import { answer } from './answer';
import { select, selectedData } from './selection';
import { Session } from './session';
import { TypedRows } from './typed-rows';
import { watch } from './watch';

function hasDarkTheme(): boolean {
  const background = /^#(..)(..)(..)$/.exec(Office.context.officeTheme?.bodyBackgroundColor ?? '');
  if (!background) return matchMedia('(prefers-color-scheme: dark)').matches;
  return background.slice(1).reduce((sum, channel) => sum + Number.parseInt(channel, 16), 0) < 3 * 128;
}

/** `document.url` would be stale after Save As. */
const location = (): Promise<string> =>
  new Promise((resolve) => {
    Office.context.document.getFilePropertiesAsync(({ value }) => {
      const url = value?.url ?? Office.context.document.url ?? '';
      // A workbook that was never saved may give its bare name, such as Book1.
      resolve(/[\\/]/.test(url) ? url : '');
    });
  });

/** Undefined in an ordinary browser. */
export async function connectToExcel(listener: HostListener): Promise<Host | undefined> {
  if (typeof Office === 'undefined' || (await Office.onReady()).host !== Office.HostType.Excel) return undefined;
  const session = new Session((isWaiting) => listener.onWaitingForCellEdit(isWaiting));
  const typed = new TypedRows(() => listener.onDefinitionsChanged());
  await watch(session, listener, typed);
  // Excel queues 50 batches at most, and a write's requests must not overtake one another.
  const inTurn = pLimit(1);

  async function answerShowingProgress(request: LiveRequest): Promise<unknown> {
    const progress = request.kind === 'change' && request.progress && { sheet: request.sheet, ...request.progress };
    if (progress) listener.onWriting(progress);
    let goesOn = false;
    try {
      const answered = await session.run((context) => answer(context, request, typed));
      goesOn = Boolean(progress) && answered === null;
      return answered;
    } finally {
      if (request.kind === 'change' && !goesOn) listener.onWriting(undefined);
    }
  }

  return {
    isDark: hasDarkTheme(),
    location,
    select: (cell) => session.run((context) => select(context, cell)),
    selectedData: () => session.run(selectedData),
    answer: (request) => inTurn(() => answerShowingProgress(request)),
  };
}
