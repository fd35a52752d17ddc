import { createHash, scryptSync } from 'node:crypto';
import { RANDOM_TOKEN_LENGTH, REMEMBERED_IDENTITIES } from './limits.js';
import type { Secret } from './secret.js';

const BYTES = 16;
const remembered = new Map<string, string>();

/**
 * A name for a secret that is the same in every file and every scan. A plain hash would give a password away to
 * a word list, so passwords get a slow one, salted with the user and host, which a finding does not show.
 */
export function identityOf({ value, account }: Secret): string {
  if (!account && value.length >= RANDOM_TOKEN_LENGTH) {
    return createHash('sha256').update(value).digest().toString('hex', 0, BYTES);
  }
  const salt = `outrigger/secrets/${account ? `${account.user}@${account.host}` : ''}`;
  const key = `${salt}\n${value}`;
  const identity = remembered.get(key) ?? scryptSync(value, salt, BYTES, { N: 2 ** 14, r: 8, p: 1 }).toString('hex');
  if (remembered.size >= REMEMBERED_IDENTITIES) remembered.clear();
  remembered.set(key, identity);
  return identity;
}
