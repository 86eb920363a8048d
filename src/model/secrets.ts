import { type Json, scalarsOf, string, type Value } from './value';

export const MASK = '********';

const SECRET_ENDINGS = [
  '(?<=.)_(pass|pw|auth)|(db|pg|sql|smtp|mail|ftp)pass|pwd|token|credentials?|authorization|webhook(_?url)?',
  '(api|access|private|license|encryption|signing)_?key',
].join('|');
/** What tells one of several apart: `DB_PASS_2`, `API_KEY_PROD`. */
const WHICH_ONE = String.raw`_?\d+|_(dev|test|qa|uat|staging|prod|production|live|old|new)`;
const SECRET_NAME = new RegExp(`passw(or)?d|passphrase|secret|^_?(pass|pw|auth)$|(${SECRET_ENDINGS})(${WHICH_ONE})?$`);

/** Judges by the last word, so that `SF_TOKEN` is a secret and `token_url` or `pass_rate` is not. */
export const isSecretName = (name: string): boolean =>
  SECRET_NAME.test(
    name
      .replace(/([a-z])([A-Z])/g, '$1_$2')
      .replace(/[\s.-]/g, '_')
      .toLowerCase(),
  );

const URL_LOGIN = /[a-z][a-z\d+.-]{0,30}:\/\/([^\s:/]*):(\S+)@[^\s@]/gi;

export const loginsIn = (text: string): { user: string; password: string }[] =>
  [...text.matchAll(URL_LOGIN)].map(([, user = '', password = '']) => ({ user, password }));

const base64 = (text: string): string =>
  btoa(String.fromCharCode(...new TextEncoder().encode(text))).replace(/=+$/, '');

export function urlDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };

/** Matches a character as it is, or as URLs, JSON, HTML or SQL would escape it. */
function anySpelling(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const percent = [...new TextEncoder().encode(character)].map((byte) => `%${byte.toString(16).padStart(2, '0')}`);
  const forms = [character + character, JSON.stringify(character).slice(1, -1), percent.join(''), character];
  const spellings = [...forms.slice(`'"`.includes(character) ? 0 : 1), ...(character === ' ' ? ['+'] : [])];
  const point = character.codePointAt(0) ?? 0;
  const units = character.split('').map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const escapes = [units.join(''), ...(character === '/' ? ['\\/'] : [])];
  const entity = `&(?:#0*${point}|#x0*${point.toString(16)}|${ENTITIES[character] ?? `#${point}`});`;
  return `(?:${[entity, ...[...new Set([...escapes, ...spellings])].map(literally)].join('|')})`;
}

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Short secrets have no telling Base64 or other-case form: masking those would garble other text. */
const TELLING_LENGTH = 6;

function patternFor(secret: string): RegExp {
  const spelled = [...secret].map(anySpelling).join('');
  if (secret.length < TELLING_LENGTH) return new RegExp(spelled, 'g');
  // Inside longer text, its Base64 depends on where it starts, and its neighbours share the outer characters.
  const inBase64 = ['', 'x', 'xx'].map((before) => base64(before + secret).slice(before ? before.length + 1 : 0, -1));
  return new RegExp(`${spelled}|(?:${inBase64.map(literally).join('|')})[a-z\\d+/]?=*`, 'gi');
}

/** The pattern of a longer secret can be too much for the engine. */
const LONGEST_PIECE = 1000;

function piecesOf(secret: string): string[] {
  if (secret.length <= LONGEST_PIECE) return [secret];
  const middle = secret.length >> 1;
  return [secret.slice(0, middle), secret.slice(middle)].flatMap(piecesOf);
}

const SHORTEST_FRAGMENT = 3;

/** Hides the piece of a secret that is left where a message was cut short with dots. */
function maskFragments(text: string, secret: string): string {
  const pieces = text.split(/(\.\.\.|…)/);
  return pieces
    .map((piece, index) => {
      if (index % 2 === 1) return piece;
      let masked = piece;
      for (let length = secret.length - 1; length >= SHORTEST_FRAGMENT; length--) {
        if (index < pieces.length - 1 && masked.endsWith(secret.slice(0, length)))
          masked = masked.slice(0, -length) + MASK;
        if (index > 0 && masked.startsWith(secret.slice(-length))) masked = MASK + masked.slice(length);
      }
      return masked;
    })
    .join('');
}

/** Learns each secret as it is looked up, and takes it out of any text that leaves the engine. */
export class Secrets {
  private longestFirst: { text: string; patterns: RegExp[] }[] = [];
  private readonly seen = new Set<string>();

  notice(value: Value, isSecret: boolean): void {
    for (const { type, text } of scalarsOf(value)) {
      if (isSecret && type !== 'boolean') this.add(text);
      for (const { user, password } of loginsIn(text)) {
        this.add(password);
        this.add(base64(`${urlDecoded(user)}:${urlDecoded(password)}`));
      }
    }
  }

  private add(secret: string): void {
    for (const text of [secret.trim(), urlDecoded(secret).trim()]) {
      if (text === '' || this.seen.has(text)) continue;
      this.seen.add(text);
      this.longestFirst = [...this.longestFirst, { text, patterns: piecesOf(text).map(patternFor) }].sort(
        (a, b) => b.text.length - a.text.length,
      );
    }
  }

  mask(text: string): string {
    const whole = this.longestFirst
      .flatMap(({ patterns }) => patterns)
      .reduce((masked, pattern) => masked.replace(pattern, MASK), text);
    return this.longestFirst.reduce((masked, secret) => maskFragments(masked, secret.text), whole);
  }

  /** Whether the value has a secret in it, and so may be neither shown nor stored. */
  taints(value: Value): boolean {
    return scalarsOf(value).some(({ type, text }) =>
      type === 'number' ? this.seen.has(text) : this.mask(text) !== text,
    );
  }

  maskJson(json: Json): Json {
    if (Array.isArray(json)) return json.map((item) => this.maskJson(item));
    if (json === null || typeof json === 'boolean') return json;
    if (typeof json === 'number') return this.seen.has(String(json)) ? MASK : json;
    if (typeof json === 'string') return this.mask(json);
    return Object.fromEntries(Object.entries(json).map(([key, item]) => [key, this.maskJson(item)]));
  }
}

/** A cell's text without a password that is typed in it. */
export function withoutLogins(text: string): string {
  if (!text.includes('://')) return text;
  const secrets = new Secrets();
  // A token in the password's place is no secret.
  secrets.notice(string(text.replace(/:(\{!|\$\{)[^}]*\}@/g, '@')), false);
  return secrets.mask(text);
}

/** `STRIPE_KEY` is a secret and `SORT_KEY` is not, which only the value tells. */
export const looksLikeKey = (name: string, text: string): boolean =>
  /_(key|pat)$/i.test(name) && /^(?=.*\d)\S{16,}$/.test(text);
