import pLimit, { type LimitFunction } from 'p-limit';
import type { LogLevel } from '../model/events';
import { Fault } from '../model/problems';
import { Threads } from '../threads/threads';
import { unlessAborted } from '../threads/unless-aborted';
import type { ScriptCall, ScriptMessage, ScriptReturn } from './protocol';

export interface Listener {
  log(level: LogLevel, message: string): void;
  /** Answers a script's request to its database. If this throws, the script is ended. */
  answer?(request: string): Promise<string>;
}

const inPool = pLimit(16);
/** By run, so that one whose scripts never end leaves threads for the others. */
const turns = new WeakMap<object, LimitFunction>();

// The thread's own stack must be deeper than the one that QuickJS guards, or it would overflow first.
const threads = new Threads('sandbox.cjs', { stackSizeMb: 64 });

/** Runs a script on a thread of its own, which is ended if `signal` says so. */
export function runScript(
  call: ScriptCall,
  run: object,
  listener: Listener,
  signal: AbortSignal,
): Promise<ScriptReturn> {
  const inTurn = turns.getOrInsertComputed(run, () => pLimit(4));
  return unlessAborted(
    inTurn(() => inPool(onThread, call, listener, signal)),
    signal,
  );
}

function onThread(call: ScriptCall, listener: Listener, signal: AbortSignal): Promise<ScriptReturn> {
  return new Promise<ScriptReturn>((resolve, reject) => {
    signal.throwIfAborted();
    const worker = threads.take();
    const release = (isSpent: boolean) => {
      signal.removeEventListener('abort', onAbort);
      worker.off('message', onMessage).off('error', fail).unref();
      if (isSpent) void worker.terminate();
      else threads.putAside(worker);
    };
    const fail = (error: unknown, isSpent = true) => {
      release(isSpent);
      reject(error);
    };
    const onAbort = () => fail(signal.reason);
    const reply = (answer: string) => {
      const flag = call.database?.flag as Int32Array;
      worker.postMessage(answer);
      Atomics.store(flag, 0, 1);
      Atomics.notify(flag, 0);
    };
    const onMessage = (message: ScriptMessage) => {
      if ('log' in message) listener.log(message.level, message.log);
      else if ('request' in message) listener.answer?.(message.request).then(reply, fail);
      else if ('failure' in message) fail(new Fault(message.failure), message.isWorkerSpent);
      else {
        release(false);
        resolve(message.returned);
      }
    };
    signal.addEventListener('abort', onAbort);
    worker.on('message', onMessage).on('error', fail).postMessage(call);
  });
}
