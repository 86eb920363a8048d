import type { Dates } from './dates';

export interface MongoShell {
  /** `db`, `ObjectId` and the like. */
  globals: object;
  /** Gives a result's values the types that MongoDB has for them. */
  adopt(rows: unknown, columns: Record<string, 'date' | 'decimal'>): void;
  /** The request that it stands for, if the value is a cursor. */
  requestOf(value: unknown): string | undefined;
}

/**
 * What a mongodb step's script sees of its database. Values cross as Extended JSON, and each call waits for its answer.
 * This runs inside the sandbox, so it can use nothing from outside its body.
 */
export function makeMongoShell(ask: (request: string) => string, methods: string[], dates: Dates): MongoShell {
  const { parse, stringify } = JSON;

  /** A value that JavaScript has no type for. `json` is what it is in a result. */
  class Bson {
    constructor(
      readonly extended: unknown,
      readonly json: string,
    ) {}
    asResult() {
      return this.json;
    }
    toString() {
      return this.json.startsWith('"') ? parse(this.json) : this.json;
    }
    toJSON() {
      return this.toString();
    }
    valueOf() {
      return /^[-\d]/.test(this.json) ? Number(this.json) : this.toString();
    }
    equals(other: unknown) {
      return String(this) === String(other);
    }
  }

  function sent(this: Record<string, unknown>, key: string): unknown {
    const value = this[key];
    if (value instanceof Bson) return value.extended;
    if (value instanceof RegExp)
      return { $regularExpression: { pattern: value.source, options: value.flags.replace(/[^ims]/g, '') } };
    if (typeof value === 'bigint') return { $numberLong: String(value) };
    if (typeof value === 'number' && !Number.isFinite(value)) return { $numberDouble: String(value) };
    if (typeof value === 'function') throw new TypeError('a function cannot be sent to the database');
    // Leaving an undefined value out of a filter would have it match everything.
    if (!(value instanceof dates.TrackedDate)) return value ?? null;
    const described = dates.describe(value, true);
    if ('fault' in described) throw new TypeError(`a value ${described.fault}`);
    return { $moment: described.text };
  }

  function received(_key: string, value: Record<string, string> | null): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if ('$bson' in value) return new Bson(parse(value.$bson as string), value.json as string);
    if ('$moment' in value) return new dates.TrackedDate(value.$moment as string);
    if ('$numberDouble' in value) return Number(value.$numberDouble);
    return '$numberLong' in value ? BigInt(value.$numberLong as string) : value;
  }

  function call(request: object) {
    const { value, failure } = parse(ask(stringify(request, sent)), received);
    if (failure) throw new Error(failure);
    return value;
  }

  class Cursor {
    private rows: unknown[] | undefined;
    constructor(readonly request: { collection: string; method: string; given: unknown[]; chain: unknown[] }) {}
    toArray(): unknown[] {
      this.rows ??= call(this.request);
      return this.rows as unknown[];
    }
    [Symbol.iterator]() {
      return this.toArray()[Symbol.iterator]();
    }
    forEach(visit: (row: unknown) => void) {
      for (const row of this) visit(row);
    }
  }
  for (const step of ['sort', 'limit', 'skip', 'project']) {
    Object.defineProperty(Cursor.prototype, step, {
      value(this: Cursor, given: unknown) {
        this.request.chain.push([step, given]);
        return this;
      },
    });
  }

  function collection(name: string) {
    const cursor = (method: string, given: unknown[]) => new Cursor({ collection: name, method, given, chain: [] });
    const direct = methods.map((method) => [
      method,
      (...given: unknown[]) => call({ collection: name, method, given }),
    ]);
    return {
      ...Object.fromEntries(direct),
      find: (...given: unknown[]) => cursor('find', given),
      aggregate(...given: unknown[]) {
        const made = cursor('aggregate', given);
        // One that writes is not asked for its rows, and must run all the same.
        if (/"\$(out|merge)":/.test(stringify(given, sent))) made.toArray();
        return made;
      },
    };
  }

  // Neither is an arrow function, so that a script may write `new` before it or not.
  function objectId(given: unknown) {
    if (!/^[\da-f]{24}$/i.test(String(given))) throw new TypeError('an ObjectId is 24 hexadecimal digits');
    return new Bson({ $oid: String(given) }, stringify(String(given).toLowerCase()));
  }

  function decimal(given: unknown) {
    if (!/^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(String(given)))
      throw new TypeError(`"${given}" is not a decimal number`);
    return new Bson({ $numberDecimal: String(given) }, String(given));
  }

  return {
    globals: {
      db: { collection },
      ObjectId: objectId,
      Decimal128: decimal,
      ISODate: (text: string) => new dates.TrackedDate(text),
    },
    adopt(rows, columns) {
      for (const [name, type] of Object.entries(columns)) {
        for (const row of rows as Record<string, string | null>[]) {
          const value = row[name] ?? null;
          if (value !== null)
            Object.assign(row, { [name]: type === 'date' ? new dates.TrackedDate(value) : decimal(value) });
        }
      }
    },
    requestOf: (value) => (value instanceof Cursor ? stringify(value.request, sent) : undefined),
  };
}
