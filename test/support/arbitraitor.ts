import { createHash } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { folder } from './scan.js';

const PLAIN_LOOP = readFileSync(new URL('../fixtures/modules/plain-loop/main.cjs', import.meta.url), 'utf8');
const SDK = new URL('../../dist/lib/arbitraitor.js', import.meta.url).href;

export const digestOf = (bytes: string | Buffer): string =>
  `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

function pluginFolder(name: string, source: string, plugin: object, behaviour: object): string {
  const runtime = { type: 'subprocess', path: name, expected_digest: digestOf(source), ...plugin.runtime };
  const manifest = stringify({
    plugin: { id: 'acme', name: 'Acme', version: '1.0.0', type: 'detector', ...plugin, runtime },
  });
  const dir = folder({ 'manifest.toml': manifest, [name]: source, 'behaviour.json': JSON.stringify(behaviour) });
  chmodSync(join(dir, name), 0o755);
  return dir;
}

/** The folder of a pinned plugin with no SDK. `plugin` adds to its manifest's table. */
export function plainPlugin(behaviour: object = {}, plugin: object = {}): string {
  return pluginFolder('main.cjs', PLAIN_LOOP, plugin, behaviour);
}

/** The same on the SDK. `handlers` is the source of the members of its handler object. */
export function sdkPlugin(handlers: string, plugin: object = {}): string {
  return pluginFolder(
    'main.mjs',
    `#!/usr/bin/env node\nimport { servePlugin } from '${SDK}';\nservePlugin({ ${handlers} });\n`,
    plugin,
    {},
  );
}

/** Collects the requests that a plugin with no SDK logs. */
export function requestLog() {
  const requests = [];
  const onLog = (plugin: string, line: string) => plugin === 'acme' && requests.push(JSON.parse(line));
  return { onLog, requests, of: (method: string) => requests.filter((request) => request.method === method) };
}
