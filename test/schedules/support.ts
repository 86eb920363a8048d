import { expect } from 'vitest';
import { sheetsOf } from '../jobs/support';
import { deskWith } from '../support/desk';

export const sheetsWith = (jobs, Schedules, variables = []) => ({ ...sheetsOf(jobs, variables), Schedules });

export const scheduled = (jobs, schedules, variables = [], files = {}) =>
  deskWith(sheetsWith(jobs, schedules, variables), files);

/** `due` at a time of January 2027, written as `04 09:30`, or at a whole ISO time. */
export const due = (desk, at, ...args) =>
  desk.json('due', 'book.xlsx', '--at', at.length > 11 ? at : `2027-01-${at.replace(' ', 'T')}`, ...args);

export const history = (desk, ...args) => desk.json('history', 'book.xlsx', '--limit', '5000', ...args);

/** As `due` takes them. */
export const short = (clock) => clock.slice(8, 16).replace('T', ' ');

export const clocks = ({ runs }, job?) =>
  runs.filter((run) => !job || run.job === job).map(({ clock }) => short(clock));

export const missed = ({ document }) =>
  document.missed.map(({ schedule, count, first, last, reason }) =>
    count === 0 ? `${schedule}: ${reason}` : `${schedule}: ${count} from ${short(first)} to ${short(last)}, ${reason}`,
  );

export const soon = <T>(read: () => T) => expect.poll(read, { timeout: 20_000, interval: 40 });

/** Oldest first, through a companion's API. */
export const runsAt = async ({ send }, book = 'book.xlsx') =>
  (await (await send(`workbooks/${book}/runs?limit=500`)).json()).runs.reverse();
