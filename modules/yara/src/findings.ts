import type { Finding } from 'outrigger/arbitraitor';
import { DESCRIPTION_LENGTH, PLACES_PER_RULE } from './limits.js';
import { linesAt } from './lines.js';
import { severityOf } from './severity.js';

export interface RuleMatch {
  readonly identifier: string;
  readonly namespace: string;
  readonly isPrivate: boolean;
  readonly metadata: readonly { readonly identifier: string; readonly value: unknown }[];
  readonly patterns: readonly {
    readonly isPrivate: boolean;
    readonly matches: readonly { readonly offset: number }[];
  }[];
}

/** One finding for each rule. It says where the rule matched and never what, which may be a secret. */
export function toFindings(
  matches: readonly RuleMatch[],
  content: Buffer,
  fileNames: ReadonlyMap<string, string>,
): Finding[] {
  const placed = matches
    .filter(({ isPrivate }) => !isPrivate)
    .map((rule) => {
      const offsets = offsetsOf(rule);
      return { rule, count: offsets.length, listed: offsets.slice(0, PLACES_PER_RULE) };
    });
  const lines = linesAt(
    content,
    placed.flatMap(({ listed }) => listed),
  );
  return placed.map(({ rule, count, listed }) => {
    const metadata = new Map(rule.metadata.map(({ identifier, value }) => [identifier.toLowerCase(), value]));
    const about = metadata.get('description');
    const description = [
      typeof about === 'string' ? about.slice(0, DESCRIPTION_LENGTH) : '',
      count > listed.length ? `(The first ${listed.length} of ${count} places are listed.)` : '',
    ];
    return {
      id: rule.identifier,
      severity: severityOf(metadata),
      // The title goes into the fingerprint, where the file's name keeps two rules of one name apart.
      title: `Matches the YARA rule ${rule.identifier} of ${fileNames.get(rule.namespace)}`,
      description: description.join(' ').trim(),
      locations: listed.map((offset) => ({ offset, line: lines.get(offset) })),
    };
  });
}

function offsetsOf({ patterns }: RuleMatch): number[] {
  const offsets = patterns.flatMap(({ isPrivate, matches }) => (isPrivate ? [] : matches.map(({ offset }) => offset)));
  return [...new Set(offsets)].sort((a, b) => a - b);
}
