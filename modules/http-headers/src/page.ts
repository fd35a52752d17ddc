import type { Finding } from 'outrigger/xila';
import { checkScripts, isAnywhere, type Policy, policiesOf, sourceLists } from './csp.js';
import { listed, type Reply } from './request.js';
import { found } from './rules.js';

const HTML = /^(?:text\/html|application\/xhtml\+xml)\s*(?:;|$)/;
const WITHOUT_CONTENT = [204, 205, 304];
const UNSAFE_REFERRER = ['unsafe-url', 'no-referrer-when-downgrade'];
const REFERRER = /^(?:no-referrer|same-origin|(?:strict-)?origin(?:-when-cross-origin)?)$/;

/** The headers that govern content. All but nosniff matter only for HTML. */
export function checkPage(reply: Reply): Finding[] {
  if (WITHOUT_CONTENT.includes(reply.status)) return [];
  const sniffing = listed(reply, 'x-content-type-options')[0] === 'nosniff' ? [] : [found('nosniff-missing')];
  if (!listed(reply, 'content-type').some((type) => HTML.test(type))) return sniffing;
  const policies = policiesOf(reply);
  const framing = limitsFraming(reply, policies) ? [] : [found('framing-allowed')];
  return [...sniffing, ...checkScripts(policies), ...framing, ...checkReferrer(reply)];
}

/** Where there is a frame-ancestors, browsers ignore X-Frame-Options. */
function limitsFraming(reply: Reply, policies: readonly Policy[]): boolean {
  const ancestors = sourceLists(policies, ['frame-ancestors']);
  if (ancestors.length) return ancestors.some((sources) => !sources.some(isAnywhere));
  return listed(reply, 'x-frame-options').some((value) => value === 'deny' || value === 'sameorigin');
}

/** The last value that a browser knows is the one that it uses. */
function checkReferrer(reply: Reply): Finding[] {
  const policy = listed(reply, 'referrer-policy').findLast(
    (each) => REFERRER.test(each) || UNSAFE_REFERRER.includes(each),
  );
  if (policy === undefined) return [found('referrer-policy-missing')];
  return UNSAFE_REFERRER.includes(policy) ? [found('referrer-policy-unsafe', { evidence: policy })] : [];
}
