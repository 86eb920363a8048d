// npm run bench [-- TASK…]: times the built command and its peers in turn, as whole processes, and checks their answers.
import assert from 'node:assert/strict';
import { api, commands } from './tasks/commands.js';
import { group, hugeCsv } from './tasks/files.js';
import { growth } from './tasks/growth.js';
import { postgres } from './tasks/postgres.js';
import { services } from './tasks/services.js';
import { fullSheet, read, refresh, write } from './tasks/sheets.js';
import { loop, starter, steps } from './tasks/steps.js';
import { withFolder } from './timing.js';

const TASKS = {
  read,
  write,
  refresh,
  group,
  postgres,
  steps,
  starter,
  loop,
  growth,
  services,
  commands,
  api,
  'full-sheet': fullSheet,
  'huge-csv': hugeCsv,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TASKS);
for (const name of names) assert.ok(TASKS[name], `The tasks are ${Object.keys(TASKS).join(', ')}.`);
await withFolder(async () => {
  for (const name of names) await TASKS[name]();
});
