import type { Listing } from '../catalog/listing.js';
import type { Plugin } from '../host/create-plugin.js';
import type { Finding as Detection } from '../protocols/arbitraitor/forms.js';
import type { ArbitraitorContract } from '../protocols/arbitraitor/protocol.js';
import type { Finding } from '../protocols/xila/forms.js';
import { OutriggerError } from '../rpc/error.js';
import type { Component } from './component.js';
import { discard, storeAt } from './content.js';
import { unlessDeclined } from './declined.js';
import { Participant } from './participant.js';
import type { Results } from './results.js';

/** An Arbitraitor detector at work in a scan. It is handed every component, as a file. */
export class FileDetector extends Participant<ArbitraitorContract> {
  readonly #results: Results;
  readonly #newInputPath: () => string;

  constructor(listing: Listing, plugin: Plugin<ArbitraitorContract>, results: Results, newInputPath: () => string) {
    super(listing, plugin, results);
    this.#results = results;
    this.#newInputPath = newInputPath;
  }

  consumes(): boolean {
    return true;
  }

  async analyze({ info, stored }: Component): Promise<void> {
    const { path, digest, media_type, depth, parent_digest } = info;
    await this.attempt(path, async () => {
      const input = await storeAt(this.#newInputPath(), stored);
      // The spool's name means nothing to the user, and would make a fingerprint differ from run to run.
      const named = (text: string): string => text.replaceAll(input.file, () => path);
      try {
        const params = {
          artifact: { digest, path: input.file, content_type: media_type },
          options: { depth, parent_digest },
        };
        const { findings = [] } = (await unlessDeclined(this.plugin.call('analyze', params))) ?? {};
        this.#results.add(this.listing.id, path, { findings: findings.map((each) => toFinding(each, named)) });
      } catch (error) {
        if (error instanceof OutriggerError) error.message = named(error.message);
        throw error;
      } finally {
        await discard(input);
      }
    });
  }
}

/** Whatever path a location has, it is in the one file that the plugin was handed. */
function toFinding(
  { id, severity, title, description, locations }: Detection,
  named: (text: string) => string,
): Finding {
  return {
    id,
    severity: severity === 'informational' ? 'info' : severity,
    title: named(title),
    ...(description ? { description: named(description) } : {}),
    locations: locations?.map(({ line, offset }) => ({
      ...(line ? { line } : {}),
      ...(offset === undefined ? {} : { offset }),
    })),
  };
}
