import type { Finding } from 'outrigger/xila';
import type { Reply } from './request.js';
import { found } from './rules.js';

/** Sent as a header and never contacted. No server has a reason to trust a reserved name. */
export const FOREIGN_ORIGIN = 'https://outrigger.invalid';

/** `reply` answers a request from the foreign origin. */
export function checkCors({ headers }: Reply): Finding[] {
  const allowed = headers['access-control-allow-origin']?.join() ?? '';
  if (!['*', 'null', FOREIGN_ORIGIN].includes(allowed)) return [];
  // Browsers refuse credentials with "*".
  const withCredentials = allowed !== '*' && headers['access-control-allow-credentials']?.join() === 'true';
  const evidence = `Access-Control-Allow-Origin: ${allowed}`;
  return [found(withCredentials ? 'cors-credentials' : 'cors-any-origin', { evidence })];
}
