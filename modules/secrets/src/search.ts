import { legible } from './legible.js';
import { isPlaceholder } from './placeholders.js';
import { GOOGLE_KEY, RULES } from './rules.js';
import { scannersFor } from './scanners.js';
import { type Secret, secretOf } from './secret.js';
import type { Window } from './windows.js';

/** These know a secret by its surroundings, so they give way to a rule that knows it by its form. */
const BY_CONTEXT = new Set([
  'BasicAuth',
  'MongoDBConnection',
  'MySQLConnection',
  'Npmrc_authToken',
  'PostgreSQLConnection',
]);

/** The secrets that start in a window, one for each place. */
export async function secretsIn(window: Window, path: string): Promise<Iterable<Secret>> {
  const scanners = scannersFor(window.text);
  if (scanners.length === 0) return [];
  // Loading secretlint takes longer than a small scan does, and most builds never get here.
  const { lint } = await import('./lint.js');
  const matches = await lint(legible(window), path, scanners);
  // The GCP rule says only that the file is a service account's. The private key rule says where its key is.
  const serviceAccount = matches.some(({ messageId }) => messageId === 'PrivateKeyJSON');
  const byOffset = new Map<number, Secret>();
  for (const match of matches) {
    const rule = serviceAccount && match.messageId === 'PrivateKey' ? GOOGLE_KEY : RULES[match.messageId];
    if (!rule) continue;
    const secret = secretOf(rule, match, window);
    if (secret.offset < window.from || secret.offset >= window.to || isPlaceholder(secret)) continue;
    if (!BY_CONTEXT.has(match.messageId) || !byOffset.has(secret.offset)) byOffset.set(secret.offset, secret);
  }
  return byOffset.values();
}
