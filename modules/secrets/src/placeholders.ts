import type { Secret } from './secret.js';

/** `${TOKEN}`, `$TOKEN`, `{{token}}`, `<token>`, `[token]`, `%TOKEN%`, `#{token}`, `%s`, `%(token)s`. */
const VARIABLE = /^(?:[$#]?\{.*|\$[A-Z_]+|<.*>|\[.*\]|%\w+%|%(?:\(\w+\))?s)$/;
/** No random token repeats a character twelve times, as `ghp_xxxx…` does. */
const FILLER = /(.)\1{11}/;
/** Names of the field, written where its value goes. */
const FIELD_NAME =
  /^(?:(?:my|your)[-_]?)?(?:pass|passwd|password|pwd|secret|(?:(?:auth|npm)[-_]?)?token)(?:[-_]?here)?$/i;

/** Whether a match only shows where a secret would go. */
export function isPlaceholder({ rule, value, account }: Secret): boolean {
  // The rule lets underscores into a token, which real ones lack, and so takes `npm_config_…` of the right length.
  if (rule.id === 'npm-token' && /^npm_.*_/.test(value)) return true;
  switch (rule.id) {
    // Keys have long runs of zero bytes, and the rule has checked their form.
    case 'private-key':
    case 'gcp-service-account-key':
      return false;
    // AWS ends the keys in its manuals with EXAMPLE. The other prefixes name users and roles, not keys.
    case 'aws-access-key-id':
      return !/^(?:AKIA|ASIA|A3T)/.test(value) || value.endsWith('EXAMPLE') || FILLER.test(value);
    case 'aws-secret-key':
      return value.endsWith('EXAMPLEKEY') || FILLER.test(value);
    // The rule takes any words after the prefix, as in `xoxb-your-token`. A real one holds a numeric id.
    case 'slack-token':
      return !/\d{6}/.test(value) || FILLER.test(value);
    default:
      return value === '' || VARIABLE.test(value) || FIELD_NAME.test(value) || (!account && FILLER.test(value));
  }
}
