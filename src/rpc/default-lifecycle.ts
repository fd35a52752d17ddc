import type { Signatures } from './contract.js';
import type { AnyRemote, Route } from './inbox.js';
import type { Protocol } from './protocol.js';
import { anything } from './schema.js';

// Both ends of the handshake and the farewell that a protocol gets unless it brings its own.

const UNCHECKED = { params: anything, result: anything };

/** The requests that the host may send during the handshake and the farewell. */
export function lifecycleRequests(protocol: Protocol): Signatures {
  return { initialize: UNCHECKED, shutdown: UNCHECKED, ...protocol.methods };
}

export async function defaultHandshake(plugin: AnyRemote, { name, version }: Protocol): Promise<void> {
  const answer = await plugin.call('initialize', { name, version });
  const theirs = (answer ?? {}) as Record<string, unknown>;
  if (theirs.name === name && theirs.version === version) return;
  const spoken = JSON.stringify({ name: theirs.name, version: theirs.version });
  throw new Error(`it speaks ${spoken}, and the host speaks ${JSON.stringify({ name, version })}`);
}

export function defaultFarewell(plugin: AnyRemote): Promise<unknown> {
  return plugin.call('shutdown', {});
}

/** The plugin's answers to the two above. */
export function defaultRoutes({ name, version, handshake, farewell }: Protocol): [string, Route][] {
  const routes: [string, Route][] = [];
  if (handshake === undefined) routes.push(['initialize', { params: anything, handle: () => ({ name, version }) }]);
  if (farewell === undefined) routes.push(['shutdown', { params: anything, handle: () => null }]);
  return routes;
}
