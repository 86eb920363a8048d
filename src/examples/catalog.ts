import { api } from './api';
import { database } from './database';
import type { MakeExample } from './example';
import { incremental } from './incremental';
import { loop } from './loop';
import { mailout } from './mailout';
import { pipeline } from './pipeline';
import { starter } from './starter';

export const EXAMPLES = { starter, pipeline, loop, incremental, database, api, mailout } satisfies Record<
  string,
  MakeExample
>;

export type ExampleName = keyof typeof EXAMPLES;

export const EXAMPLE_NAMES = Object.keys(EXAMPLES) as ExampleName[];

export const EXAMPLE_DESCRIPTIONS: Record<ExampleName, string> = {
  starter: 'Joins a CSV file with a sheet, and writes sales by region to a report.',
  pipeline: 'Chains jobs that extract, transform and load, with an alert if one fails.',
  loop: 'Runs JavaScript for each row of a sheet, and keeps running totals.',
  incremental: 'Loads only the rows that are new since the last successful run.',
  database: 'Keeps a sheet in step with a database, fetching only what has changed.',
  api: 'Pages through a web API, and counts its records by month.',
  mailout: 'Mails each manager a workbook of only their own rows.',
};
