import type { PluginSpec } from '../host/options.js';
import type { GrantAdvice, Permissions } from '../sandbox/permissions.js';
import type { Admitted } from './admission.js';
import type { Listing } from './listing.js';

export interface Opening extends Pick<PluginSpec, 'onLog' | 'trace'> {
  /** The folder where it is handed its inputs as files. */
  readonly inputs: string | undefined;
  readonly jobs: number;
}

/** The options that do not depend on the protocol. */
export function commonOptions(
  { id, dir }: Listing,
  { sandbox, permissions }: Admitted,
  { inputs, onLog, trace }: Opening,
) {
  const withInputs: Permissions = { ...permissions, read: [...(permissions.read ?? []), ...(inputs ? [inputs] : [])] };
  return { id, dir, sandbox, permissions: withInputs, onLog, trace };
}

/** `network` is how its manifest asks for that. Only Xila's can lack the right to start processes. */
export function adviceFor(id: string, network: string): GrantAdvice {
  const table = `under [plugins.${/^[\w-]+$/.test(id) ? id : JSON.stringify(id)}] in a --config file`;
  return (permission, path) =>
    ({
      network: `Its manifest must say ${network}, and you must pass --allow-network.`,
      exec: 'Its manifest must say "exec: true" under permissions.',
      read: `To let it read that, put allow_read = ${JSON.stringify([path])} ${table}.`,
      write: 'It can write only in its temporary folder, $TMPDIR.',
      memory: `To allow more, put a line such as memory = "4G" ${table}.`,
    })[permission];
}
