import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import ExcelJS from 'exceljs';
import { expect, onTestFinished } from 'vitest';
import { CODE_CACHE, COMMAND, NODE_FLAGS } from './command';

export { COMMAND };

const SHORTHAND = ['from', 'to', 'code', 'var_key', 'var_value'];

/** A row of the Steps sheet. `from`, `to`, `code`, `var_key` and `var_value` are short for their `details.` columns. */
export const step = (step_name, type, more = {}) => ({
  step_name,
  step: type,
  ...Object.fromEntries(
    Object.entries(more).map(([key, value]) => [SHORTHAND.includes(key) ? `details.${key}` : key, value]),
  ),
});

export const sql = (name, code, more = {}) => step(name, 'sql', { code, ...more });

export const variable = (step_name, value, more = {}) => step(step_name, undefined, { var_value: value, ...more });

/** Rows are arrays of cells, or objects whose keys become the header. */
export function fillSheet(sheet, rows) {
  if (rows.every(Array.isArray)) return sheet.addRows(rows);
  const header = [...new Set(rows.flatMap(Object.keys))];
  return sheet.addRows([header, ...rows.map((row) => header.map((key) => row[key] ?? null))]);
}

/** A user's folder, with a state of its own, where the built command is run. It is removed after the test. */
export class Desk {
  root = realpathSync.native(mkdtempSync(join(tmpdir(), 'run-workbook-test-')));
  folder = join(this.root, 'work');
  home = join(this.root, 'home');
  env = {};
  program = COMMAND;

  constructor() {
    mkdirSync(this.folder);
    // Windows lets go of a killed process's files only after a moment.
    onTestFinished(() => rm(this.root, { recursive: true, force: true, maxRetries: 10 }));
  }

  path(name = 'book.xlsx') {
    return join(this.folder, name);
  }

  write(name, content) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  bytes(name = 'book.xlsx') {
    return readFileSync(this.path(name));
  }

  text(name) {
    return this.bytes(name).toString();
  }

  /** Saves a workbook of these sheets. `adjust` gets the ExcelJS workbook first. */
  async book(sheets, { name = 'book.xlsx', adjust = (_workbook) => {} } = {}) {
    const workbook = new ExcelJS.Workbook();
    for (const [sheet, rows] of Object.entries(sheets)) fillSheet(workbook.addWorksheet(sheet), rows);
    adjust(workbook);
    this.write(name, Buffer.from(await workbook.xlsx.writeBuffer()));
  }

  /** The workbook as ExcelJS reads it. */
  open(name = 'book.xlsx') {
    return new ExcelJS.Workbook().xlsx.readFile(this.path(name));
  }

  async cells(sheet, name = 'book.xlsx') {
    const rows = (await this.open(name)).getWorksheet(sheet).getSheetValues();
    return Array.from(rows, (row = []) => Array.from(row, (value) => value ?? null).slice(1)).slice(1);
  }

  /** Starts the command, for a test that must act while it runs. */
  start(...args) {
    const { PATH, SystemRoot } = process.env;
    const env = {
      PATH,
      SystemRoot,
      TZ: 'UTC',
      NODE_COMPILE_CACHE: CODE_CACHE,
      RUN_WORKBOOK_HOME: this.home,
      ...this.env,
    };
    const child = spawn(process.execPath, [...NODE_FLAGS, this.program, ...args], { cwd: this.folder, env });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        output[stream] += text;
      });
    }
    onTestFinished(() => void child.kill('SIGKILL'));
    const ended = new Promise((resolve) => child.on('close', (code, signal) => resolve({ code, signal, ...output })));
    return { child, output, ended };
  }

  command(...args) {
    return this.start(...args).ended;
  }

  /** The command's JSON document, with its first run and that run's steps by name. */
  async json(...args) {
    const ended = await this.command(...args, '--json');
    expect(ended.stderr).not.toMatch(/^\s+at .*:\d+|has a bug here/m);
    const document = JSON.parse(ended.stdout);
    const [run] = document.runs;
    const steps = Object.fromEntries(run?.steps.map((each) => [each.name, each]) ?? []);
    const problems = document.problems.map(({ cell, message }) => (cell ? `${cell}: ${message}` : message));
    return {
      ...ended,
      document,
      runs: document.runs,
      run,
      steps,
      problems,
      log: run?.log?.map(({ message }) => message),
    };
  }

  run(...args) {
    return this.json('book.xlsx', ...args);
  }

  /** Runs book.xlsx, and expects every step to end well. */
  async succeed(...args) {
    const ended = await this.run(...args);
    const errors = ended.runs.flatMap((run) => [...run.steps, run].flatMap(({ error }) => error ?? []));
    expect({ code: ended.code, errors, problems: ended.code ? ended.problems : [] }).toEqual({
      code: 0,
      errors: [],
      problems: [],
    });
    return ended;
  }

  async show(name, format, job = 'main') {
    const { code, stdout, stderr } = await this.command('show', 'book.xlsx', job, name, '--format', format);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return stdout;
  }

  /** A step's latest result. */
  async rows(name, job = 'main') {
    return JSON.parse(await this.show(name, 'json', job));
  }
}

/** A desk with book.xlsx on it. An array stands for the Steps sheet alone. */
export async function deskWith(sheets, files = {}) {
  const desk = new Desk();
  await desk.book(Array.isArray(sheets) ? { Steps: sheets } : sheets);
  for (const [name, content] of Object.entries(files)) desk.write(name, content);
  return desk;
}

/** A query that would take hours. */
export const ENDLESS = 'select count(*) from range(1000000000000000) where hash(range) = 0';

export const statuses = (run) => Object.fromEntries(run.steps.map(({ name, status }) => [name, status]));

/** The rows of a global block of variables. */
export const blockOf = (name, entries) =>
  Object.entries(entries).map(([key, value]) => variable(name, value, { var_key: key, variable_scope: 'global' }));
