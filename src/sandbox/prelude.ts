import { LONG_NUMBER } from '../model/exact-json';
import { MONGODB_READS, MONGODB_WRITES } from '../model/mongodb';
import { watchBuiltIns } from './built-ins';
import { type Codec, makeCodec } from './codec';
import { trackDates } from './dates';
import { makeMongoShell } from './mongo-shell';
import type { ScriptCall, ScriptReturn } from './protocol';

export interface Host {
  /** The message is JSON, as a NUL would end a plain string on its way out. */
  log(level: string, message: string): void;
  result(name: string): string;
  ask(request: string): string;
}

/**
 * Starts a script, and gives the function to call once its promises have run.
 * `json` is that of the script's value, and `facts` that of the rest of a `ScriptReturn`.
 */
type Runner = (script: () => unknown, call: string) => () => { json: string; facts: string; isReusable: boolean };

interface Parts {
  longNumber: string;
  /** Of a mongodb step. */
  mongo?: { makeShell: typeof makeMongoShell; methods: string[] };
  makeCodec: typeof makeCodec;
  trackDates: typeof trackDates;
  watchBuiltIns: typeof watchBuiltIns;
}

/** Runs inside the sandbox, from its own source text, so it can use nothing from outside its body. */
function prelude(host: Host, parts: Parts): Runner {
  const { parse, stringify } = JSON;
  const dates = parts.trackDates();
  const results = new Map<string, unknown>();
  const shell = parts.mongo?.makeShell(host.ask, parts.mongo.methods, dates);
  let call: Pick<ScriptCall, 'globals' | 'isUtc' | 'database'>;
  let codec: Codec;
  let etl: { globals: Record<string, unknown> };

  // An empty array has no keys to name its columns, so it is traced back to the result that it was filtered from.
  const sources = new WeakMap<object, string>();
  for (const name of ['filter', 'slice', 'toSorted', 'toReversed'] as const) {
    const method = Array.prototype[name];
    Object.defineProperty(Array.prototype, name, {
      value(this: unknown[], ...given: unknown[]) {
        const made: unknown[] = Reflect.apply(method, this, given);
        const source = sources.get(this);
        if (source !== undefined) sources.set(made, source);
        return made;
      },
    });
  }

  function shown(value: unknown): string {
    if (typeof value !== 'object' || value instanceof Error) return String(value);
    const data = value instanceof Map || value instanceof Set ? [...value] : value;
    try {
      return codec.encode(data, '');
    } catch {
      const seen = new Set<unknown>();
      return stringify(data, (_, item) => {
        if (typeof item === 'bigint' || (typeof item === 'number' && !Number.isFinite(item))) return String(item);
        if (typeof item !== 'object' || item === null) return item;
        return seen.has(item) ? '…' : seen.add(item) && item;
      });
    }
  }
  const logger =
    (level: string) =>
    (...values: unknown[]) =>
      host.log(level, stringify(values.map(shown).join(' ')));

  Object.assign(globalThis, {
    ...shell?.globals,
    Date: dates.TrackedDate,
    console: {
      log: logger('info'),
      info: logger('info'),
      table: logger('info'),
      debug: logger('debug'),
      warn: logger('warning'),
      error: logger('error'),
    },
    __value: (json: string) => codec.decode(json),
    __result(name: string) {
      if (!results.has(name)) {
        results.set(name, codec.decode(host.result(name)));
        shell?.adopt(results.get(name), call.database?.columns[name] ?? {});
      }
      const result = results.get(name);
      if (Array.isArray(result)) sources.set(result, name);
      return result;
    },
  });
  const refuse = () => {
    throw new TypeError("etl.globals cannot be replaced. Set each variable by its name: etl.globals['x'] = 1");
  };
  Object.defineProperty(globalThis, 'etl', { get: () => etl, set: refuse });
  const tidyUp = parts.watchBuiltIns();

  const isSame = (a: unknown, b: unknown): boolean =>
    a === b || (typeof a === 'object' && typeof b === 'object' && shown(a) === shown(b));

  function finish(given: unknown, before: Map<string, unknown>): ReturnType<ReturnType<Runner>> {
    const { globals } = etl;
    const cursor = shell?.requestOf(given);
    const value = cursor ? null : given;
    results.clear();
    const changed = [...new Set([...before.keys(), ...Object.keys(globals)])].filter(
      (name) => !isSame(before.get(name), globals[name]),
    );
    const facts: Omit<ScriptReturn, 'json'> = {
      rowCount: Array.isArray(value) ? value.length : Number(value !== null && value !== undefined),
      source: sources.get(value as object),
      cursor,
      globals: changed.map((name) => [
        name,
        codec.encode(globals[name], `etl.globals.${name}`),
        globals[name] instanceof dates.TrackedDate,
      ]),
    };
    return { json: codec.encode(value, 'the result'), facts: stringify(facts), isReusable: tidyUp() };
  }

  return (script, callJson) => {
    call = parse(callJson);
    codec = parts.makeCodec(dates, parts.longNumber, call.isUtc);
    const before = new Map(call.globals.map(([name, value]) => [name, codec.decode(value)]));
    const globals: Record<string, unknown> = Object.create(null);
    for (const [name, value] of call.globals) globals[name] = codec.decode(value);
    etl = Object.defineProperty({ globals }, 'globals', { get: () => globals, set: refuse });
    const value = script();
    let outcome: { value: unknown } | { thrown: unknown } = shell
      ? { thrown: 'the script awaits something that never comes' }
      : { value };
    if (shell)
      (value as Promise<unknown>).then(
        (given) => (outcome = { value: given }),
        (thrown) => (outcome = { thrown }),
      );
    return () => {
      if ('thrown' in outcome) throw outcome.thrown;
      return finish(outcome.value, before);
    };
  };
}

const MONGO = `{ makeShell: ${makeMongoShell}, methods: ${JSON.stringify([...MONGODB_READS, ...MONGODB_WRITES])} }`;

/** The source of a function that takes the `Host`, and gives the `Runner` of scripts. */
export const preludeFor = (hasDatabase: boolean): string => `(host) => (${prelude})(host, {
  longNumber: ${JSON.stringify(LONG_NUMBER)},
  mongo: ${hasDatabase ? MONGO : undefined},
  makeCodec: ${makeCodec},
  trackDates: ${trackDates},
  watchBuiltIns: ${watchBuiltIns},
})`;
