import type { LocalFile } from '../../files/find';
import { help } from '../../scheduler/helper';
import { FileWorkbooks } from '../../xlsx/file-workbooks';
import { EXIT, type Outcome } from '../outcome';
import { drainOnSignals } from '../signals';
import { reportEnds, reportTrouble } from '../terminal/companion-log';
import { withStore } from '../with-store';

export const helper = (): Promise<Outcome> =>
  withStore(async (store) => {
    const control = drainOnSignals();
    const workbooks = (file: LocalFile) => new FileWorkbooks(file, store);
    await help(
      { store, control, workbooks, now: Date.now, listener: reportEnds, onTrouble: reportTrouble },
      control.begin,
    );
    return { exit: EXIT.success };
  });
