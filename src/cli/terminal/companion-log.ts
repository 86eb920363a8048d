import { DateTime } from 'luxon';
import type { LocalFile } from '../../files/find';
import { duration, type RunListener } from '../../model/events';
import { messageOf } from '../../model/problems';
import { errorLine, statusText } from './lines';
import { harmless, paint } from './text';

const timeNow = (): string => paint('dim', DateTime.now().toFormat('yyyy-MM-dd HH:mm:ss'));

export const reportEnds =
  ({ label }: LocalFile): RunListener =>
  (event) => {
    if (event.type !== 'run_finished') return;
    const { id, job, status, ms, error } = event.run;
    const reason = error ? `\n  ${harmless(error)}` : '';
    console.log(`${timeNow()}  ${harmless(label)}  ${job}  ${statusText(status)}  ${duration(ms)}  run ${id}${reason}`);
  };

export const reportFault = (error: unknown): void => console.error(`${timeNow()}  ${errorLine(messageOf(error))}`);

export const reportTrouble = ({ label }: LocalFile, error: unknown): void =>
  reportFault(`${label}: ${messageOf(error)}`);
