import { Fault, messageOf } from '../model/problems';

/** A server has answered with an error, so it has not done what was asked. */
export class Refused extends Fault {}

/** Something was sent and no answer came, so it may or may not have been done. */
export class Unanswered extends Fault {}

export const sentence = (text: string): string => text.trim().replace(/(?<![.!?…])$/, '.');

/** `server: what it said (its code)`. */
export const refusal = (server: string, message: string, code: unknown, more = ''): Refused =>
  new Refused(`${server}: ${sentence(message)}${code ? ` (code ${code})` : ''}${more && ` ${more}`}`);

/** The error and those that caused it, innermost last. */
function chainOf(error: unknown): { code?: unknown; message: string }[] {
  if (!(error instanceof Error)) return [];
  return [error, ...chainOf(error.cause ?? (error as AggregateError).errors?.[0])];
}

const UNVERIFIED = /self.signed|unable to (verify|get)|certificate has expired|altnames|CERT_|certificate's/i;

const NOT_REACHED: [RegExp, string][] = [
  [/ENOTFOUND|EAI_AGAIN/, 'its name is not known. Check the spelling, and the network or VPN.'],
  [/ECONNREFUSED/, 'nothing listens there. Check the host and the port, and that the server is running.'],
  [/E(HOST|NET)UNREACH/, 'there is no route to it. Check the network or VPN.'],
  [
    /CONNECT_TIMEOUT|connect ETIMEDOUT|timeout expired|Connection timeout|Greeting never|waiting for handshake/,
    'it does not answer. Check the host and the port, and the firewall or VPN.',
  ],
  // To undici a proxy's refusal is an error, and no answer.
  [
    /Proxy (response|Authentication Required) \(407\)/,
    'the proxy wants a login. Put it in HTTPS_PROXY and HTTP_PROXY: http://user:password@host:port.',
  ],
  [/when HTTP Tunneling/, 'the proxy gives no way to it. Check the address, or add its host to NO_PROXY.'],
];

/** Why nothing at all was sent to the server; undefined if something may have been. */
function unreachable(error: unknown, label: string, ifUnverified: string): Refused | undefined {
  const chain = chainOf(error);
  const text = chain.map(({ code, message }) => `${code} ${message}`).join(' ');
  const cause = UNVERIFIED.test(text)
    ? `its certificate cannot be verified (${chain.at(-1)?.message.replace(/[;:] .*/s, '')}). ${ifUnverified}`
    : NOT_REACHED.find(([pattern]) => pattern.test(text))?.[1];
  return cause === undefined ? undefined : new Refused(`cannot connect to ${label}: ${cause}`);
}

const TRUST_CONNECTION = 'Give the connection ssl_ca, the file of the authority that signed it; or ssl: unverified.';
export const TRUST_PROCESS = 'Set NODE_EXTRA_CA_CERTS to the file of the authority that signed it.';

export const silence = (milliseconds: number): Error =>
  new Error(`it was silent for ${milliseconds / 1000} s; idle_timeout allows longer`);

/** Words an error of the line, rather than of the server. */
export function lineFault(error: unknown, label: string, ifUnverified = TRUST_CONNECTION): Fault {
  if (error instanceof Fault) return error;
  const cause = chainOf(error).findLast(({ message }) => message)?.message ?? messageOf(error);
  return (
    unreachable(error, label, ifUnverified) ?? new Fault(`the connection to ${label} was lost: ${sentence(cause)}`)
  );
}

/** For the one request that decides whether an effect happens. */
export async function decisive<T>(request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    throw error instanceof Refused ? error : new Unanswered(messageOf(error));
  }
}
