import { Socket } from 'node:net';
import { Readable } from 'node:stream';
import MailComposer from 'nodemailer/lib/mail-composer';
import SMTPConnection from 'nodemailer/lib/smtp-connection';
import { type Connection, labelOf, timeoutsOf } from '../model/connection';
import type { Mailbox, Message } from '../model/tokens/mail';
import type { Session, Site } from './connections';
import { lineFault, Refused, refusal, Unanswered } from './faults';
import { type Done, Requests } from './requests';
import { NO_TLS, tlsOptions } from './tls';

export interface Letter extends Message {
  from: Mailbox | undefined;
  to: Mailbox[];
  cc: Mailbox[];
  bcc: Mailbox[];
  subject: string;
  attachments: { filename: string; content: Buffer }[];
}

/** A draft keeps its Bcc line, and has the mark that makes Outlook open it for editing. */
export async function compose(letter: Letter, isDraft: boolean) {
  const headers = isDraft ? { 'X-Unsent': '1' } : {};
  const message = new MailComposer({ ...letter, headers, disableFileAccess: true, disableUrlAccess: true }).compile();
  message.keepBcc = isDraft;
  return { bytes: (await message.build()) as Buffer, envelope: message.getEnvelope() };
}

export class Smtp implements Session {
  private readonly client: SMTPConnection;
  private readonly socket = new Socket();
  private readonly label: string;
  private readonly requests = new Requests();

  constructor(
    private readonly connection: Connection,
    site: Site,
  ) {
    const { host, port = 587, ssl } = connection;
    const [tls, { connect, idle }] = [tlsOptions(connection, site.folder), timeoutsOf(connection)];
    const secure = tls !== undefined && (Number(port) === 465 || ssl === 'implicit');
    this.label = labelOf(connection);
    this.client = new SMTPConnection({
      host,
      port: Number(port),
      secure,
      requireTLS: tls !== undefined,
      ignoreTLS: !tls,
      tls,
      socket: this.socket,
      connectionTimeout: connect,
      greetingTimeout: connect,
      socketTimeout: idle,
    });
    const lose = (error = new Error('the server hung up')) => this.requests.lose(error);
    this.client.on('error', lose).on('end', lose);
  }

  async open(): Promise<void> {
    const { user, password: pass = '' } = this.connection;
    await this.asking((done) => this.client.connect(done));
    if (user) await this.asking((done) => this.client.login({ user, pass }, done));
  }

  async reset(): Promise<void> {
    await this.asking((done) => this.client.reset(done));
  }

  async close(): Promise<void> {
    this.requests.lose(new Error('it was closed'));
    this.client.close();
    this.socket.destroy();
  }

  /** Gives the recipients that the server turned down, though it took the message for the others. */
  async send({ bytes, envelope }: Awaited<ReturnType<typeof compose>>): Promise<string[]> {
    let isSent = false;
    const body = Readable.from([bytes]).on('end', () => {
      isSent = true;
    });
    try {
      return (await this.asking<{ rejected: string[] }>((done) => this.client.send(envelope, body, done))).rejected;
    } catch (error) {
      throw isSent && !(error instanceof Refused) ? new Unanswered((error as Error).message) : error;
    }
  }

  private async asking<T>(request: (done: Done<T>) => void): Promise<T> {
    try {
      return await this.requests.ask(request);
    } catch (error) {
      const { response, responseCode, command } = error as {
        response?: string;
        responseCode?: number;
        command?: string;
      };
      if (command === 'STARTTLS' && response) throw new Refused(`cannot connect to ${this.label}: ${NO_TLS}`);
      if (!response || !responseCode) throw lineFault(error, this.label);
      throw refusal(this.label, response.replace(/^\d{3}[ -]/gm, '').replace(/\s+/g, ' '), responseCode);
    }
  }
}
