import { connect, type Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, DatabaseError, type FieldDef, type QueryArrayResult, type Submittable } from 'pg';
import { from as copyFrom, to as copyTo } from 'pg-copy-streams';
import { type Connection, labelOf, timeoutsOf } from '../../model/connection';
import { Fault, messageOf } from '../../model/problems';
import { lineFault, Refused, refusal, sentence, silence } from '../faults';
import { waitAtMost } from '../requests';
import { NO_TLS, tlsOptions } from '../tls';

const CANCEL_REQUEST = 80_877_102;
const LONGEST_CANCEL_MS = 5000;

function describing(text: string, resolve: (fields: FieldDef[]) => void, reject: (error: Error) => void): Submittable {
  let fields: FieldDef[] = [];
  const handlers = {
    handleRowDescription(description: { fields: FieldDef[] }) {
      fields = description.fields;
    },
    handleError: reject,
    handleReadyForQuery: () => resolve(fields),
  };
  return {
    ...handlers,
    submit(connection) {
      connection.parse({ text, name: '', types: [] }, false);
      connection.describe({ type: 'S', name: '' }, false);
      connection.sync();
    },
  };
}

const MOST_WARNINGS = 100;

/** The driver, with requests that can be stopped, and errors in words. Every value is text. */
export class PostgresLine {
  readonly warnings: string[] = [];
  private readonly client: Client;
  private readonly label: string;
  private pending = 0;
  private lostTo: unknown;

  constructor(
    private readonly connection: Connection,
    folder: string,
  ) {
    const { host, port = 5432, user, password = '', database, options } = connection;
    this.label = labelOf(connection);
    this.client = new Client({
      host,
      port: Number(port),
      user,
      database,
      options,
      application_name: 'run-workbook',
      // A function, or the driver would hand any server the PGPASSWORD of this process.
      password: () => password,
      ssl: tlsOptions(connection, folder) ?? false,
      connectionTimeoutMillis: timeoutsOf(connection).connect,
      keepAlive: true,
      keepAliveInitialDelayMillis: 60_000,
      types: { getTypeParser: () => (text: string) => text },
    });
    this.client.on('notice', ({ code, message }) => {
      // Class 01 is that of warnings. The rest is chatter, such as that a table exists already.
      if (code?.startsWith('01') && this.warnings.length < MOST_WARNINGS) this.warnings.push(String(message));
    });
    this.client.on('error', (error) => {
      this.lostTo ??= error;
    });
  }

  private get socket(): Socket {
    return this.client.connection.stream as Socket;
  }

  async open(): Promise<void> {
    await this.asking(() => this.client.connect());
    const { idle } = timeoutsOf(this.connection);
    this.socket.setTimeout(idle, () => {
      this.lostTo ??= silence(idle);
      void this.close();
    });
  }

  async close(): Promise<void> {
    // A request to cancel is lost on a statement that has not begun.
    for (const end = Date.now() + LONGEST_CANCEL_MS; this.pending > 0 && Date.now() < end && this.cancel();)
      await sleep(50);
    if (this.pending === 0) await waitAtMost(1000, this.client.end());
    this.socket.destroy();
  }

  /** A statement's columns. It is not run. */
  describe(sql: string): Promise<FieldDef[]> {
    return this.asking(
      () => new Promise((resolve, reject) => this.client.query(describing(sql, resolve, reject))),
      sql,
    );
  }

  /** Gives how many rows the table took, which a trigger can make fewer. */
  async copyIn(into: string, lines: AsyncIterable<Buffer>): Promise<number> {
    const copy = copyFrom(`COPY ${into} FROM STDIN`);
    await this.asking(() => pipeline(lines, this.client.query(copy)));
    return copy.rowCount;
  }

  async *copyOut(query: string): AsyncGenerator<Buffer> {
    const copy = copyTo(`COPY (${query}\n) TO STDOUT`, { highWaterMark: 1 << 20 });
    let late: unknown;
    copy.on('error', (error) => {
      late = error;
    });
    this.pending++;
    try {
      yield* this.client.query(copy);
      // A trigger can fail the statement after its last row.
      await this.client.query('');
      if (late) throw late;
    } catch (error) {
      throw this.explained(error);
    } finally {
      this.pending--;
    }
  }

  async results(text: string): Promise<QueryArrayResult[]> {
    return [await this.asking(() => this.client.query({ text, rowMode: 'array' }), text)].flat();
  }

  private async asking<T>(request: () => Promise<T>, sql?: string): Promise<T> {
    this.pending++;
    try {
      return await request();
    } catch (error) {
      throw this.explained(error, sql);
    } finally {
      this.pending--;
    }
  }

  /** False if there is no session on the server to ask for. */
  private cancel(): boolean {
    const { processID, secretKey } = this.client as unknown as { processID: number | null; secretKey: number };
    if (processID === null || this.socket.destroyed) return false;
    const request = Buffer.alloc(16);
    for (const [at, number] of [16, CANCEL_REQUEST, processID, secretKey].entries())
      request.writeInt32BE(number, at * 4);
    const { host, port } = this.client;
    const socket = host.startsWith('/')
      ? connect(`${host}/.s.PGSQL.${port}`)
      : connect(port, this.socket.remoteAddress);
    socket
      .on('error', () => {})
      .unref()
      .end(request);
    return true;
  }

  private explained(thrown: unknown, sql = ''): unknown {
    if (thrown instanceof Fault) return thrown;
    const error = thrown instanceof DatabaseError && thrown.code !== '57014' ? thrown : (this.lostTo ?? thrown);
    if (/does not support SSL/.test(messageOf(error))) return new Refused(`cannot connect to ${this.label}: ${NO_TLS}`);
    if (!(error instanceof DatabaseError) || error.code?.startsWith('57P')) return lineFault(error, this.label);
    const { message, code, detail, hint, where = '', position } = error;
    const [, row, column] = /^COPY .*?, line (\d+)(?:, column (.*?):)?/m.exec(where) ?? [];
    const more = [
      row && `That is row ${row} of the result${column ? `, in "${column}"` : ''}.`,
      /no encryption|SSL off/.test(message) && 'Give the connection ssl: verify.',
      ...[detail, hint].map((text) => text && sentence(text)),
    ];
    const fault = refusal('PostgreSQL', message, code, more.filter(Boolean).join(' '));
    if (position) fault.place.line = [...sql].slice(0, Number(position)).join('').split('\n').length;
    return fault;
  }
}
