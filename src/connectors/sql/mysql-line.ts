import type { Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Connection as Client,
  createConnection,
  type FieldPacket,
  type QueryError,
  type ResultSetHeader,
} from 'mysql2';
import { type Connection, labelOf, timeoutsOf } from '../../model/connection';
import type { Session } from '../connections';
import { lineFault, Refused, refusal, silence } from '../faults';
import { type Done, Requests, waitAtMost } from '../requests';
import { NO_TLS, tlsOptions } from '../tls';

const LONGEST_CANCEL_MS = 5000;
const ROWS_PER_BATCH = 1000;
const CONNECTION_KILLED = 1927;

export type Reply = { rows: unknown[][]; fields: FieldPacket[] } | ResultSetHeader;

const socketOf = (client: Client): Socket => (client as unknown as { stream: Socket }).stream;

function dial(connection: Connection, folder: string): Client {
  const { host = '', port = 3306, user, password, database } = connection;
  const tls = tlsOptions(connection, folder);
  const client = createConnection({
    ...(host.startsWith('/') ? { socketPath: host } : { host, port: Number(port) }),
    user,
    password,
    database,
    charset: 'utf8mb4',
    connectTimeout: timeoutsOf(connection).connect,
    supportBigNumbers: true,
    bigNumberStrings: true,
    dateStrings: true,
    jsonStrings: true,
    rowsAsArray: true,
    ssl: tls && { ...tls, verifyIdentity: tls.rejectUnauthorized },
    multipleStatements: true,
    // Otherwise a server could ask for any file on this computer.
    flags: ['-LOCAL_FILES'],
  });
  // Given an IP address, the driver would have the certificate checked against the name localhost.
  Object.assign(socketOf(client), { _host: host });
  return client;
}

/** The driver, with requests that always end, and errors in words. */
export class MysqlLine implements Session {
  /** As messages name it. */
  server = 'MySQL';
  private readonly client: Client;
  private readonly label: string;
  private readonly requests = new Requests();
  private isSignedIn = false;

  constructor(
    private readonly connection: Connection,
    private readonly folder: string,
  ) {
    this.label = labelOf(connection);
    this.client = dial(connection, folder).on('error', (error) => this.requests.lose(error));
  }

  async open(): Promise<void> {
    await this.asking((done) => this.client.connect(done));
    this.isSignedIn = true;
    const { idle } = timeoutsOf(this.connection);
    socketOf(this.client).setTimeout(idle, () => this.requests.lose(silence(idle)));
  }

  /** Unlike a plain reset, this also undoes a USE. */
  async reset(): Promise<void> {
    const { user, password, database } = this.connection;
    await this.asking((done) => this.client.changeUser({ user, password, database }, done));
  }

  async close(): Promise<void> {
    const isBusy = this.requests.isWaiting || this.requests.lostTo !== undefined;
    this.requests.lose(new Error('it was closed'));
    await waitAtMost(
      LONGEST_CANCEL_MS,
      isBusy ? this.killOnServer() : new Promise((resolve) => this.client.end(resolve)),
    );
    this.client.destroy();
    socketOf(this.client).destroy();
  }

  /** One for each statement, with all its rows. */
  replies(sql: string): Promise<Reply[]> {
    const replies: Reply[] = [];
    const add = (row: unknown) => {
      const last = replies.at(-1);
      if (Array.isArray(row) && last && 'rows' in last) last.rows.push(row);
      else replies.push(row as ResultSetHeader);
    };
    return this.asking(
      (done) =>
        this.client
          .query(sql)
          .on('fields', (fields: FieldPacket[] | undefined) => fields && replies.push({ fields, rows: [] }))
          .on('result', add)
          .on('end', () => done(null, replies))
          .on('error', done),
      sql,
    );
  }

  /** Hands `take` a query's rows in batches. It is prepared, since a plain query gives only six digits of a FLOAT. */
  async stream<T>(
    sql: string,
    take: (fields: FieldPacket[], rows: AsyncIterable<unknown[][]>) => Promise<T>,
  ): Promise<T> {
    const batches = new PassThrough({ objectMode: true, highWaterMark: 2 });
    // Rows that nobody wants any more must still be taken off the line, before it can serve again.
    for (const event of ['drain', 'close', 'error']) batches.on(event, () => this.client.resume());
    let taken: Promise<T> | undefined;
    let rows: unknown[] = [];
    const start = (fields: FieldPacket[]) => {
      taken = take(fields, batches);
      taken.catch(() => batches.destroy());
    };
    const add = (row: unknown) => {
      if (rows.push(row) < ROWS_PER_BATCH) return;
      if (!batches.destroyed && !batches.write(rows)) this.client.pause();
      rows = [];
    };
    try {
      await this.asking(
        (done) => this.client.execute(sql).on('fields', start).on('result', add).on('end', done).on('error', done),
        sql,
      );
    } catch (error) {
      batches.destroy();
      await taken?.catch(() => {});
      throw error;
    }
    batches.end(rows);
    return taken as Promise<T>;
  }

  private async asking<T>(request: (done: Done<T>) => void, sql = ''): Promise<T> {
    try {
      return await this.requests.ask(request);
    } catch (error) {
      throw this.explained(this.requests.lostTo ?? error, sql);
    }
  }

  /** The server would go on with a statement whose client has left. */
  private async killOnServer(): Promise<void> {
    const { threadId } = this.client;
    if (!this.isSignedIn) return;
    const other = dial(this.connection, this.folder)
      .on('error', () => {})
      .promise();
    try {
      await other.query(`KILL ${threadId}`);
      const isThere = async () =>
        ((await other.query(`SELECT 1 FROM information_schema.processlist WHERE id = ${threadId}`))[0] as unknown[])
          .length > 0;
      for (const end = Date.now() + LONGEST_CANCEL_MS; Date.now() < end && (await isThere());) await sleep(20);
    } finally {
      await other.end();
    }
  }

  private explained(error: unknown, sql: string): unknown {
    const { code, errno = 0, sqlMessage } = error as QueryError & { sqlMessage?: string };
    if (code === 'HANDSHAKE_NO_SSL_SUPPORT') return new Refused(`cannot connect to ${this.label}: ${NO_TLS}`);
    if (!sqlMessage || errno === CONNECTION_KILLED) return lineFault(error, this.label);
    // What the server quotes is cut short, and may be part of a secret: the dots have it masked.
    const [, word, line] = /near '(\w*).*' at line (\d+)$/s.exec(sqlMessage) ?? [];
    const message = line
      ? `there is a syntax error${word ? ` at "${word}"` : ''}`
      : sqlMessage.replace(/(?<='[^']{60,})(?<!\.\.\.)'/g, "...'");
    const fault = refusal(
      this.server,
      message,
      errno,
      /secure transport/i.test(message) ? 'Give the connection ssl: verify.' : '',
    );
    // The server counts from the first line that is not blank.
    if (line) fault.place.line = Number(line) + (/^\s*/.exec(sql)?.[0].split('\n').length ?? 1) - 1;
    return fault;
  }
}
