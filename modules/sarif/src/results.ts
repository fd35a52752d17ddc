import { createHash } from 'node:crypto';
import type { Alert } from './alerts.js';
import { RESULT_BYTES, RESULTS } from './limits.js';
import { locationOf, placeInWords } from './location.js';
import { GRADES, ruleOf } from './rule.js';
import { plain } from './text.js';

/** The first alerts that fit, and their rules. A rule is described by its first alert, which is its most severe. */
export function resultsOf(alerts: readonly Alert[], base: string): { results: object[]; rules: object[] } {
  const results: object[] = [];
  const rules: object[] = [];
  const indexes = new Map<string, number>();
  const repeats = new Map<string, number>();
  let bytes = 0;
  for (const alert of alerts.slice(0, RESULTS)) {
    const { rule, severity, place } = alert;
    const ruleIndex = indexes.get(rule.id) ?? rules.length;
    const newRules = indexes.has(rule.id) ? [] : [ruleOf(alert)];
    const result = {
      ruleId: rule.id,
      ruleIndex,
      level: GRADES[severity].level,
      message: { text: messageOf(alert) },
      locations: [locationOf(place, base)],
      partialFingerprints: { primaryLocationLineHash: hashOf(alert, repeats) },
      properties: { severity },
    };
    bytes += Buffer.byteLength(JSON.stringify([result, newRules]));
    if (bytes > RESULT_BYTES) break;
    indexes.set(rule.id, ruleIndex);
    rules.push(...newRules);
    results.push(result);
  }
  return { results, rules };
}

function messageOf({ rule, title, detail, place }: Alert): string {
  const parts = [title.trim() || rule.id, detail, placeInWords(place)];
  return parts.flatMap((part) => (part ? [plain(part)] : [])).join('\n');
}

/** Repeats in one file are told apart by their order, which stays when the lines around them change. */
function hashOf({ identity, place }: Alert, repeats: Map<string, number>): string {
  const hash = createHash('sha256')
    .update(JSON.stringify([identity, place.path]))
    .digest('hex')
    .slice(0, 32);
  const count = (repeats.get(hash) ?? 0) + 1;
  repeats.set(hash, count);
  return `${hash}:${count}`;
}
