import type { Indicator, Match } from '../protocols/arbitraitor/forms.js';
import type { PluginStatus, Problem } from '../protocols/xila/report-form.js';
import { usage } from '../rpc/options.js';
import { unlessDeclined } from './declined.js';
import { parseIndicator } from './indicator.js';
import { DEFAULT_SCAN_LIMITS } from './limits.js';
import type { LookupOptions } from './options.js';
import { Results } from './results.js';
import { withRoster } from './with-roster.js';

export interface LookupReport {
  readonly schema: 'outrigger/lookup/v1';
  readonly indicator: Indicator;
  readonly sandbox: string;
  /** Whether every plugin that could run has answered. */
  readonly complete: boolean;
  readonly matches: (Match & { plugin: string })[];
  readonly plugins: PluginStatus[];
  readonly problems: Problem[];
}

/** Asks every intelligence plugin about one indicator. It rejects for bad options, or if none serves that type. */
export async function lookup(type: string, value: string, options: LookupOptions = {}): Promise<LookupReport> {
  const indicator = parseIndicator(type, value);
  const results = new Results(DEFAULT_SCAN_LIMITS.results);
  return withRoster({ ...options, role: 'intelligence' }, results, async ({ roster, sandbox, checkpoint }) => {
    const declined: string[] = [];
    const answers = roster.intelligence.map((participant) =>
      participant.attempt(undefined, async () => {
        const { id: plugin } = participant.listing;
        const answer = await unlessDeclined(participant.plugin.call('lookup', { indicator }));
        if (!answer) declined.push(`"${plugin}" declines it.`);
        return answer?.matches.map((match) => ({ ...match, plugin }));
      }),
    );
    const matches = (await Promise.all(answers)).flatMap((some) => some ?? []);
    checkpoint();
    if (declined.length === roster.intelligence.length) {
      const reasons = [...declined.sort(), ...roster.unable('intelligence').map(({ why }) => why)];
      throw usage(`no plugin can look up this ${type}`, reasons.join(' '));
    }
    const plugins = roster.conclude();
    const problems = results.problems();
    return {
      schema: 'outrigger/lookup/v1',
      indicator,
      sandbox,
      complete: problems.length === 0,
      matches,
      plugins,
      problems,
    };
  });
}
