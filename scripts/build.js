// Compiles the package, then the bundled modules against what the package exports.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** @param {string} project */
function compile(project) {
  rmSync(join(project, 'dist'), { recursive: true, force: true });
  const { status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', project], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exit(status ?? 1);
}

compile('.');
chmodSync('dist/cli/main.js', 0o755);
for (const name of readdirSync('modules')) {
  if (existsSync(join('modules', name, 'tsconfig.json'))) compile(join('modules', name));
}
