import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The folder of the installed Outrigger package. */
export const PACKAGE_ROOT = realpathSync(fileURLToPath(new URL('../..', import.meta.url)));

export function ownVersion(): string {
  return JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8')).version;
}
