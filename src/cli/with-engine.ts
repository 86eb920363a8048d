import { Engine } from '../engine/engine';
import { inputsOf } from '../engine/jobs/scheduled';
import { openProject } from '../engine/project';
import { Fault } from '../model/problems';
import { string } from '../model/value';
import type { Store } from '../store/store';
import type { Outcome } from './outcome';
import { withStore } from './with-store';

export interface EngineOptions {
  var?: string[];
  env?: string;
  at?: string;
  schedule?: string;
  isBackfill?: boolean;
  json?: boolean;
}

export function parseAssignment(option: string, text: string): [name: string, value: string] {
  const split = text.indexOf('=');
  if (split < 1) throw new Fault(`${option} takes NAME=VALUE, as in ${option} minimum=5.`);
  return [text.slice(0, split).trim().normalize(), text.slice(split + 1)];
}

export function withEngine(
  file: string,
  options: EngineOptions,
  work: (engine: Engine, store: Store) => Promise<Outcome>,
): Promise<Outcome> {
  const request = {
    env: options.env,
    at: options.at,
    overrides: new Map(
      options.var?.map((text) => parseAssignment('--var', text)).map(([name, text]) => [name, string(text)]),
    ),
  };
  return withStore(async (store) => {
    const project = await openProject(file, options.env, store);
    const scheduled =
      options.schedule === undefined ? {} : await inputsOf(project, options.schedule, options.isBackfill);
    const opened = await Engine.open(project, { ...request, ...scheduled }, store);
    const engine = await opened.asOf(opened.clock());
    try {
      return await work(engine, store);
    } finally {
      engine.close();
    }
  });
}
