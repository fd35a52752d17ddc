import { createHash } from 'node:crypto';
import { type Confidence, INDICATOR_TYPES, type Indicator, type Match } from '../protocols/arbitraitor/forms.js';
import type { ArbitraitorContract } from '../protocols/arbitraitor/protocol.js';
import type { Finding, Severity } from '../protocols/xila/forms.js';
import { unlessDeclined } from './declined.js';
import { Gate } from './gate.js';
import { COMPONENTS_IN_FLIGHT } from './limits.js';
import type { Participant } from './participant.js';
import type { Results } from './results.js';
import { withoutUser } from './scrub.js';

const SEVERITY: Readonly<Record<Confidence, Severity>> = {
  speculative: 'info',
  low: 'low',
  medium: 'medium',
  high: 'high',
  confirmed: 'critical',
};
const RANKS = Object.keys(SEVERITY);

interface Sighting {
  readonly indicator: Indicator;
  readonly paths: Set<string>;
}

/** Looks each indicator up once, and makes a match a finding in every file where the indicator was seen. */
export async function lookUpSignals(
  plugins: readonly Participant<ArbitraitorContract>[],
  results: Results,
): Promise<void> {
  if (plugins.length === 0) return;
  const sightings = new Map<string, Sighting>();
  for (const { type, value, path = '' } of results.rawSignals()) {
    if (!(INDICATOR_TYPES as readonly string[]).includes(type)) continue;
    // A feed lists URLs with their queries, but has no use for a password.
    const indicator = { type, value: type === 'url' ? withoutUser(value) : value.toLowerCase() };
    const key = `${type} ${indicator.value}`;
    if (!sightings.get(key)?.paths.add(path)) sightings.set(key, { indicator, paths: new Set([path]) });
  }
  await Promise.all(plugins.map((plugin) => lookUpAll(plugin, [...sightings.values()], results)));
}

async function lookUpAll(
  participant: Participant<ArbitraitorContract>,
  sightings: readonly Sighting[],
  results: Results,
): Promise<void> {
  const gate = new Gate(COMPONENTS_IN_FLIGHT);
  // A URL and its domain often lead to one entry of a feed. A file gets one finding for that.
  const hits = new Map<string, { path: string; match: Match }>();
  for (const { indicator, paths } of sightings) {
    await gate.start(0, async () => {
      const [first] = paths;
      const answer = await participant.attempt(first, () =>
        unlessDeclined(participant.plugin.call('lookup', { indicator })).catch((error: Error) => {
          error.message = error.message.replaceAll(indicator.value, () => results.shown({ ...indicator, path: first }));
          throw error;
        }),
      );
      for (const match of answer?.matches ?? []) {
        for (const path of paths) {
          const key = JSON.stringify([path, match.source, match.indicator_type, match.indicator_value]);
          const known = hits.get(key)?.match;
          if (known ? outranks(match, known) : hits.size <= results.limit) hits.set(key, { path, match });
        }
      }
    });
  }
  await gate.finish();
  for (const { path, match } of hits.values()) {
    const shown = results.shown({ type: match.indicator_type, value: match.indicator_value, path });
    results.add(participant.listing.id, path, { findings: [toFinding(match, shown)] });
  }
}

/** A total order, so that the order of the answers does not show. */
function outranks(match: Match, other: Match): boolean {
  const lead = RANKS.indexOf(match.confidence) - RANKS.indexOf(other.confidence);
  return lead ? lead > 0 : JSON.stringify(match) > JSON.stringify(other);
}

function toFinding(
  { indicator_type, indicator_value, source, confidence, last_seen, tags }: Match,
  shown: string,
): Finding {
  const facts = [
    `Confidence: ${confidence}.`,
    last_seen && `Last seen: ${last_seen}.`,
    tags?.length && `Tags: ${tags.join(', ')}.`,
  ];
  return {
    id: `listed-${indicator_type}`,
    severity: SEVERITY[confidence],
    title: `${shown} is listed by ${source}`,
    description: facts.filter(Boolean).join(' '),
    remediation: 'Find out why the build refers to it, and remove the reference unless it is meant to be there.',
    identity: createHash('sha256').update(`${source}\0${indicator_value}`).digest('hex').slice(0, 32),
  };
}
