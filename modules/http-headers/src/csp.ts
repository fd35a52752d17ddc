import type { Finding } from 'outrigger/xila';
import { listed, type Reply } from './request.js';
import { found } from './rules.js';

/** The sources of each directive. */
export type Policy = ReadonlyMap<string, readonly string[]>;

const ANYWHERE = /^(?:(?:https?:\/\/)?\*(?::(?:\d+|\*))?|https?:)$/;

export function policiesOf(reply: Reply): Policy[] {
  return listed(reply, 'content-security-policy').map((policy) => {
    const directives = policy.split(';').map((directive) => directive.trim().split(/\s+/));
    // Of a repeated directive, the first counts.
    return new Map(directives.reverse().map(([name = '', ...sources]) => [name, sources]));
  });
}

export function isAnywhere(source: string): boolean {
  return ANYWHERE.test(source);
}

/** A browser enforces every policy, so something is allowed only if all of them allow it. */
export function checkScripts(policies: readonly Policy[]): Finding[] {
  if (policies.length === 0) return [found('csp-missing')];
  const elements = sourceLists(policies, ['script-src-elem', 'script-src', 'default-src']);
  if (elements.length === 0) return [found('csp-unsafe-scripts', { evidence: 'no script-src or default-src' })];
  const findings: Finding[] = [];
  if (elements.every(allowsInline)) findings.push(found('csp-unsafe-scripts', { evidence: "'unsafe-inline'" }));
  else if (elements.every(allowsAnyUrl)) findings.push(found('csp-unsafe-scripts', { evidence: 'any source' }));
  const scripts = sourceLists(policies, ['script-src', 'default-src']);
  if (scripts.every((sources) => sources.includes("'unsafe-eval'"))) findings.push(found('csp-unsafe-eval'));
  return findings;
}

/** From each policy, the first of these directives that it has. */
export function sourceLists(policies: readonly Policy[], names: readonly string[]): (readonly string[])[] {
  return policies.flatMap((policy) =>
    names.flatMap((name) => (policy.has(name) ? [policy.get(name) ?? []] : [])).slice(0, 1),
  );
}

/** A nonce, a hash or 'strict-dynamic' turns 'unsafe-inline' off. */
function allowsInline(sources: readonly string[]): boolean {
  return (
    sources.includes("'unsafe-inline'") && !sources.some((each) => /^'(?:nonce-|sha\d+-|strict-dynamic')/.test(each))
  );
}

function allowsAnyUrl(sources: readonly string[]): boolean {
  return !sources.includes("'strict-dynamic'") && sources.some((each) => isAnywhere(each) || each === 'data:');
}
