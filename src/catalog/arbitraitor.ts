import { resolve } from 'node:path';
import { type PluginSpec, specify } from '../host/options.js';
import { MANIFEST_NAME } from '../protocols/arbitraitor/identity.js';
import { DIGEST_KEY, type Manifest, readManifest } from '../protocols/arbitraitor/manifest.js';
import { type ArbitraitorContract, arbitraitor } from '../protocols/arbitraitor/protocol.js';
import { MANIFEST_BYTES } from '../protocols/checked-file.js';
import { fileError, readTextFile } from '../protocols/text-file.js';
import { DIGEST } from '../sandbox/digest.js';
import type { Admitted } from './admission.js';
import { ENGINE_TIMEOUT, engineOf } from './engines.js';
import { type ArbitraitorListing, isBundled, type ManifestKind } from './listing.js';
import { adviceFor, commonOptions, type Opening } from './opening.js';

const ROLES = {
  detector: 'file-detector',
  intelligence: 'intelligence',
  provenance: undefined,
  wrapper: undefined,
} as const;

function whyUnsupported({ type, runtime }: Manifest): string | undefined {
  if (runtime.type !== 'subprocess') return `its runtime is ${runtime.type}, and only subprocess plugins can run`;
  return ROLES[type] ? undefined : `it is a ${type} plugin, and only detector and intelligence plugins can run`;
}

export const arbitraitorManifests: ManifestKind = {
  protocol: 'arbitraitor',
  name: MANIFEST_NAME,
  claims(file) {
    try {
      // By its text, so that one with a syntax error is still reported.
      return /^[ \t]*(?:\[[ \t]*)?["']?plugin["']?[ \t]*[.\]=]/m.test(readTextFile(file, MANIFEST_BYTES));
    } catch {
      return true;
    }
  },
  list(file, dir): ArbitraitorListing {
    const { manifest, lineOf } = readManifest(file);
    const { id, version, type, name, runtime, capabilities } = manifest;
    const unsupported = whyUnsupported(manifest);
    if (!unsupported && !DIGEST.test(runtime.expected_digest ?? '')) {
      const flaw = runtime.expected_digest === undefined ? 'is missing' : 'must be "sha256:" and 64 hex digits';
      throw fileError(
        file,
        lineOf(DIGEST_KEY),
        `"${DIGEST_KEY.join('.')}" ${flaw}`,
        '"outrigger plugin pin DIR" writes it.',
      );
    }
    const bundled = isBundled(dir);
    const asks = {
      network: capabilities.allow_network,
      read: capabilities.allow_filesystem_read.map((path) => resolve(dir, path)),
      secrets: capabilities.allow_environment,
      inputs: type === 'detector',
      exec: true,
      memory: engineOf({ id, bundled })?.memory,
    };
    const about = { id, version, kind: type, role: ROLES[type], description: name };
    return { protocol: 'arbitraitor', ...about, file, dir, bundled, asks, handshake: 'init', unsupported, manifest };
  },
};

export function arbitraitorSpec(
  listing: ArbitraitorListing,
  terms: Admitted,
  opening: Opening,
): PluginSpec<ArbitraitorContract> {
  const { network = false, read = [], secrets = [] } = terms.permissions;
  const { path, expected_digest } = listing.manifest.runtime;
  const program = resolve(listing.dir, path);
  const engine = engineOf(listing);
  const timeout = terms.timeout ?? (engine ? ENGINE_TIMEOUT : arbitraitor.timeout);
  const options = {
    ...commonOptions(listing, terms, opening),
    command: listing.bundled ? [process.execPath, program] : [program],
    digest: expected_digest,
    timeout,
    startTimeout: engine ? Math.max(timeout, ENGINE_TIMEOUT) : timeout,
    // A plugin says itself how many calls it takes at once, and one that is stopped must load its data again.
    pool: engine?.pooled ? opening.jobs : 1,
    idleTimeout: Infinity,
    settings: {
      config: { ...terms.settings, rule_paths: [...terms.rulePaths], timeout_ms: Math.ceil(timeout) },
      capabilities: { allow_network: network, allow_filesystem_read: [...read], allow_environment: [...secrets] },
    },
  };
  const advise = adviceFor(listing.id, 'allow_network = true');
  return specify(arbitraitor, options, { advise, pinnedFile: program });
}
