import type { Authority } from './certificate';
import type { LoginItem } from './login';

/**
 * The user's own list of trusted authorities. office-addin-dev-certs has calls for this, but they act on
 * every add-in's authority at once and pass paths through a shell.
 */
export interface TrustStore {
  name: string;
  trusts(authority: Authority): boolean;
  add(authority: Authority): void;
  /** Does nothing if the authority is not there. */
  remove(authority: Authority): void;
}

/** Where desktop Excel looks for add-ins that come from no store. */
export interface Catalog {
  name: string;
  lists(manifestFile: string): boolean;
  add(manifestFile: string): void;
  /** Says whether there was anything to remove. */
  remove(): boolean;
}

export interface Platform {
  trustStore: TrustStore;
  login: LoginItem;
  /** Absent where there is no desktop Excel. */
  catalog?: Catalog;
}
