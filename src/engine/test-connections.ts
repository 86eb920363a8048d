import { probe, probeStorage } from '../connectors/probe';
import { isRemote } from '../files/find';
import type { ConnectionTest } from '../model/api/replies';
import type { Connection } from '../model/connection';
import type { Job, Step } from '../model/definitions';
import type { Field } from '../model/field';
import { Fault, messageOf } from '../model/problems';
import { schemasOf } from '../model/step-types';
import { parseSetting } from '../model/step-types/declare';
import type { Token } from '../model/tokens/token';
import { string, type Value } from '../model/value';
import { Catalog } from '../model/variables/catalog';
import { NotYetKnown, type Variables } from '../model/variables/variables';
import type { Engine } from './engine';
import { connectionsOf } from './jobs/workshop';

interface Target {
  cell: string;
  connection?: Connection;
  address?: string;
  block?: Value;
}

/** What the step reaches, with its variables as a run would start. A file's name need not be known, as only its server is tried. */
function targetsOf(step: Step, variables: Variables): Target[] {
  const render = (field: Field, standIn?: Value) => {
    const value = (token: Token) => {
      if (token.source !== 'step' && token.source !== 'row') return variables.atStart(token);
      if (standIn) return standIn;
      throw new NotYetKnown(token.text);
    };
    return field.render({ value, table: () => undefined });
  };
  const [field, schema] = [step.settings.get('connection'), schemasOf(step.type).get('connection')];
  const paths = [...step.settings.values()].filter(({ place }) => place === 'path');
  const given = field && schema && parseSetting(schema, render(field), field.cell);
  if (paths.length === 0) return field ? [{ cell: field.cell, connection: given as Connection }] : [];
  return paths.flatMap((path) => {
    const address = String(render(path, string('_')));
    return isRemote(address) ? { cell: path.cell, address, block: given as Value | undefined } : [];
  });
}

/** Tries each different connection of these steps once, all at the same time. */
export async function testConnections(
  engine: Engine,
  steps: [Job, Step][],
  signal: AbortSignal,
): Promise<ConnectionTest[]> {
  const connections = connectionsOf(engine, engine.clock());
  const tests = new Map<string, Promise<ConnectionTest>>();
  const mayCreate = steps.some(([, { effect }]) => effect);
  const test = ({ connection, address = '', block }: Target) =>
    connection ? probe(connection, connections, signal, mayCreate) : probeStorage(address, block, connections, signal);
  for (const [job, step] of steps) {
    const outcome = (cell: string, status: ConnectionTest['status'], message: string) => ({
      cell,
      status,
      message: engine.secrets.mask(message),
    });
    try {
      for (const target of targetsOf(
        step,
        engine.variablesOf(new Catalog(engine.project.definitions.variables, job.name)),
      )) {
        const { cell, connection, address, block } = target;
        const key = JSON.stringify([connection, address?.split('/', 3), block?.type === 'block' && [...block.entries]]);
        if (tests.has(key)) continue;
        tests.set(
          key,
          test(target).then(
            (message) => outcome(cell, 'ok', message),
            (error) => outcome(cell, 'fault', messageOf(error)),
          ),
        );
      }
    } catch (error) {
      if (!(error instanceof Fault || error instanceof NotYetKnown)) throw error;
      const cell = step.settings.get('connection')?.cell;
      const message =
        error instanceof Fault ? error.message : `it depends on ${error.message}, which only a run gives.`;
      if (cell)
        tests.set(message, Promise.resolve(outcome(cell, error instanceof Fault ? 'fault' : 'unknown', message)));
    }
  }
  return Promise.all(tests.values()).finally(() => connections.close());
}
