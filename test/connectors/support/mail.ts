import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';
import { listen } from './servers';

export const MAIL_PASSWORD = 'le77er/b@x';

/** `mails` has what it took. An address in `refused` is turned down, and one in `dropped` is taken without an answer. */
export async function mailServer(options = {}, host = '127.0.0.1') {
  const box = { mails: [], refused: [], dropped: [], port: 0, url: '' };
  const failure = (responseCode, message) => Object.assign(new Error(message), { responseCode });
  const server = new SMTPServer({
    ...{ allowInsecureAuth: true, disableReverseLookup: true, closeTimeout: 1, ...options },
    onAuth: ({ password }, _session, done) =>
      password === MAIL_PASSWORD ? done(null, { user: 1 }) : done(failure(535, `${password} is wrong`)),
    onRcptTo: ({ address }, _session, done) =>
      done(box.refused.includes(address) ? failure(550, 'no such user') : undefined),
    async onData(stream, { envelope, secure }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      box.mails.push({ ...(await simpleParser(stream)), recipients, secure });
      if (!box.dropped.includes(recipients[0])) done();
      else for (const connection of server.connections) connection._socket.destroy();
    },
  });
  server.on('error', () => {});
  onTestFinished(() => server.close());
  box.port = await listen(server.server, host);
  box.url = `smtp://reports@example.com:${MAIL_PASSWORD}@${host}:${box.port}`;
  return box;
}
