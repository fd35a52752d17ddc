import { assemblePlugin, type Plugin } from '../host/create-plugin.js';
import { parseDuration } from '../protocols/xila/duration.js';
import { type XilaContract, xila } from '../protocols/xila/protocol.js';
import { ownVersion } from '../sandbox/own-package.js';
import type { GrantAdvice } from '../sandbox/permissions.js';
import type { Admitted } from './admission.js';
import type { Listing } from './listing.js';

export interface Opening {
  /** The folder where it is handed its inputs as files. */
  readonly inputs: string | undefined;
  readonly pool: number;
  readonly onLog: ((line: string) => void) | undefined;
}

function adviceFor(id: string): GrantAdvice {
  const table = `under [plugins.${/^[\w-]+$/.test(id) ? id : JSON.stringify(id)}] in a --config file`;
  return (permission, path) =>
    ({
      network: 'Its manifest must say "network: true" under permissions, and you must pass --allow-network.',
      exec: 'Its manifest must say "exec: true" under permissions.',
      read: `To let it read that, put allow_read = ${JSON.stringify([path])} ${table}.`,
      write: 'It can write only in its temporary folder, $TMPDIR.',
      memory: `To allow more, put a line such as memory = "4G" ${table}.`,
    })[permission];
}

export function openModule(
  { id, dir, bundled, manifest }: Listing,
  terms: Admitted,
  opening: Opening,
): Plugin<XilaContract> {
  const { command, env, timeout } = manifest.runtime;
  const { permissions } = terms;
  const options = {
    id,
    dir,
    // Bundled modules need the Node that runs this package, whichever one comes first on PATH.
    command: bundled && command[0] === 'node' ? [process.execPath, ...command.slice(1)] : command,
    env,
    sandbox: terms.sandbox,
    permissions: { ...permissions, read: [...(permissions.read ?? []), ...(opening.inputs ? [opening.inputs] : [])] },
    timeout: terms.timeout ?? parseDuration(timeout),
    pool: opening.pool,
    onLog: opening.onLog,
    settings: { id, host: { name: 'outrigger', version: ownVersion() }, config: terms.settings },
  };
  return assemblePlugin(xila, options, adviceFor(id));
}
