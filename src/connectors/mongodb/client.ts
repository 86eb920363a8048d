import {
  type AbstractCursor,
  type ClientSession,
  MongoClient,
  MongoError,
  MongoNetworkError,
  MongoServerError,
  MongoServerSelectionError,
  MongoWriteConcernError,
} from 'mongodb';
import { type Connection, labelOf, timeoutsOf } from '../../model/connection';
import { Fault } from '../../model/problems';
import { loginsIn } from '../../model/secrets';
import type { Session, Site } from '../connections';
import { lineFault, refusal, sentence, Unanswered } from '../faults';
import { waitAtMost } from '../requests';
import { tlsOptions } from '../tls';
import type { Request } from './values';

const LONGEST_CANCEL_MS = 5000;

/** How many arguments each method takes before its options. */
const OPTIONS_AT: [RegExp, number][] = [
  [/^(estimatedDocumentCount|drop)$/, 0],
  [/^(update|replace|distinct|findOneAnd(Update|Replace))/, 2],
];

function clientFor(connection: Connection, { folder, hide }: Site): MongoClient {
  const { host = '', port = 27_017, database = '', user, password, auth_source } = connection;
  const { url = `mongodb://${host}:${port}/${encodeURIComponent(database)}` } = connection;
  for (const login of loginsIn(url)) hide(login.password);
  const [, named = ''] = /\/\/(?:.*@)?\[?(::1|[^:/?,\]]*)/s.exec(url) ?? [];
  const { connect, idle } = timeoutsOf(connection);
  const timeouts = { connectTimeoutMS: connect, serverSelectionTimeoutMS: connect, socketTimeoutMS: idle };
  // The driver lets an option overrule the URL.
  const isInUrl = (option: string) => new RegExp(`[?&]${option}=`, 'i').test(url);
  const tls = isInUrl('tls') || isInUrl('ssl') ? undefined : tlsOptions({ ...connection, host: named }, folder);
  return new MongoClient(url, {
    ...(user && { auth: { username: user, password } }),
    ...(auth_source && { authSource: auth_source }),
    ...(tls && { tls: true, ...tls }),
    ...Object.fromEntries(Object.entries(timeouts).filter(([name]) => !isInUrl(name))),
    appName: 'run-workbook',
  });
}

export class Mongo implements Session {
  private client: MongoClient | undefined;
  private session: ClientSession | undefined;
  private pending = 0;

  constructor(
    private readonly connection: Connection,
    private readonly site: Site,
  ) {}

  open(): Promise<void> {
    return this.asking(async () => {
      this.client = clientFor(this.connection, this.site);
      await this.client.connect();
      this.session = this.client.startSession({ causalConsistency: false });
    });
  }

  async reset(): Promise<void> {
    await this.asking(async () => this.client?.db(this.connection.database).command({ ping: 1 }));
  }

  async close(): Promise<void> {
    const { client, session } = this;
    if (this.pending > 0 && client && session?.id)
      await waitAtMost(LONGEST_CANCEL_MS, client.db('admin').command({ killSessions: [session.id] }));
    await client?.close().catch(() => {});
  }

  call(request: Request): Promise<unknown> {
    return this.asking(async () => {
      const answer = await this.invoke(request);
      return request.method === 'bulkWrite' ? { ...(answer as object) } : answer;
    });
  }

  async *documents(request: Request): AsyncGenerator<unknown[]> {
    const cursor = await this.asking(async () => {
      const made = this.invoke(request) as AbstractCursor & Record<string, (given: unknown) => void>;
      for (const [step, given] of request.chain ?? []) made[step]?.(given);
      return made;
    });
    while (await this.asking(() => cursor.hasNext())) yield cursor.readBufferedDocuments();
  }

  private invoke({ collection, method, given }: Request): unknown {
    const target = this.client?.db(this.connection.database).collection(collection);
    const at = OPTIONS_AT.find(([pattern]) => pattern.test(method))?.[1] ?? 1;
    // A write with no filter is left for the driver to refuse, as it would otherwise hit every document.
    const filled = Array.from(
      { length: at },
      (_, index) => given[index] ?? (/^(find|findOne|count.*|distinct)$/.test(method) ? {} : null),
    );
    const options = { ...(given[at] as object), session: this.session };
    return Reflect.apply(Reflect.get(target ?? {}, method), target, [...filled, options]);
  }

  private async asking<T>(request: () => Promise<T>): Promise<T> {
    this.pending++;
    try {
      return await request();
    } catch (error) {
      // This is no refusal: the write is done, and too few other members have confirmed it.
      if (error instanceof MongoWriteConcernError) throw new Unanswered(`MongoDB: ${sentence(error.message)}`);
      if (error instanceof MongoServerError) throw refusal('MongoDB', error.message, error.codeName ?? error.code);
      const isLine = error instanceof MongoNetworkError || error instanceof MongoServerSelectionError;
      if (error instanceof MongoError && !isLine) throw new Fault(`MongoDB's driver: ${error.message}`);
      throw lineFault(error, labelOf(this.connection));
    } finally {
      this.pending--;
    }
  }
}
