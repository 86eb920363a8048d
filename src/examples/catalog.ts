import { api } from './api';
import { database } from './database';
import type { MakeExample } from './example';
import { incremental } from './incremental';
import { loop } from './loop';
import { mailout } from './mailout';
import { monthEnd } from './month-end/job';
import { pipeline } from './pipeline';
import { starter } from './starter';

const FOR_ANY_WORKBOOK = { starter, pipeline, loop, incremental, database, api, mailout };

export const EXAMPLES = { ...FOR_ANY_WORKBOOK, 'month-end': monthEnd } satisfies Record<string, MakeExample>;

export type ExampleName = keyof typeof EXAMPLES;

export const ALL_EXAMPLE_NAMES = Object.keys(EXAMPLES) as ExampleName[];

/** Those that can be added to a workbook that exists, which is all that the pane does. */
export const EXAMPLE_NAMES = Object.keys(FOR_ANY_WORKBOOK) as (keyof typeof FOR_ANY_WORKBOOK)[];

export const EXAMPLE_DESCRIPTIONS: Record<keyof typeof FOR_ANY_WORKBOOK, string> = {
  starter: 'Joins a CSV file with a sheet, and writes sales by region to a report.',
  pipeline: 'Chains jobs that extract, transform and load, with an alert if one fails.',
  loop: 'Runs JavaScript for each row of a sheet, and keeps running totals.',
  incremental: 'Loads only the rows that are new since the last successful run.',
  database: 'Keeps a sheet in step with a database, fetching only what has changed.',
  api: 'Pages through a web API, and counts its records by month.',
  mailout: 'Mails each manager a workbook of only their own rows.',
};
