import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { needs } from './needs.js';

const SOURCE = fileURLToPath(new URL('../fixtures/setups/plugin.go', import.meta.url));

/** Builds the Go plugin, whose arguments say what it does before it answers. */
export function buildGoPlugin(output: string): void {
  execFileSync(needs('go'), ['build', '-o', output, SOURCE], { env: { ...process.env, CGO_ENABLED: '0' } });
}
