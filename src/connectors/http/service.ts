import { statSync } from 'node:fs';
import type { Auth } from '../../model/http';
import { isSecretName, urlDecoded } from '../../model/secrets';
import { afterBeingTaken, type Caller, exchange, type Request, refusalOf, saveBody } from './exchange';
import { authorization } from './sign-in';

export interface Reply {
  /** After any redirects. */
  url: URL;
  status: number;
  headers: Map<string, string>;
  /** The file that holds its body. */
  path: string;
  size: number;
}

/** One step's requests, which share a method, a body and a sign-in. */
export class Service {
  /** Without the login that may have been in it. */
  readonly url: URL;
  private readonly auth: Auth | undefined;
  private readonly headers: [string, string][];

  constructor(
    { url, auth, headers }: { url: URL; auth?: Auth; headers?: Map<string, string> },
    private readonly sent: Pick<Request, 'method' | 'body'>,
    private readonly caller: Caller,
  ) {
    const [user, password] = [url.username, url.password].map(urlDecoded);
    this.url = Object.assign(new URL(url), { username: '', password: '' });
    this.auth = auth ?? (user ? { type: 'basic', user, password } : undefined);
    this.headers = [...(headers ?? [])];
    const { hide } = caller.connections.site;
    hide(password);
    for (const [name, value] of this.headers) if (isSecretName(name)) hide(value.replace(/^\w+ /, ''));
  }

  /** Saves the reply to `path`. Throws unless it is a success, or its status `isExpected`. */
  async call(url: URL, path: string, isExpected = (_status: number) => false): Promise<Reply> {
    const { auth, caller } = this;
    const send = (signIn: string | undefined) => {
      const headers: [string, string][] = signIn ? [...this.headers, ['authorization', signIn]] : this.headers;
      return exchange({ ...this.sent, url, trusted: { origin: this.url.origin, headers } }, caller);
    };
    const signIn = auth && (await authorization(auth, caller));
    let { response, request } = await send(signIn);
    if (response.status === 401 && auth?.type === 'oauth2' && request.method === this.sent.method) {
      await response.discard();
      ({ response, request } = await send(await authorization(auth, caller, signIn)));
    }
    const { status, headers } = response;
    if (!response.ok && !isExpected(status)) {
      if (request.method === this.sent.method) throw await refusalOf(response, request.method, url, caller);
      throw afterBeingTaken(await refusalOf(response, request.method, request.url, caller));
    }
    await saveBody(response, path, url, caller);
    return { url: request.url, status, headers, path, size: statSync(path).size };
  }
}
