import { createPlugin, type Plugin } from '../host/create-plugin.js';
import { parseDuration } from '../protocols/xila/duration.js';
import { type XilaContract, xila } from '../protocols/xila/protocol.js';
import { ownVersion } from '../sandbox/own-package.js';
import type { Listing } from './listing.js';

export interface Opening {
  readonly env: Readonly<Record<string, string>>;
  readonly pool: number;
  readonly onLog: ((line: string) => void) | undefined;
}

export function openModule({ id, dir, bundled, manifest }: Listing, opening: Opening): Plugin<XilaContract> {
  const { command, env, timeout } = manifest.runtime;
  return createPlugin(xila, {
    id,
    dir,
    // Bundled modules need the Node that runs this package, whichever one comes first on PATH.
    command: bundled && command[0] === 'node' ? [process.execPath, ...command.slice(1)] : command,
    env: { ...env, ...opening.env },
    timeout: parseDuration(timeout),
    pool: opening.pool,
    onLog: opening.onLog,
    settings: { id, host: { name: 'outrigger', version: ownVersion() } },
  });
}
