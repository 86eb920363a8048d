import { type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { Fault } from '../../model/problems';
import type { Connections, Site } from '../connections';

const CONNECT_MS = 30_000;
const IDLE_MS = 300_000;

function proxyIn({ environment, hide }: Site, name: string): string {
  const written = environment[name.toLowerCase()] || environment[name] || '';
  const proxy = written === '' || written.includes('://') ? written : `http://${written}`;
  if (proxy && !URL.canParse(proxy)) throw new Fault(`${name} is not a proxy's address. Write http://host:port.`);
  hide(URL.parse(proxy)?.password);
  return proxy;
}

/** The run's way to the web, through the proxy that its environment names. */
export function webAgent(connections: Connections): Dispatcher {
  const { site } = connections;
  const make = () =>
    new EnvHttpProxyAgent({
      httpProxy: proxyIn(site, 'HTTP_PROXY'),
      httpsProxy: proxyIn(site, 'HTTPS_PROXY'),
      noProxy: site.environment.no_proxy ?? site.environment.NO_PROXY ?? '',
      // Many proxies tunnel only to port 443.
      proxyTunnel: false,
      connect: { timeout: CONNECT_MS },
      headersTimeout: IDLE_MS,
      bodyTimeout: IDLE_MS,
    });
  return connections.shared('web', make, (agent) => agent.destroy());
}
