import { type MessagePort, parentPort, receiveMessageOnPort } from 'node:worker_threads';
import variant from '@jitl/quickjs-singlefile-cjs-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSWASMModule,
  Scope,
} from 'quickjs-emscripten-core';
import type { LogLevel } from '../model/events';
import { preludeFor } from './prelude';
import { MEMORY_LIMIT_MB, type ScriptCall, type ScriptMessage } from './protocol';

declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => never };

const PAGES_PER_MB = 16;
const STACK_BYTES = 1 << 20;
/** More than is shown, so that a secret is still whole when it is masked. */
const LONGEST_MESSAGE = 50_000;
const MOST_MESSAGES = 10_000;
const MOST_REALMS = 32;
const FILE_NAME = 'script';
const NOT_AWAITED = 'the script leaves work to a promise, which would never run. Leave out async, await and then.';

const port = parentPort as MessagePort;
const send = (message: ScriptMessage) => port.postMessage(message);

// QuickJS asks this for the local zone. In UTC, the day that a script reads from a date is the day that was written.
Date.prototype.getTimezoneOffset = () => 0;

/** The engine of one step. Setting one up takes far longer than most scripts do, so a loop's rounds share it. */
class Realm {
  private readonly context: QuickJSContext;
  private readonly lasting = new Scope();
  private readonly runner: QuickJSHandle;
  private results = new Map<string, string>();
  private messages = 0;
  private flag: Int32Array | undefined;
  /** Its last script left nothing that the next could find. */
  isReusable = true;

  constructor(quickjs: QuickJSWASMModule, hasDatabase: boolean) {
    const { lasting } = this;
    const context = lasting.manage(quickjs.newContext());
    this.context = context;
    context.runtime.setMaxStackSize(STACK_BYTES);
    const host = lasting.manage(context.newObject());
    const log = context.newFunction('log', (level, message) =>
      this.log(context.dump(level), JSON.parse(context.getString(message))),
    );
    const result = context.newFunction('result', (name) =>
      context.newString(this.results.get(context.getString(name)) ?? 'null'),
    );
    const ask = context.newFunction('ask', (request) => context.newString(this.ask(context.getString(request))));
    context.setProp(host, 'ask', lasting.manage(ask));
    context.setProp(host, 'log', lasting.manage(log));
    context.setProp(host, 'result', lasting.manage(result));
    const setUp = this.take(context.evalCode(preludeFor(hasDatabase), 'prelude'), lasting);
    this.runner = this.take(context.callFunction(setUp, context.undefined, host), lasting);
  }

  run({ code, results, globals, isUtc, database }: ScriptCall): ScriptMessage {
    const { context } = this;
    const scope = new Scope();
    this.results = new Map(results);
    this.messages = 0;
    this.flag = database?.flag;
    this.isReusable = false;
    let message: ScriptMessage;
    try {
      const script = this.take(
        context.evalCode(`(${database ? 'async ' : ''}function () { ${code}\n})`, FILE_NAME),
        scope,
      );
      const call = scope.manage(context.newString(JSON.stringify({ globals, isUtc, database })));
      const finish = this.take(context.callFunction(this.runner, context.undefined, script, call), scope);
      if (database) context.runtime.executePendingJobs();
      const returned = this.take(context.callFunction(finish, context.undefined), scope);
      const part = (name: string) => scope.manage(context.getProp(returned, name));
      if (context.runtime.hasPendingJob()) throw { thrown: NOT_AWAITED };
      message = {
        returned: { ...JSON.parse(context.getString(part('facts'))), json: context.getString(part('json')) },
      };
      this.isReusable = context.dump(part('isReusable'));
    } catch (error) {
      message = explain(error);
    }
    this.results.clear();
    if (!('failure' in message && message.isWorkerSpent)) scope.dispose();
    return message;
  }

  dispose(): void {
    this.lasting.dispose();
  }

  /** The thread stands still until the answer is there, so that a script may await it or not. */
  private ask(request: string): string {
    const flag = this.flag as Int32Array;
    Atomics.store(flag, 0, 0);
    send({ request });
    Atomics.wait(flag, 0, 0);
    return receiveMessageOnPort(port)?.message;
  }

  private log(level: LogLevel, message: string): void {
    if (++this.messages <= MOST_MESSAGES) send({ level, log: message.slice(0, LONGEST_MESSAGE) });
    if (this.messages === MOST_MESSAGES + 1)
      send({ level: 'warning', log: 'the script logs too much; the rest is left out.' });
  }

  private take(outcome: ReturnType<QuickJSContext['evalCode']>, scope: Scope): QuickJSHandle {
    if (outcome.error) throw { thrown: this.context.dump(scope.manage(outcome.error)) };
    return scope.manage(outcome.value);
  }
}

const MISSING = /^'(require|process|fetch|XMLHttpRequest|setTimeout|setInterval|Intl)' is not defined/;
const WAY_OUT =
  'A script has no modules, files, network, environment, timers or Intl. Use other steps, and tokens, for those';

function explain(error: unknown): ScriptMessage {
  const isThrown = typeof error === 'object' && error !== null && 'thrown' in error;
  const thrown = (isThrown ? error.thrown : error) as Partial<Error> | string | null;
  const { name, message, stack = '' } = typeof thrown === 'object' ? (thrown ?? {}) : { message: String(thrown) };
  const line = new RegExp(`\\b${FILE_NAME}:(\\d+)`).exec(stack)?.[1];
  const place = line ? `line ${line}: ` : '';
  if (/stack overflow|call stack/.test(message ?? ''))
    return { failure: `${place}the script's functions call each other too deeply. Use a loop.`, isWorkerSpent: true };
  // With no memory left to make an error from, QuickJS throws null.
  if (!isThrown || thrown === null || /out of memory|string too long/.test(message ?? '')) {
    const failure = `${place}the script needs more than its ${MEMORY_LIMIT_MB} MB of memory. Filter or group the rows in a sql step first.`;
    return { failure, isWorkerSpent: true };
  }
  const hint = MISSING.test(message ?? '') ? `. ${WAY_OUT}` : '';
  const text = `${name && name !== 'Error' ? `${name}: ` : ''}${message ?? JSON.stringify(thrown)}${hint}`;
  return { failure: place + text.slice(0, LONGEST_MESSAGE).replace(/(?<![.!?])$/, '.'), isWorkerSpent: false };
}

const realms = new Map<string, Realm>();

function discard(name: string): void {
  realms.get(name)?.dispose();
  realms.delete(name);
}

function answer(quickjs: QuickJSWASMModule, call: ScriptCall): void {
  const realm = realms.getOrInsertComputed(call.realm, () => new Realm(quickjs, call.database !== undefined));
  const message = realm.run(call);
  send(message);
  if ('failure' in message && message.isWorkerSpent) return;
  const [oldest = ''] = realms.keys();
  if (!realm.isReusable) discard(call.realm);
  else if (realms.size > MOST_REALMS) discard(oldest);
}

const wasmMemory = new WebAssembly.Memory({ initial: 16 * PAGES_PER_MB, maximum: MEMORY_LIMIT_MB * PAGES_PER_MB });
newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory })).then((quickjs) =>
  port.on('message', (call: ScriptCall) => answer(quickjs, call)),
);
