import { json } from 'node:stream/consumers';
import { type Auth, type OAuthClient, parseWebAddress } from '../../model/http';
import { Refused } from '../faults';
import { type Caller, exchange, refusalOf } from './exchange';

interface Grant {
  token: string;
  expires: number;
}

const basic = (user: string, password = ''): string => `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;

/** Servers differ in whether they take the client's secret in the form or in a header, so both are tried. */
async function requestGrant(
  { token_url, client_id, client_secret, scope, audience }: OAuthClient,
  caller: Caller,
): Promise<Grant> {
  const url = parseWebAddress(token_url);
  const ask = (fields: object, headers: [string, string][]) => {
    const form = {
      grant_type: 'client_credentials',
      ...(scope && { scope }),
      ...(audience && { audience }),
      ...fields,
    };
    const body = { text: String(new URLSearchParams(form)), type: 'application/x-www-form-urlencoded' };
    return exchange({ url, method: 'POST', body, trusted: { origin: url.origin, headers } }, caller);
  };
  let { response } = await ask({ client_id, client_secret }, []);
  if ([400, 401, 403].includes(response.status)) {
    await response.discard();
    ({ response } = await ask({}, [
      ['authorization', basic(encodeURIComponent(client_id), encodeURIComponent(client_secret))],
    ]));
  }
  if (!response.ok) throw await refusalOf(response, 'POST', url, caller);
  const { access_token: token, expires_in: seconds } = Object(await json(response.body).catch(() => {}));
  if (typeof token !== 'string') throw new Refused(`${url.origin} gave no access_token. Check token_url.`);
  caller.connections.site.hide(token);
  return { token, expires: Date.now() + 900 * (Number(seconds) || Infinity) };
}

/** The Authorization header. `refused` is one that the server has just turned down, and that is to be renewed if it can be. */
export async function authorization(auth: Auth, caller: Caller, refused?: string): Promise<string> {
  const { connections } = caller;
  if (auth.type === 'bearer') return `Bearer ${auth.token.replace(/^Bearer /i, '')}`;
  if (auth.type === 'basic') {
    connections.site.hide(basic(auth.user, auth.password).slice('Basic '.length));
    return basic(auth.user, auth.password);
  }
  const held = connections.shared<{ grant?: Grant }>(auth, () => ({}));
  if (!held.grant || held.grant.expires < Date.now() || `Bearer ${held.grant.token}` === refused)
    held.grant = await requestGrant(auth, caller).catch((error) => {
      // Nothing has been sent to the service itself.
      throw new Refused(`signing in failed: ${error.message}`, { setting: 'auth' });
    });
  return `Bearer ${held.grant.token}`;
}
