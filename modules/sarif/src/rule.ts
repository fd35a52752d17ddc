import type { Severity } from 'outrigger/xila';
import type { Alert } from './alerts.js';
import { DESCRIPTION_LENGTH, RULE_NAME_LENGTH } from './limits.js';
import { plain } from './text.js';

/** Each score lies in GitHub's band of the same name. It takes 0.0 for no security severity. */
export const GRADES: Readonly<Record<Severity, { readonly level: string; readonly score: string }>> = {
  critical: { level: 'error', score: '9.5' },
  high: { level: 'error', score: '8.0' },
  medium: { level: 'warning', score: '5.5' },
  low: { level: 'note', score: '2.0' },
  info: { level: 'note', score: '0.0' },
};

export function ruleOf({ rule: { id, title, description, remediation }, severity }: Alert): object {
  const name = title.trim() || id;
  const about = description?.trim() || name;
  return {
    id,
    shortDescription: { text: plain(name, RULE_NAME_LENGTH) },
    fullDescription: { text: plain(about, DESCRIPTION_LENGTH) },
    help: { text: plain(remediation?.trim() || about) },
    defaultConfiguration: { level: GRADES[severity].level },
    properties: { tags: ['security'], 'security-severity': GRADES[severity].score },
  };
}
