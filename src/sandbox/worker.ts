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
import { explain, FILE_NAME, Thrown } from './failures';
import { preludeFor } from './prelude';
import { LONGEST_MESSAGE, MEMORY_LIMIT_MB, type ScriptCall, type ScriptMessage } from './protocol';

declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => never };

const PAGES_PER_MB = 16;
const STACK_BYTES = 1 << 20;
const MOST_MESSAGES = 10_000;
const MOST_REALMS = 32;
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
      if (context.runtime.hasPendingJob()) throw new Thrown(NOT_AWAITED);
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
    if (outcome.error) throw new Thrown(this.context.dump(scope.manage(outcome.error)));
    return scope.manage(outcome.value);
  }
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
