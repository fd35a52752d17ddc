import { RANDOM_TOKEN_LENGTH, TOKEN_LENGTH } from './limits.js';
import type { Match } from './lint.js';
import type { Rule } from './rules.js';
import { textAt, type Window } from './windows.js';

export interface Secret {
  readonly rule: Rule;
  /** The same for every spelling of one secret. Never leaves the process. */
  readonly value: string;
  /** What a password opens. */
  readonly account?: { readonly user: string; readonly host: string };
  readonly evidence: string;
  readonly offset: number;
  readonly length: number;
}

const MASK = '****';
const URL_PARTS = /^(?<scheme>.+?:\/\/)(?<user>[^:]+):(?<password>[^@]+)@(?<host>[\w.-]*)/;
const PEM_PARTS = /^(?<header>-----[^-]+-----)(?<body>[^-]+)/;

/** Picks the secret itself out of what a rule matched. */
export function secretOf(rule: Rule, { messageId, text, index }: Match, window: Window): Secret {
  const part = (start: number, length: number): Omit<Secret, 'evidence'> => ({
    rule,
    value: textAt(window, index + start, index + start + length),
    offset: window.offset + (index + start) * window.width,
    length: length * window.width,
  });
  const token = (start: number, length: number): Secret => {
    const found = part(start, Math.min(length, TOKEN_LENGTH));
    return { ...found, evidence: mask(found.value) };
  };

  switch (messageId) {
    case 'BasicAuth':
    case 'MongoDBConnection':
    case 'MySQLConnection':
    case 'PostgreSQLConnection': {
      const { scheme = '', user = '', password = '', host = '' } = URL_PARTS.exec(text)?.groups ?? {};
      // This fixed password says that the user name is a token.
      if (password === 'x-oauth-basic') return token(scheme.length, user.length);
      return {
        ...part(scheme.length + user.length + 1, password.length),
        account: { user: part(scheme.length, user.length).value, host: copy(host.toLowerCase()) },
        evidence: `${copy(scheme)}${MASK}:${MASK}@${MASK}`,
      };
    }
    case 'PrivateKey': {
      const { header = '', body = '' } = PEM_PARTS.exec(text)?.groups ?? {};
      return { ...part(0, text.length), value: copy(body.replace(/\s/g, '')), evidence: `${copy(header)} ${MASK}` };
    }
    case 'IncomingWebhook':
      return { ...part(0, text.length), evidence: `https://hooks.slack.com/services/${MASK}` };
    case 'Npmrc_authToken': {
      // The rule takes the rest of the line, or the next line when the value is empty.
      const [, opening = '', value = ''] = /^([ "']*)([^\s"';#]*)/.exec(text) ?? [];
      return token(opening.length, value.length);
    }
    case 'PackageJSON_xOauthToken': {
      // The rule starts at any earlier URL on the line.
      const start = text.lastIndexOf('/') + 1;
      return token(start, text.length - start);
    }
    default:
      return token(0, text.length);
  }
}

/** Enough to tell a token from its siblings in a provider's list. */
function mask(token: string): string {
  if (token.length < RANDOM_TOKEN_LENGTH) return MASK;
  return token.slice(0, 4) + MASK + (token.length >= 40 ? token.slice(-4) : '');
}

/** A slice of a string keeps the whole string in memory. */
function copy(text: string): string {
  return Buffer.from(text).toString();
}
