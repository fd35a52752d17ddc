// Installs the dependencies when they are missing or older than the lock file, so that one command serves a fresh clone.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

/** @param {string} path */
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  console.error('Installing dependencies…');
  const { status } = spawnSync('npm ci --ignore-scripts --include=dev --no-audit --no-fund --loglevel=error', {
    shell: true,
    stdio: ['ignore', 2, 2],
  });
  process.exit(status ?? 1);
}
