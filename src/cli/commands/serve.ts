import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { readEnvironment } from '../../engine/environment';
import { openProject } from '../../engine/project';
import type { LocalFile } from '../../files/find';
import type { RunListener } from '../../model/events';
import { count, Fault, messageOf } from '../../model/problems';
import { runSchedules } from '../../scheduler/scheduler';
import { companionPort, parsePort } from '../../server/address';
import { Shelf } from '../../server/books/shelf';
import { ThroughPanes } from '../../server/live/through-panes';
import { Runner } from '../../server/runner';
import { startCompanion } from '../../server/server';
import type { Store } from '../../store/store';
import { tokenFile, userToken } from '../../store/token';
import { EXIT, type Outcome } from '../outcome';
import { drainOnSignals } from '../signals';
import { reportEnds, reportFault, reportTrouble } from '../terminal/companion-log';
import { harmless, isTerminal } from '../terminal/text';
import { withStore } from '../with-store';

export interface ServeOptions {
  port?: string;
  env?: string;
  forget?: boolean;
}

function portOf(written: string | undefined, home: string): number {
  if (written === undefined) return companionPort(home);
  const port = written === '0' ? 0 : parsePort(written);
  if (port === undefined)
    throw new Fault(`"${written}" is not a port. Write a number up to 65535, or 0 for any that is free.`);
  return port;
}

/** One that cannot be read does not keep the others from being served. */
async function remember(files: string[], env: string | undefined, store: Store): Promise<void> {
  const faults: unknown[] = [];
  for (const written of files) {
    try {
      const { file, folder } = await openProject(written, env, store);
      await readEnvironment(folder, env);
      store.places.trust(file.path);
      store.serve({ path: file.path, env: env ?? '' }, true);
    } catch (error) {
      faults.push(error);
    }
  }
  if (faults.length > 0 && faults.length === files.length) throw faults[0];
  for (const fault of faults) reportFault(new Fault(`${messageOf(fault)} It is left out.`));
}

async function forget(files: string[], env: string | undefined, store: Store): Promise<Outcome> {
  if (files.length === 0) throw new Fault('--forget needs a workbook. Name it.');
  for (const written of files) {
    const path = await realpath(written).catch(() => resolve(written));
    const posts = store.served.list().filter((post) => post.path === path && post.env === (env ?? post.env));
    for (const post of posts) store.serve(post, false);
    console.log(
      harmless(
        posts.length > 0
          ? `The companion no longer runs the schedules of ${path}.`
          : `The companion does not run the schedules of ${path}.`,
      ),
    );
  }
  return { exit: EXIT.success };
}

export function serve(files: string[], options: ServeOptions): Promise<Outcome> {
  return withStore(async (store) => {
    if (options.forget) return forget(files, options.env, store);
    const { home } = store;
    const port = portOf(options.port, home);
    await remember(files, options.env, store);
    if (files.length > 0 && options.port === undefined && store.served.hasCompanion()) {
      console.log('The companion is running already, and now has these schedules too.');
      return { exit: EXIT.success };
    }
    const shelf = new Shelf(store);
    const control = drainOnSignals();
    const listener =
      (file: LocalFile): RunListener =>
      (event) => {
        shelf.notify(file.path);
        reportEnds(file)(event);
      };
    const runner = new Runner(control.stop, listener, reportFault);
    const { address, close } = await startCompanion(store, shelf, runner, port);

    store.served.markCompanion();

    // Output that goes elsewhere may end up in a log that others can read.
    if (isTerminal(process.stdout)) console.log(`Listening. In a browser, open ${address}/#token=${userToken(home)}`);
    else console.log(`Listening on ${address}, with the token in ${tokenFile(home)}`);
    if (address.startsWith('http:')) console.log('For the pane in Excel, first run: run-workbook install');
    const served = store.served.list().map(({ path, env }) => `\n  ${harmless(path)}${env && ` (--env ${env})`}`);
    if (served.length > 0)
      console.log(`Running the schedules of ${count(served.length, 'workbook')}:${served.join('')}`);

    await runSchedules(
      {
        store,
        control,
        listener,
        now: Date.now,
        workbooks: (file) => new ThroughPanes(file, store, shelf.paneOf),
        onTrouble: reportTrouble,
      },
      () => shelf.connected().length > 0,
      reportFault,
    );
    // A cancelled write may need its pane to put things back.
    await runner.finished();
    await close();
    return { exit: EXIT.success };
  });
}
